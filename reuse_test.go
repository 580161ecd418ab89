package tamarack_test

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
	"github.com/tamarack/tamarack/wasm"
)

// rounds is enough instances for all the ways to make one: the first is built, the
// second captured, the third mapped, and the rest reuse what others have left.
const rounds = 6

func contents(memory *tamarack.Memory) []byte {
	data := make([]byte, memory.Size())
	must(memory.ReadAt(data, 0))
	return data
}

// scribbler has some pages, and a text of the given length that ends in its last one.
func scribbler(index string, pages int, letter string, length int) (source string, content []byte) {
	text, at := strings.Repeat(letter, length), pages<<16-length-9
	content = make([]byte, pages<<16)
	copy(content[at:], text)
	return strings.ReplaceAll(fmt.Sprintf(`(memory (export "m") INDEX %d) (data (INDEX.const %d) %q)
		(func (export "load") (param INDEX) (result i32) (i32.load8_u (local.get 0)))
		(func (export "scribble") (memory.fill (INDEX.const 0) (i32.const 0xca) (INDEX.shl (memory.size) (INDEX.const 16))))`,
		pages, at, text), "INDEX", index), content
}

func TestReusedMemoriesShowNoEarlierData(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		var group sync.WaitGroup
		for i, shape := range []struct {
			index         string
			pages, length int
		}{{"i32", 1, 5}, {"i32", 1, 6}, {"i32", 9, 0}, {"i32", 9, 200_000}, {"i32", 9, 200_001}, {"i64", 3, 100_000}} {
			source, want := scribbler(shape.index, shape.pages, string(rune('a'+i)), shape.length)
			m := r.compile(source)
			for worker := range 2 {
				growths := []uint64{0, 0, 3, 0, 20, 1, 0, 2}
				if i == 3 && worker == 0 {
					growths[4] = vmem.MaxWarm>>16 + 1
				}
				group.Go(func() {
					for _, growth := range growths {
						in := must(m.Instantiate(r.Context()))
						memory := must(in.Memory("m"))
						r.is(r.fail(in, "load", len(want)), tamarack.TrapMemoryOutOfBounds)
						must(memory.Grow(growth))
						if got := contents(memory); !bytes.Equal(got[:len(want)], want) || bytes.Count(got[len(want):], []byte{0}) != len(got)-len(want) {
							r.Errorf("%+v, grown by %d: a new instance sees earlier data", shape, growth)
						}
						check(r.fail(in, "scribble"))
						check(in.Close())
					}
				})
			}
		}
		group.Wait()
	})
}

func TestAViewKeepsItsMemoryFromReuse(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		m := r.compile(`(memory (export "m") 1)`)
		for range rounds {
			in := must(m.Instantiate(r.Context()))
			check(must(in.Memory("m")).UnsafeView(func(data []byte) error {
				check(in.Close())
				next := must(m.Instantiate(r.Context()))
				data[0] = 1
				r.equal(contents(must(next.Memory("m")))[0], byte(0))
				return next.Close()
			}))
		}
	})
}

// stateful has one of everything that an instance can change, and reports it all.
const stateful = `(import "env" "base" (func $base (result i32)))
	(type $get (func (result i32))) (type $box (struct (field (mut i32))))
	(memory 1) (data (i32.const 0) "\01") (data $passive "\07")
	(table $fixed 1 funcref) (elem (table $fixed) (i32.const 0) func $peek)
	(table $shown (export "shown") 2 funcref) (elem (table $shown) (i32.const 0) func $peek $base)
	(table $changed 1 funcref) (elem (table $changed) (i32.const 0) func $peek)
	(table $boxes 1 (ref $box) (struct.new $box (i32.const 3)))
	(elem $later (ref $box) (struct.new $box (i32.const 4)))
	(global $count (mut i32) (i32.const 0)) (global $box (ref $box) (struct.new $box (i32.const 5)))
	(global $caught (mut exnref) (ref.null exn)) (tag $tag (export "tag") (param i32))
	(func $start (global.set $count (i32.add (global.get $count) (i32.const 1)))
		(global.set $caught (block (result exnref) (try_table (catch_all_ref 0) (throw $tag (i32.const 6))) unreachable)))
	(start $start)
	(func $peek (result i32) (i32.load8_u (i32.const 0)))
	(func $nine (export "nine") (result i32) (i32.const 9))
	(func (export "throw") (throw_ref (global.get $caught)))
	(func (export "segments") (result i32)
		(memory.init $passive (i32.const 8) (i32.const 0) (i32.const 1))
		(table.init $boxes $later (i32.const 0) (i32.const 0) (i32.const 1))
		(struct.get $box 0 (table.get $boxes (i32.const 0))))
	(func (export "change")
		(i32.store8 (i32.const 0) (i32.const 2)) (drop (memory.grow (i32.const 1)))
		(table.set $changed (i32.const 0) (ref.func $nine)) (drop (table.grow $changed (ref.null func) (i32.const 2)))
		(struct.set $box 0 (global.get $box) (i32.const 50)) (table.set $boxes (i32.const 0) (struct.new $box (i32.const 30)))
		(global.set $count (i32.const 10)) (data.drop $passive) (elem.drop $later))
	(func (export "state") (result i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)
		(call_indirect $fixed (type $get) (i32.const 0))
		(call_indirect $shown (type $get) (i32.const 0)) (call_indirect $shown (type $get) (i32.const 1))
		(call_indirect $changed (type $get) (i32.const 0)) (table.size $changed) (memory.size) (global.get $count)
		(struct.get $box 0 (global.get $box)) (struct.get $box 0 (table.get $boxes (i32.const 0)))
		(block (result i32) (try_table (catch $tag 0) (throw_ref (global.get $caught))) unreachable))`

func withBase(base int) *tamarack.Imports {
	return externs{"base": tamarack.HostFunc0(func(*tamarack.Caller) (int32, error) { return int32(base), nil })}.imports()
}

func freshState(base int) string   { return fmt.Sprintf("[1 1 %d 1 1 1 1 5 3 6]", base) }
func changedState(base int) string { return fmt.Sprintf("[2 2 %d 9 3 2 10 50 30 6]", base) }

func (r rig) state(in *tamarack.Instance) string {
	r.Helper()
	return fmt.Sprint(r.call(in, "state"))
}

func TestEveryInstanceStartsAfresh(t *testing.T) {
	eachEngine(t, func(r rig) {
		m := r.compile(stateful)
		var older *tamarack.Instance
		for round := range 2 * rounds {
			in := must(m.Instantiate(r.Context(), withBase(round)))
			r.equal(r.state(in), freshState(round))
			r.equal(r.call(in, "segments"), int32(4))
			r.equal(errorAs[*tamarack.Exception](r, r.fail(in, "throw")).Tag() == must(in.Tag("tag")), true)
			r.call(in, "change")
			r.equal(r.state(in), changedState(round))
			if older != nil {
				r.equal(r.state(older), changedState(round-1))
				check(older.Close())
			}
			older = in
		}
	})
}

func TestWritesToAnExportedTableStayInTheirInstance(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		ctx, m := r.Context(), r.compile(stateful)
		for round := range 3 * rounds {
			in := must(m.Instantiate(ctx, withBase(0)))
			r.equal(r.state(in), freshState(0))
			table, nine := must(in.Table("shown")), must(in.Func("nine"))
			switch round % 3 {
			case 0:
				check(table.Set(ctx, 1, nine))
			case 1:
				must(table.Grow(ctx, 1, nine))
				check(table.Set(ctx, 1, nine))
			case 2:
				r.instantiateIn(in.Store(), `(import "env" "t" (table 2 funcref)) (type $new (struct))
					(func $f (result i32) (drop (struct.new $new)) (i32.const 9)) (elem (i32.const 1) $f)`, externs{"t": table})
			}
			r.equal(r.state(in), freshState(9))
			check(in.Close())
		}
	})
}

func TestInstancesInOneStoreStartAfresh(t *testing.T) {
	eachEngine(t, func(r rig) {
		s, m := r.store(), r.compile(stateful)
		for round := range rounds {
			in := must(s.Instantiate(r.Context(), m, withBase(round)))
			r.equal(r.state(in), freshState(round))
			r.call(in, "change")
		}
	})
}

func TestImportsThatPlaceDataAreHeededEveryTime(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		ctx := r.Context()
		placed := r.compile(`(import "env" "at" (global i32)) (memory (export "m") 1) (data (global.get 0) "x")`)
		filled := r.compile(`(import "env" "m" (memory 1)) (data (i32.const 3) "x")`)
		for round := range rounds {
			s := r.store()
			in := must(s.Instantiate(ctx, placed, externs{"at": must(s.NewGlobal(ctx, tamarack.I32, false, round))}.imports()))
			r.equal(bytes.IndexByte(contents(must(in.Memory("m"))), 'x'), round)
			memory := must(s.NewMemory(ctx, wasm.MemoryType{Limits: wasm.Limits{Min: 1}}))
			must(s.Instantiate(ctx, filled, externs{"m": memory}.imports()))
			r.equal(contents(memory)[3], byte('x'))
		}
	})
}

func TestLinkingFollowsChangesToImports(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		m, imports, over := r.compile(stateful), new(tamarack.Imports), new(tamarack.Imports)
		for round := range rounds {
			imports.Define("env", "base", withBase(round).Lookup("env", "base"))
			for range 2 {
				r.equal(r.state(must(r.store().Instantiate(r.Context(), m, imports, over))), freshState(round))
			}
		}
		over.Define("env", "base", tamarack.HostProc0(func(*tamarack.Caller) error { return nil }))
		_ = errorAs[*tamarack.LinkError](r, errorOf(m.Instantiate(r.Context(), imports, over)))
	})
}

func TestReusedHeapsShowNoEarlierData(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		m := r.compile(`(type $a (array (mut i64)))
			(func (export "use") (param $n i32) (result i64) (local $a (ref $a)) (local $seen i64)
				(local.set $a (array.new_default $a (local.get $n)))
				(loop (local.set $n (i32.sub (local.get $n) (i32.const 1)))
					(local.set $seen (i64.or (local.get $seen) (array.get $a (local.get $a) (local.get $n))))
					(array.set $a (local.get $a) (local.get $n) (i64.const -1))
					(br_if 0 (local.get $n)))
				(local.get $seen))`)
		for round, length := range []int{10, 50_000, 100, 100_000, 50_000, 100_000} {
			in := must(m.Instantiate(r.Context()))
			r.equal(r.call(in, "use", length), int64(0))
			if round%2 == 1 {
				must(in.Store().Collect(r.Context()))
				r.equal(r.call(in, "use", length), int64(0))
			}
			check(in.Close())
		}
	})
}
