package instance

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/definition"
	"github.com/tetratelabs/wazero/internal/sealed"
)

// A global implements api.Global.
type global struct{ inner *tamarack.Global }

func (g global) Type() api.ValueType { return definition.ValueType(g.inner.Type().Value) }

func (g global) Get() uint64 {
	bits, err := g.inner.Bits()
	if err != nil {
		return g.getOther()
	}
	return bits
}

// getOther returns a reference, or the lower half of a vector.
func (g global) getOther() uint64 {
	value, err := g.inner.Get(context.Background())
	if err != nil {
		panic(err)
	}
	switch value := value.(type) {
	case nil:
		return 0
	case tamarack.Handle:
		return uint64(value)
	case [16]byte:
		return binary.LittleEndian.Uint64(value[:])
	}
	panic(g.unsupported())
}

func (g global) unsupported() error {
	return fmt.Errorf("the value of a %v cannot be given as a number", g.inner.Type())
}

func (g global) String() string {
	switch g.Type() {
	case api.ValueTypeF32:
		return fmt.Sprintf("global(%f)", api.DecodeF32(g.Get()))
	case api.ValueTypeF64:
		return fmt.Sprintf("global(%f)", api.DecodeF64(g.Get()))
	case api.ValueTypeI32, api.ValueTypeI64:
		return fmt.Sprintf("global(%d)", g.Get())
	}
	return g.inner.Type().String()
}

// A mutableGlobal implements api.MutableGlobal.
type mutableGlobal struct {
	seal //nolint:unused // it gives the method that api.MutableGlobal is sealed with
	global
}

// seal has another name than the method Type.
type seal = sealed.Type //nolint:unused // embedded above

var _ api.MutableGlobal = mutableGlobal{}

func (g mutableGlobal) Set(bits uint64) {
	if err := g.inner.SetBits(bits); err != nil {
		g.setOther(bits)
	}
}

func (g mutableGlobal) setOther(bits uint64) {
	var value any
	switch {
	case g.Type() == definition.V128:
		var vector [16]byte
		binary.LittleEndian.PutUint64(vector[:], bits)
		value = vector
	case bits == 0: // null
	case g.Type() == api.ValueTypeExternref:
		value = tamarack.Handle(bits)
	default:
		panic(g.unsupported())
	}
	if err := g.inner.Set(context.Background(), value); err != nil {
		panic(err)
	}
}
