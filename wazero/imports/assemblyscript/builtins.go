package assemblyscript

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"unicode/utf16"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/system"
	"github.com/tetratelabs/wazero/sys"
)

// A stream picks one of a guest's outputs. Nil stands for none.
//
// A message that cannot be read or written is dropped, since that is no reason to stop the guest.
type stream func(*system.Context) io.Writer

// abortCode is the exit code that AssemblyScript's own WASI shim uses.
const abortCode = 255

func (s settings) abort(ctx context.Context, guest api.Module, params []uint64) {
	if s.abortTo != nil {
		message, hasMessage := readString(guest, params[0])
		file, hasFile := readString(guest, params[1])
		line, column := api.DecodeU32(params[2]), api.DecodeU32(params[3])
		if hasMessage && hasFile {
			_, _ = fmt.Fprintf(s.abortTo(system.Of(guest)), "%s at %s:%d:%d\n", message, file, line, column)
		}
	}
	_ = guest.CloseWithExitCode(ctx, abortCode)
	panic(sys.NewExitError(abortCode))
}

// trace takes a message, a count and five numbers, of which it writes the first count.
func (s settings) trace(_ context.Context, guest api.Module, params []uint64) {
	if s.traceTo == nil {
		return
	}
	message, ok := readString(guest, params[0])
	if !ok {
		return
	}
	count := min(api.DecodeU32(params[1]), 5)
	line := append([]byte("trace: "), message...)
	separator := byte(' ')
	for _, number := range params[2 : 2+count] {
		line = append(line, separator)
		line = strconv.AppendFloat(line, api.DecodeF64(number), 'g', -1, 64)
		separator = ','
	}
	_, _ = s.traceTo(system.Of(guest)).Write(append(line, '\n'))
}

// seed returns 64 random bits as an f64.
func seed(_ context.Context, guest api.Module, results []uint64) {
	if err := binary.Read(system.Of(guest).Random(), binary.LittleEndian, &results[0]); err != nil {
		panic(fmt.Errorf("error reading random seed: %w", err))
	}
}

// readString returns the string that an i32 points to: UTF-16, whose length in bytes stands
// just before it.
func readString(guest api.Module, pointer uint64) (string, bool) {
	memory := guest.Memory()
	if memory == nil {
		return "", false
	}
	address := api.DecodeU32(pointer)
	size, ok := memory.ReadUint32Le(address - 4)
	if !ok || size%2 != 0 {
		return "", false
	}
	data, ok := memory.Read(address, size)
	if !ok {
		return "", false
	}
	units := make([]uint16, size/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units)), true
}
