package tamarack

import (
	"bytes"
	"fmt"
	"math"
	"reflect"

	"github.com/tamarack/tamarack/internal/base/cstruct"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// A GuestMemory is a [*Memory], or a [*Caller] for the memory that [Caller.Memory]
// returns. The functions that read and write one copy, so their results may be kept.
//
// They check every address and length. Unless the whole range is within the memory
// they do nothing, and return an error that wraps [TrapMemoryOutOfBounds]. If a host
// function returns that error, the guest traps.
type GuestMemory interface {
	// borrow returns the memory, or nil, whose bytes stay the guest's own until the hold is
	// released. The hold is nil if nothing could take them away meanwhile.
	borrow() (*store.Memory, hold, error)
}

type hold interface{ Release() }

func (c *Caller) borrow() (*store.Memory, hold, error) {
	visit, err := c.inner().Visit()
	switch {
	case err != nil:
		return nil, nil, err
	case visit == nil:
		return c.inner().Memory(), nil, nil
	}
	return c.inner().Memory(), visit, nil
}

func (m *Memory) borrow() (*store.Memory, hold, error) {
	if m == nil {
		return nil, nil, nil // as for a Caller that has no memory
	}
	if m.isClosed() || !m.inner.Retain() {
		return nil, nil, ErrClosed
	}
	return m.inner, m.inner, nil
}

// holding calls use while m cannot be freed.
func (m *Memory) holding(use func() error) error {
	_, held, err := m.borrow()
	if err != nil {
		return err
	}
	if held != nil {
		defer held.Release()
	}
	return use()
}

// view calls use with all of a memory's bytes, which meanwhile do not move.
func view(m GuestMemory, use func(memory []byte) error) error {
	memory, held, err := m.borrow()
	if err != nil {
		return err
	}
	if held != nil {
		defer held.Release()
	}
	if memory == nil {
		return use(nil)
	}
	if memory.Home() != nil {
		memory.HoldStill()
		defer memory.LetMove()
	}
	return use(memory.Bytes())
}

// An Address is an offset or a length in a memory. Its bits are read as unsigned.
type Address interface {
	~int32 | ~uint32 | ~int64 | ~uint64 | ~int
}

func unsigned[A Address](x A) uint64 {
	has32Bits := A(1)<<31<<1 == 0
	if has32Bits {
		return uint64(x) & math.MaxUint32
	}
	return uint64(x)
}

// Slice returns part of the bytes that [Caller.UnsafeMemory] or [Memory.UnsafeView] has lent,
// without copying, or an error as [GuestMemory] describes. It is valid as long as they are.
func Slice[A, L Address](memory []byte, address A, length L) ([]byte, error) {
	start := unsigned(address)
	n := unsigned(length)
	size := uint64(len(memory))
	if start > size || n > size-start {
		return nil, fmt.Errorf("%w: %d bytes at address %d, in a memory of %d", TrapMemoryOutOfBounds, n, start, size)
	}
	return memory[start : start+n : start+n], nil
}

func access(m GuestMemory, address, length uint64, use func([]byte)) error {
	return view(m, func(memory []byte) error {
		part, err := Slice(memory, address, length)
		if err == nil {
			use(part)
		}
		return err
	})
}

// ReadBytes returns a copy of length bytes.
func ReadBytes[A, L Address](m GuestMemory, address A, length L) (data []byte, err error) {
	err = access(m, unsigned(address), unsigned(length), func(part []byte) { data = append([]byte{}, part...) })
	return data, err
}

// ReadString returns length bytes as a string, whatever their encoding.
func ReadString[A, L Address](m GuestMemory, address A, length L) (s string, err error) {
	err = access(m, unsigned(address), unsigned(length), func(part []byte) { s = string(part) })
	return s, err
}

// ReadCString returns the bytes before the next zero, of which there may be at most limit.
func ReadCString[A Address](m GuestMemory, address A, limit int) (s string, err error) {
	err = view(m, func(memory []byte) error {
		rest := memory[min(unsigned(address), uint64(len(memory))):]
		if limit < len(rest) {
			rest = rest[:max(limit+1, 0)]
		}
		text, _, ended := bytes.Cut(rest, []byte{0})
		if !ended {
			return fmt.Errorf("%w: no string of at most %d bytes is at address %d, in a memory of %d",
				TrapMemoryOutOfBounds, limit, unsigned(address), len(memory))
		}
		s = string(text)
		return nil
	})
	return s, err
}

// WriteBytes copies data into the memory.
func WriteBytes[A Address](m GuestMemory, address A, data []byte) error {
	return access(m, unsigned(address), uint64(len(data)), func(part []byte) { copy(part, data) })
}

// WriteString copies s into the memory, and adds no zero.
func WriteString[A Address](m GuestMemory, address A, s string) error {
	return access(m, unsigned(address), uint64(len(s)), func(part []byte) { copy(part, s) })
}

// ReadValue reads a bool, a number of a fixed size, or an array or struct of those.
// The layout is the one that C, Rust's repr(C) and Go give it in WebAssembly:
// little-endian, with each number aligned to its size. Fields must be exported, or
// named _ to be skipped.
func ReadValue[T any, A Address](m GuestMemory, address A) (value T, err error) {
	layout, err := cstruct.Of(reflect.TypeFor[T]())
	if err == nil {
		err = access(m, unsigned(address), uint64(layout.Size), func(part []byte) { layout.Read(part, reflect.ValueOf(&value).Elem()) })
	}
	return value, err
}

// WriteValue writes what [ReadValue] reads. It leaves padding and skipped fields as they are.
func WriteValue[T any, A Address](m GuestMemory, address A, value T) error {
	layout, err := cstruct.Of(reflect.TypeFor[T]())
	if err != nil {
		return err
	}
	return access(m, unsigned(address), uint64(layout.Size), func(part []byte) { layout.Write(part, reflect.ValueOf(&value).Elem()) })
}
