// Package raw holds the few operations on raw memory that the runtime needs from package
// unsafe, so that the packages above it can do without.
package raw

import (
	"context"
	"encoding/binary"
	"sync/atomic"
	"unsafe"
)

// Address returns p as compiled code sees it. What p points to must not be on a
// goroutine's stack, and the caller must keep it alive.
func Address[T any](p *T) uint64 { return uint64(uintptr(unsafe.Pointer(p))) }

// Start returns the address of the first byte of b, as Address does.
func Start(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// Bytes returns the memory of words.
func Bytes[T uint32 | uint64](words []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*int(unsafe.Sizeof(T(0))))
}

// LoadAtomic reads b, which is four or eight bytes and aligned to its length, as
// one little-endian number.
func LoadAtomic(b []byte) uint64 {
	var copied [8]byte
	p := unsafe.Pointer(&b[0])
	if len(b) == 4 {
		binary.NativeEndian.PutUint32(copied[:], atomic.LoadUint32((*uint32)(p)))
	} else {
		binary.NativeEndian.PutUint64(copied[:], atomic.LoadUint64((*uint64)(p)))
	}
	return binary.LittleEndian.Uint64(copied[:])
}

// A Scalar is a number of 32 or 64 bits.
type Scalar interface {
	~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// Bits returns the bits of v, extended with zeros.
func Bits[T Scalar](v T) uint64 {
	if unsafe.Sizeof(v) == 4 {
		return uint64(*(*uint32)(unsafe.Pointer(&v)))
	}
	return *(*uint64)(unsafe.Pointer(&v))
}

// FromBits undoes Bits.
func FromBits[T Scalar](bits uint64) T {
	if unsafe.Sizeof(T(0)) == 4 {
		low := uint32(bits)
		return *(*T)(unsafe.Pointer(&low))
	}
	return *(*T)(unsafe.Pointer(&bits))
}

// SameContext reports whether a and b are copies of one interface value. Unlike == it
// never panics, and it may say false of values that are only equal.
func SameContext(a, b context.Context) bool {
	type words struct{ table, data unsafe.Pointer }
	x := (*words)(unsafe.Pointer(&a))
	y := (*words)(unsafe.Pointer(&b))
	return x.data == y.data && x.table == y.table
}
