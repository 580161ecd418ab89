package wazero_test

import (
	"runtime"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

func TestSlicesWriteThroughAndOutliveTheRuntime(t *testing.T) {
	eachFixture(t, func(f fixture) {
		m := f.guest("", `(memory 1)`+memoryFuncs) // It is not exported.
		memory := m.Memory()
		view, _ := memory.Read(8, 4)
		view[0] = 5
		f.equal(f.call(m, "load", 8), uint64(5))
		f.call(m, "store", 8, 0x0706)
		f.call(m, "grow", 2)
		f.call(m, "store", 2<<16, 9)
		f.ok(f.Close(f.ctx))
		runtime.GC()
		runtime.GC()
		f.equal(view, []byte{6, 7, 0, 0})
		last, _ := memory.ReadUint32Le(2 << 16)
		f.equal(last, uint32(9))
	})
}

func TestEachAccessStopsAtTheEnd(t *testing.T) {
	eachFixture(t, func(f fixture) {
		m := f.guest("", `(memory (export "m") 1 2)`).ExportedMemory("m")
		for _, access := range []struct {
			size uint32
			try  func(at uint32) (wrote, read bool)
		}{
			{1, roundTrip(m.WriteByte, m.ReadByte, 0xab)},
			{2, roundTrip(m.WriteUint16Le, m.ReadUint16Le, 0xabcd)},
			{4, roundTrip(m.WriteUint32Le, m.ReadUint32Le, 0xabcdef01)},
			{8, roundTrip(m.WriteUint64Le, m.ReadUint64Le, 1<<63+1)},
			{4, roundTrip(m.WriteFloat32Le, m.ReadFloat32Le, 1.5)},
			{8, roundTrip(m.WriteFloat64Le, m.ReadFloat64Le, -2.5)},
			{3, func(at uint32) (bool, bool) { return m.Write(at, []byte("abc")), m.WriteString(at, "abc") }},
		} {
			for at, fits := range map[uint32]bool{1<<16 - access.size: true, 1<<16 - access.size + 1: false, 1<<32 - 1: false} {
				wrote, read := access.try(at)
				f.equal([]bool{wrote, read}, []bool{fits, fits})
			}
		}
		previous, grown := m.Grow(1)
		_, beyond := m.Grow(1)
		f.equal([]any{previous, grown, beyond, m.Size()}, []any{uint32(1), true, false, uint32(2 << 16)})
	})
}

func roundTrip[T comparable](write func(uint32, T) bool, read func(uint32) (T, bool), value T) func(uint32) (bool, bool) {
	return func(at uint32) (bool, bool) {
		wrote := write(at, value)
		got, ok := read(at)
		return wrote, ok && got == value
	}
}

func TestTheLimitOnPages(t *testing.T) {
	eachFixture(t, func(f fixture) {
		m := f.guest("", `(memory 1 100)`+memoryFuncs)
		view, _ := m.Memory().Read(0, 1)
		f.equal(f.call(m, "grow", 19), uint64(1))
		f.equal(api.DecodeI32(f.call(m, "grow", 1)), int32(-1))
		f.call(m, "store", 0, 3)
		f.equal(view[0], byte(3))
		_, err := f.try("", `(memory 21)`)
		f.says(err, "section memory: min 21 pages (1 Mi) over limit of 20 pages (1 Mi)")
	}, func(c wazero.RuntimeConfig) wazero.RuntimeConfig {
		return c.WithMemoryLimitPages(20)
	}, func(c wazero.RuntimeConfig) wazero.RuntimeConfig { return c.WithMemoryCapacityFromMax(true) })
}

// A ledger is a memory that moves whenever it grows, and notes what is asked of it.
type ledger struct {
	data  []byte
	asked []uint64
	freed bool
}

func (l *ledger) Allocate(capacity, most uint64) experimental.LinearMemory {
	l.asked = append(l.asked, capacity, most)
	return l
}

func (l *ledger) Reallocate(size uint64) []byte {
	l.asked = append(l.asked, size)
	if size > 3<<16 {
		return nil
	}
	l.data = append(make([]byte, 0, size), l.data...)[:size]
	return l.data
}

func (l *ledger) Free() { l.freed = true }

func TestACustomAllocator(t *testing.T) {
	eachFixture(t, func(f fixture) {
		// Only instantiating knows of the allocator, and the importer never does.
		compiled := f.compile(`(module $owner (memory (export "m") 1 5) (data (i32.const 0) "\01")` + memoryFuncs + `)`)
		var l ledger
		owner, err := f.InstantiateModule(experimental.WithMemoryAllocator(f.ctx, &l), compiled, wazero.NewModuleConfig())
		f.ok(err)
		importer := f.guest("", `(import "owner" "m" (memory 1))`+memoryFuncs)

		f.says(f.fail(importer, "load", 1<<16), "out of bounds memory access")
		f.call(importer, "grow", 1)
		owner.Memory().Grow(1)
		f.equal(api.DecodeI32(f.call(owner, "grow", 1)), int32(-1))
		f.call(importer, "store", 2<<16, 8)
		f.equal([]byte{l.data[0], l.data[2<<16]}, []byte{1, 8})
		f.equal(l.asked, []uint64{1 << 16, 5 << 16, 1 << 16, 2 << 16, 3 << 16, 4 << 16})
		f.ok(f.Close(f.ctx))
		f.equal(l.freed, true)
	})
}

func TestModulesThatShareAMemoryRunInParallel(t *testing.T) {
	eachFixture(t, func(f fixture) {
		f.guest("env", `(memory (export "m") 1 1 shared)`)
		// Each sets one flag and spins on the other, which calls that took turns would do for ever.
		const meet = `(import "env" "m" (memory 1 1 shared))
			(func (export "meet") (param i32 i32)
				(i32.atomic.store (local.get 0) (i32.const 1))
				(loop (br_if 0 (i32.eqz (i32.atomic.load (local.get 1))))))`
		a, b := f.guest("", meet), f.guest("", meet)
		met := make(chan error)
		go func() { met <- f.fail(a, "meet", 0, 4) }()
		f.call(b, "meet", 4, 0)
		f.ok(<-met)
		both, _ := a.Memory().ReadUint64Le(0)
		f.equal(both, uint64(1<<32|1))
	})
}
