package tamarack_test

import (
	"math"
	"structs"
	"testing"

	"github.com/tamarack/tamarack"
)

const pageSize = 65536

func TestAccessChecksEveryRange(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		probe := func(m tamarack.GuestMemory) {
			check(tamarack.WriteString(m, pageSize-3, "abc"))
			r.equal(must(tamarack.ReadString(m, pageSize-3, 3)), "abc")
			r.equal(must(tamarack.ReadBytes(m, pageSize, 0)), []byte{})
			r.equal(must(tamarack.ReadValue[uint16](m, pageSize-2)), uint16('c'<<8|'b'))
			for _, err := range []error{
				errorOf(tamarack.ReadBytes(m, pageSize-3, 4)),
				errorOf(tamarack.ReadBytes(m, pageSize+1, 0)),
				errorOf(tamarack.ReadString(m, uint32(math.MaxUint32), 2)),
				errorOf(tamarack.ReadString(m, 1, int32(-1))),
				errorOf(tamarack.ReadString(m, 2, uint64(math.MaxUint64))),
				errorOf(tamarack.ReadString(m, int64(1<<32), 1)),
				errorOf(tamarack.ReadCString(m, pageSize-3, math.MaxInt)),
				errorOf(tamarack.ReadCString(m, -1, 10)),
				errorOf(tamarack.ReadValue[uint32](m, pageSize-3)),
				tamarack.WriteBytes(m, pageSize-3, []byte("wxyz")),
				tamarack.WriteString(m, -1, "x"),
				tamarack.WriteValue(m, pageSize-3, uint32(0)),
			} {
				r.is(err, tamarack.TrapMemoryOutOfBounds)
			}
			kept := must(tamarack.ReadBytes(m, pageSize-3, 3))
			check(tamarack.WriteBytes(m, pageSize-1, []byte{0}))
			r.equal(kept, []byte("abc"))
			r.equal(must(tamarack.ReadCString(m, pageSize-3, 2)), "ab")
			r.is(errorOf(tamarack.ReadCString(m, pageSize-3, 1)), tamarack.TrapMemoryOutOfBounds)
		}
		in := r.instantiate(`(import "env" "host" (func $host)) (memory (export "m") 1) (func (export "run") (call $host))`,
			externs{"host": tamarack.HostProc0(func(c *tamarack.Caller) error {
				probe(c)
				r.equal(cap(must(tamarack.Slice(c.UnsafeMemory(), 8, 4))), 4)
				return errorOf(tamarack.Slice(c.UnsafeMemory(), int32(-4), 8))
			})})
		probe(must(in.Memory("m")))
		trap := errorAs[*tamarack.Trap](r, r.fail(in, "run"))
		r.equal(trap.Code, tamarack.TrapMemoryOutOfBounds)
		r.says(trap, "8 bytes at address 4294967292, in a memory of 65536")
	})
}

func TestValuesHaveTheLayoutOfC(t *testing.T) {
	type kind uint16
	type pair struct {
		Wide uint32
		Flag bool
	}
	type record struct {
		_     structs.HostLayout
		Tag   int8
		Time  float64
		Kinds [3]kind
		_     uint8
		Pairs [2]pair
		Name  [3]byte
	}
	const image = "\xff......." + "\x00\x00\x00\x00\x00\x00\xf8\x3f" + "\x01\x00\x02\x00\x00\x03.." +
		"\x04\x00\x00\x00\x01..." + "\x05\x00\x00\x00\x00..." + "abc....."
	value := record{Tag: -1, Time: 1.5, Kinds: [3]kind{1, 2, 0x300}, Pairs: [2]pair{{4, true}, {5, false}}, Name: [3]byte([]byte("abc"))}

	r := rig{t, must(tamarack.NewEngine(tamarack.Config{}))}
	m := must(r.instantiate(`(memory (export "m") 1) (func $dots (memory.fill (i32.const 0) (i32.const 46) (i32.const 65536))) (start $dots)`, nil).Memory("m"))
	at := pageSize - len(image)
	check(tamarack.WriteValue(m, at, value))
	r.equal(must(tamarack.ReadString(m, at, len(image))), image)
	r.equal(must(tamarack.ReadValue[record](m, at)), value)
	r.is(errorOf(tamarack.ReadValue[record](m, at+1)), tamarack.TrapMemoryOutOfBounds)

	r.says(errorOf(tamarack.ReadValue[int](m, 0)), "int has no fixed size")
	r.says(tamarack.WriteValue(m, 0, &value), "has no fixed size")
	r.says(errorOf(tamarack.ReadValue[struct{ Names [2]string }](m, 0)), "field Names")
	r.says(tamarack.WriteValue(m, 0, struct{ hidden int32 }{1}), "not exported")
}
