package tamarack_test

import (
	"bytes"
	"fmt"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/runtime/raw"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
	"github.com/tamarack/tamarack/internal/testing/mode"
)

func withViews(unmoving bool) *tamarack.Imports {
	imports := new(tamarack.Imports)
	imports.SetMemoryOptions(tamarack.MemoryOptions{Views: true, Unmoving: unmoving})
	return imports
}

func TestAViewWritesThroughAndOutlivesItsMemory(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		in := r.instantiateWith(`(memory 1 64)`+memoryFuncs, withViews(true))
		memory := in.MainMemory()
		first := must(memory.View())
		first[0] = 5
		r.equal(r.call(in, "load", 0), int32(5))
		r.call(in, "grow", 40)
		r.call(in, "store", 4, 6)
		r.equal(first[4], byte(6))
		r.call(in, "store", 40<<16, 7)
		check(in.Close())
		for range 3 {
			runtime.GC()
		}
		r.equal(first[:5], []byte{5, 0, 0, 0, 6})
		r.equal(must(memory.View())[40<<16], byte(7))
	})
}

func TestAViewNeedsItsOption(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		r.is(errorOf(r.instantiateWith(`(memory 1)`).MainMemory().View()), tamarack.ErrNoView)
		empty := r.instantiateWith(`(memory 0)`+memoryFuncs, withViews(false))
		r.equal(len(must(empty.MainMemory().View())), 0)
		r.call(empty, "grow", 1)
		grown := must(empty.MainMemory().View())
		r.equal(len(grown), 1<<16)
		r.equal(grown[1<<16-1], byte(0))
	})
}

// Memories are reused here, with and without a view that is kept, at sizes on both sides of each way to reset one.
func TestAViewNeverShowsAnotherInstance(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		for _, pages := range []int{1, 20} {
			m := r.compile(fmt.Sprintf(`(memory %d) (data (i32.const 100) "data")`, pages) + memoryFuncs + `
				(func (export "fill") (param i32)
					(memory.fill (i32.const 0) (local.get 0) (i32.shl (memory.size) (i32.const 16))))`)
			fresh := make([]byte, (pages+2)<<16)
			copy(fresh[100:], "data")
			kept := map[byte][]byte{}
			for i := byte(1); i < 60; i++ {
				in := must(m.Instantiate(r.Context(), withViews(false)))
				r.call(in, "grow", int(i%3))
				content := must(tamarack.ReadBytes(in.MainMemory(), 0, in.MainMemory().Size()))
				if !bytes.Equal(content, fresh[:len(content)]) {
					r.Fatalf("instance %d of %d pages does not start afresh", i, pages)
				}
				r.call(in, "fill", int(i))
				if i%2 == 0 {
					kept[i%7*10] = must(in.MainMemory().View())
					kept[i%7*10][0] = i
				}
				check(in.Close())
				if i%5 == 0 {
					runtime.GC()
				}
			}
			for _, view := range kept {
				r.equal(bytes.Count(view, view[:1]), len(view))
			}
		}
	})
}

func TestViewsAreGivenBack(t *testing.T) {
	r := rig{t, mode.Guarded.Engine(t, tamarack.Config{})}
	if !vmem.CanView() {
		t.Skip("skipped: this system cannot map pages twice")
	}
	m := r.compile(`(memory 1)`)
	before, _ := vmem.Usage()
	var views [][]byte
	for i := range 200 {
		in := must(m.Instantiate(r.Context(), withViews(false)))
		views = append(views, must(in.MainMemory().View()))
		if i%2 == 0 {
			check(in.Close()) // The others are forgotten.
		}
	}
	during, _ := vmem.Usage()
	if during < before+200 {
		t.Errorf("200 views take %d areas, so they are not mapped", during-before)
	}
	runtime.KeepAlive(views)
	r.eventually("the views are unmapped", func() bool {
		vmem.Trim()
		after, _ := vmem.Usage()
		return after < before+20
	})
}

func TestViewedMemoriesAreReused(t *testing.T) {
	r := rig{t, mode.Guarded.Engine(t, tamarack.Config{})}
	if !vmem.CanView() {
		t.Skip("skipped: this system cannot map pages twice")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	m := r.compile(`(memory 32) (data (i32.const 2000000) "data")`)
	const instances = 1000
	buffers := map[uintptr]bool{}
	for range instances {
		in := must(m.Instantiate(r.Context(), withViews(false)))
		view := must(in.MainMemory().View())
		r.equal(view[0], byte(0))
		r.equal(string(view[2000000:][:4]), "data")
		view[0], view[2000000] = 1, 1
		buffers[raw.Start(view)] = true
		check(in.Close())
	}
	if len(buffers) > instances/2 {
		t.Errorf("%d instances have had %d views", instances, len(buffers))
	}
}
