package tamarack_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/engine"
	"github.com/tamarack/tamarack/internal/testing/mode"
	"github.com/tamarack/tamarack/wasm"
)

func (r rig) instantiateWith(source string, sets ...*tamarack.Imports) *tamarack.Instance {
	r.Helper()
	in, err := r.compile(source).Instantiate(r.Context(), sets...)
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { check(in.Close()) })
	return in
}

func exportsOf(in *tamarack.Instance, module string) *tamarack.Imports {
	imports := new(tamarack.Imports)
	imports.DefineInstance(module, in)
	return imports
}

const memoryFuncs = `
	(func (export "load") (param i32) (result i32) (i32.load (local.get 0)))
	(func (export "store") (param i32 i32) (i32.store (local.get 0) (local.get 1)))
	(func (export "grow") (param i32) (result i32) (memory.grow (local.get 0)))`

func TestAMemoryMayMoveUnderAGuest(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		var allocator mode.Moving
		var in *tamarack.Instance
		growers := []func(*tamarack.Caller) error{
			func(c *tamarack.Caller) error { return errorOf(c.Memory().Grow(1)) },
			func(c *tamarack.Caller) error { return errorOf(must(in.Func("grow")).Call(c.Context(), 1)) },
			func(c *tamarack.Caller) error {
				done := make(chan error)
				go func() { done <- errorOf(in.MainMemory().Grow(1)) }()
				return <-done
			},
		}
		grow := tamarack.HostProc1(func(c *tamarack.Caller, way int32) error { return growers[way](c) })
		in = r.instantiateWith(`(import "env" "grow" (func $grow (param i32))) (memory 1)`+memoryFuncs+`
			(func (export "count") (param $way i32) (result i32) (local $i i32)
				(i32.store (i32.const 8) (i32.const 0))
				(loop
					(i32.store (i32.const 8) (i32.add (i32.load (i32.const 8)) (i32.const 1)))
					(call $grow (local.get $way))
					(memory.copy (i32.const 1000) (i32.const 0) (i32.add (local.get $i) (i32.const 500)))
					(br_if 0 (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 3))))
				(i32.load (i32.const 1008)))`, externs{"grow": grow}.imports(), allocator.Imports())
		count := must(tamarack.Func1[int32, int32](in, "count"))
		for way := range int32(len(growers)) {
			r.equal(must(count(r.Context(), way)), int32(3))
		}
		r.equal(allocator.Moved.Load(), int64(3*len(growers)))
		r.is(r.fail(in, "load", 10<<16-3), tamarack.TrapMemoryOutOfBounds)
		check(in.Close())
		r.equal(allocator.Freed.Load(), int64(1))
	})
}

// Each pair of kinds calls the other by an import, a table, a tail call and an exception. The callee
// grows its memory, so both must come back to the right one.
func TestGuardedAndUnguardedInstancesLink(t *testing.T) {
	eachBackend(t, tamarack.Config{CheckCompiler: true}, func(r rig) {
		var allocator mode.Moving
		kinds := []*tamarack.Imports{nil, allocator.Imports()}
		for pair := range 4 {
			callee := r.instantiateWith(`(memory 1) (data (i32.const 0) "\01") (tag $e (export "e") (param i32))
				(table (export "table") funcref (elem $get))
				(func $get (export "get") (param i32) (result i32)
					(drop (memory.grow (i32.const 1))) (i32.load (local.get 0)))
				(func (export "throw") (param i32) (throw $e (call $get (local.get 0))))`, kinds[pair%2])
			caller := r.instantiateWith(`(type $t (func (param i32) (result i32)))
				(import "a" "get" (func $get (type $t))) (import "a" "throw" (func $throw (param i32)))
				(import "a" "table" (table 1 funcref)) (import "a" "e" (tag $e (param i32)))
				(memory 1) (data (i32.const 0) "\10")
				(func $plus (param i32) (result i32) (i32.add (local.get 0) (i32.load (i32.const 0))))
				(func $tail (type $t) (return_call $get (local.get 0)))
				(func (export "import") (type $t) (call $plus (call $get (local.get 0))))
				(func (export "table") (type $t) (call $plus (call_indirect (type $t) (local.get 0) (i32.const 0))))
				(func (export "tail") (type $t) (call $plus (call $tail (local.get 0))))
				(func (export "exception") (type $t)
					(call $plus (block (result i32) (try_table (catch $e 0) (call $throw (local.get 0))) (unreachable))))`,
				exportsOf(callee, "a"), kinds[pair/2])
			for _, way := range []string{"import", "table", "tail", "exception"} {
				r.equal(r.call(caller, way, 0), int32(0x11))
				r.is(r.fail(caller, way, 1<<30), tamarack.TrapMemoryOutOfBounds)
			}
		}
		r.equal(allocator.Allocated.Load(), int64(4))
	})
}

func TestAnImporterOfASuppliedMemoryChecksItsBounds(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		for _, limits := range []string{"1 8", "1 8 shared"} {
			var allocator mode.Moving
			importer := r.compile(`(import "a" "memory" (memory ` + limits + `))` + memoryFuncs)
			// The same module first runs on a memory that has a guard.
			for _, options := range []*tamarack.Imports{nil, allocator.Imports()} {
				owner := r.instantiateWith(`(memory (export "memory") `+limits+`)`+memoryFuncs, options)
				in := must(importer.Instantiate(r.Context(), exportsOf(owner, "a")))
				r.is(r.fail(in, "store", 1<<16, 1), tamarack.TrapMemoryOutOfBounds)
				r.call(owner, "grow", 1)
				r.call(in, "store", 1<<16, 7)
				r.equal(r.call(owner, "load", 1<<16), int32(7))
				check(owner.Close())
				r.equal(r.call(in, "load", 1<<16), int32(7))
				r.equal(allocator.Freed.Load(), int64(0))
				check(in.Close())
			}
			r.equal(allocator.Freed.Load(), int64(1))
		}
	})
}

func TestAGuardedSnapshotRefusesASuppliedMemory(t *testing.T) {
	r := rig{t, mode.Guarded.Engine(t, tamarack.Config{})}
	var allocator mode.Moving
	snapshot := must(r.instantiateWith(`(memory 1)` + memoryFuncs).Snapshot(r.Context()))
	r.says(errorOf(snapshot.Fork(r.Context(), allocator.Imports())), "has no guard")
	r.equal(allocator.Freed.Load(), int64(1))
}

func TestAMemoryOfCheckedCodeIsNotTrustedToHaveAGuard(t *testing.T) {
	guarded := rig{t, mode.Guarded.Engine(t, tamarack.Config{})}
	checked := rig{t, mode.Checked.Engine(t, tamarack.Config{})}
	owner := checked.instantiateWith(`(memory (export "memory") 1 1)`)
	in := guarded.instantiateWith(`(import "a" "memory" (memory 1))`+memoryFuncs, exportsOf(owner, "a"))
	for address := 1 << 16; address < 1<<30; address += 1 << 16 {
		guarded.is(guarded.fail(in, "load", address), tamarack.TrapMemoryOutOfBounds)
	}
}

func TestLaterInstancesOfASuppliedMemoryHaveTheirData(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		var allocator mode.Moving
		options := tamarack.CompileOptions{Memory: tamarack.MemoryOptions{Allocator: &allocator}}
		m := must(r.engine.CompileWith(r.Context(), []byte(`(memory 3) (data (i32.const 150000) "\2a")`+memoryFuncs), options))
		for i := range 8 {
			var imports *tamarack.Imports
			if i%4 != 3 {
				imports = allocator.Imports()
			}
			in := must(m.Instantiate(r.Context(), imports))
			r.equal(r.call(in, "load", 150000), int32(42))
			r.call(in, "grow", 1)
			r.call(in, "store", 150000, 1)
			check(in.Close())
		}
		var saved bytes.Buffer
		check(m.Save(&saved))
		r.equal(r.call(must(must(r.engine.Load(saved.Bytes())).Instantiate(r.Context())), "load", 150000), int32(42))
	})
}

// A scriptedBuffer is its own allocator.
type scriptedBuffer func(size uint64) ([]byte, error)

func (b scriptedBuffer) Allocate(wasm.MemoryType, uint64) (tamarack.Buffer, error) { return b, nil }
func (b scriptedBuffer) Resize(size uint64) ([]byte, error)                        { return b(size) }
func (scriptedBuffer) Free()                                                       {}

func TestAnAllocatorThatBreaksItsContract(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		for want, resize := range map[string]scriptedBuffer{
			"full":                  func(uint64) ([]byte, error) { return nil, errors.New("full") },
			"gave 8 bytes":          func(uint64) ([]byte, error) { return make([]byte, 8), nil },
			"not aligned":           func(size uint64) ([]byte, error) { return make([]byte, size+1)[1:], nil },
			"moved a shared memory": func(size uint64) ([]byte, error) { return make([]byte, size), nil },
		} {
			imports := new(tamarack.Imports)
			imports.SetMemoryOptions(tamarack.MemoryOptions{Allocator: resize})
			in, err := r.compile(`(memory 1 2 shared)`).Instantiate(r.Context(), imports)
			if err == nil {
				_, err = in.MainMemory().Grow(1)
			}
			r.is(err, tamarack.ErrOutOfMemory)
			r.says(err, want)
		}
	})
}

func TestPrefilledBytesStayWithTheirInstance(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		m := r.compile(`(memory 1) (data (i32.const 1024) "\2a")` + memoryFuncs)
		for i := range 9 {
			var imports tamarack.Imports
			if i%3 != 2 {
				prefill := func(size uint64) ([]byte, error) { return append([]byte{byte(i + 1)}, make([]byte, size)...), nil }
				imports.SetMemoryOptions(tamarack.MemoryOptions{Allocator: scriptedBuffer(prefill)})
			}
			in := must(m.Instantiate(r.Context(), &imports))
			want := int32(i+1) * int32(min(2-i%3, 1))
			r.equal([]any{r.call(in, "load", 0), r.call(in, "load", 1024)}, []any{want, int32(42)})
			check(in.Close())
		}
	})
}

// A reentrantBuffer runs the host's code from its Free.
type reentrantBuffer struct {
	scriptedBuffer
	free func()
}

func (b reentrantBuffer) Allocate(wasm.MemoryType, uint64) (tamarack.Buffer, error) { return b, nil }
func (b reentrantBuffer) Free()                                                     { b.free() }

func TestAnAllocatorMayPanicOrUseTheStore(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		s := r.store()
		other, last := r.instantiateIn(s, `(module)`, nil), r.instantiateIn(s, `(func (export "f"))`, nil)
		broken := errors.New("broken")
		resize := func(size uint64) ([]byte, error) {
			if size > 1<<16 {
				panic(broken)
			}
			return make([]byte, size), nil
		}
		var imports tamarack.Imports
		imports.SetMemoryOptions(tamarack.MemoryOptions{Allocator: reentrantBuffer{resize, func() { check(other.Close()) }}})
		r.is(errorOf(s.Instantiate(r.Context(), r.compile(`(memory 2)`), &imports)), broken)
		in := must(s.Instantiate(r.Context(), r.compile(`(memory 1)`+memoryFuncs), &imports))
		r.is(r.fail(in, "grow", 1), broken)
		check(in.Close())
		r.call(last, "f")
	})
}

func TestCopyingHoldsAMemoryStill(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		var allocator mode.Moving
		in := r.instantiateWith(`(memory 1)`+memoryFuncs, allocator.Imports())
		grown := make(chan struct{})
		go func() {
			defer close(grown)
			for range 40 {
				r.call(in, "grow", 1)
			}
		}()
		zeros := make([]byte, 1<<16)
		for range 200 {
			if !bytes.Equal(must(tamarack.ReadBytes(in.MainMemory(), 0, len(zeros))), zeros) {
				r.Error("it has read bytes that the memory had left")
			}
		}
		<-grown
	})
}

func TestMaxSizeLowersEachMaximum(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		imports := new(tamarack.Imports)
		imports.SetMemoryOptions(tamarack.MemoryOptions{MaxSize: 2 << 16})
		in := r.instantiateWith(`(memory 1)`+memoryFuncs, imports)
		r.equal(r.call(in, "grow", 1), int32(1))
		r.equal(r.call(in, "grow", 1), int32(-1))
		_ = errorAs[*tamarack.LimitError](r, errorOf(r.compile(`(memory 3)`).Instantiate(r.Context(), imports)))
	})
}

// Such a module's second kind of code is compiled lazily.
func TestALargeModuleTakesAnAllocatorAtOnce(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		m := r.compile(`(memory 1 8) (data "` + strings.Repeat("x", engine.LazyFrom) + `")` + memoryFuncs)
		var allocator mode.Moving
		in := must(m.Instantiate(r.Context(), allocator.Imports()))
		r.call(in, "grow", 2)
		r.call(in, "store", 2<<16, 7)
		r.equal(must(in.MainMemory().View())[2<<16], byte(7))
		check(in.Close())
	})
}
