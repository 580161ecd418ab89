package wazeroapi

import (
	"bytes"
	"context"
)

// A Function is either engine's api.Function.
type Function interface {
	CallWithStack(ctx context.Context, stack []uint64) error
}

// A Memory is either engine's api.Memory.
type Memory interface {
	Read(address, size uint32) ([]byte, bool)
	Write(address uint32, content []byte) bool
}

// An Instance is either engine's api.Module.
type Instance[F Function, M Memory] interface {
	ExportedFunction(name string) F
	Memory() M
}

// Exchange gives the plug-in a request through its exports buffer and handle, and
// returns its response.
func Exchange[F Function, M Memory](ctx context.Context, instance Instance[F, M], request []byte) ([]byte, error) {
	buffer := instance.ExportedFunction("buffer")
	handle := instance.ExportedFunction("handle")
	memory := instance.Memory()
	slots := []uint64{0}
	if err := buffer.CallWithStack(ctx, slots); err != nil {
		return nil, err
	}
	address := uint32(slots[0])
	memory.Write(address, request)
	slots[0] = uint64(len(request))
	if err := handle.CallWithStack(ctx, slots); err != nil {
		return nil, err
	}
	response, _ := memory.Read(address, uint32(slots[0]))
	return bytes.Clone(response), nil
}
