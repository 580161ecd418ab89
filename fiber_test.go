package tamarack_test

import (
	"errors"
	"runtime"
	"sync"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/runtime/store"
)

// parker holds an object in a local while it waits, at a depth that differs from call to call.
const parker = `(import "env" "wait" (func $wait (param i32))) (type $box (struct (field i32))) (memory (export "memory") 1)
	(func $hold (export "hold") (param $n i32) (param $depth i32) (result i32) (local $box (ref $box))
		(local.set $box (struct.new $box (local.get $n)))
		(if (local.get $depth)
			(then (drop (call $hold (local.get $n) (i32.sub (local.get $depth) (i32.const 1)))))
			(else (call $wait (local.get $n))))
		(struct.get $box 0 (local.get $box)))
	(func $overflow (export "overflow") (call $overflow) (call $overflow))
	(func (export "waitAndOverflow") (call $wait (i32.const 0)) (call $overflow))
	(func (export "spin") (param i32) (result i32)
		(loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))) (i32.const 1))`

// A parking is an instance of parker whose calls park until they are released.
type parking struct {
	rig
	*tamarack.Instance
	parked   chan struct{}
	releases [2]chan struct{}
}

func newParking(r rig) *parking {
	p := &parking{rig: r, parked: make(chan struct{}), releases: [2]chan struct{}{make(chan struct{}), make(chan struct{})}}
	p.Instance = r.instantiate(parker, externs{"wait": tamarack.HostProc1(func(c *tamarack.Caller, n int32) error {
		return (*store.Caller)(c).Park(func() {
			p.parked <- struct{}{}
			<-p.releases[n]
		})
	})})
	return p
}

// park starts a call, and returns once it is parked. The result releases it and waits for its end.
func (p *parking) park(n int, name string, args ...any) (finish func() ([]any, error)) {
	var results []any
	var err error
	var call sync.WaitGroup
	call.Go(func() { results, err = must(p.Func(name)).Call(p.Context(), args...) })
	<-p.parked
	return func() ([]any, error) {
		p.releases[n] <- struct{}{}
		call.Wait()
		return results, err
	}
}

func TestParkedFibersSurviveACollection(t *testing.T) {
	eachEngine(t, func(r rig) {
		p := newParking(r)
		for _, order := range [][]int{{0, 1}, {1, 0}} {
			finish := []func() ([]any, error){p.park(0, "hold", 0, 3), p.park(1, "hold", 1, 5)}
			const boxes, boxSize = 4 + 6, 8
			r.equal(must(p.Store().Collect(r.Context())), uint64(boxes*boxSize))
			runtime.GC()
			for _, n := range order {
				r.equal(must(finish[n]()), []any{int32(n)})
				must(p.Store().Collect(r.Context()))
			}
		}
	})
}

func TestACallRunsBesideABlockedOne(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		p := newParking(r)
		spin := must(tamarack.Func1[int32, int32](p.Instance, "spin"))
		for range 3 {
			// Each fiber must find the end of its own stack.
			finish := p.park(0, "waitAndOverflow")
			for range 3 {
				r.equal(must(spin(r.Context(), 100_000)), int32(1))
			}
			r.is(r.fail(p.Instance, "overflow"), tamarack.TrapStackExhausted)
			r.is(errorOf(finish()), tamarack.TrapStackExhausted)
		}
	})
}

func TestAResumedFiberWaitsForTheRunningCall(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		const callers, calls = 4, 200
		in := r.instantiate(`(import "env" "wait" (func $wait)) (global $n (export "n") (mut i32) (i32.const 0))
			(func $count (global.set $n (i32.add (global.get $n) (i32.const 1))))
			(func (export "run") (call $count) (call $wait) (call $count))`,
			externs{"wait": tamarack.HostProc0(func(c *tamarack.Caller) error { return (*store.Caller)(c).Park(runtime.Gosched) })})
		run := must(tamarack.Proc0(in, "run"))
		var group sync.WaitGroup
		for range callers {
			group.Go(func() {
				for done := 0; done < calls; runtime.Gosched() {
					if err := run(r.Context()); !errors.Is(err, tamarack.ErrBusy) {
						check(err)
						done++
					}
				}
			})
		}
		group.Wait()
		r.equal(must(must(in.Global("n")).Get(r.Context())), int32(2*callers*calls))
	})
}

func TestAStoreIsFreedOnlyAfterItsParkedCalls(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		p := newParking(r)
		memory := must(p.Memory("memory"))
		finish := p.park(0, "hold", 0, 0)
		check(p.Store().Close())
		r.equal(memory.Size(), uint64(page))
		r.is(r.fail(p.Instance, "spin", 1), tamarack.ErrClosed)
		r.is(errorOf(finish()), tamarack.ErrClosed)
		r.equal(memory.Size(), uint64(0))
	})
}

// A parked call keeps a closed store from being freed, which must not let new calls in.
func TestAClosedStoreRefusesCallsUntilItIsFreed(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		for _, closeIt := range []func(*parking) error{
			func(p *parking) error { return p.Store().Close() },
			func(p *parking) error { return p.Close() },
		} {
			p := newParking(r)
			spin := must(tamarack.Func1[int32, int32](p.Instance, "spin"))
			finish := p.park(0, "hold", 0, 0)
			for range 3 { // by when the call takes the short way
				must(spin(r.Context(), 1))
			}
			check(closeIt(p))
			for range 3 {
				r.is(errorOf(spin(r.Context(), 1)), tamarack.ErrClosed)
			}
			r.is(errorOf(p.Store().Collect(r.Context())), tamarack.ErrClosed)
			r.is(errorOf(finish()), tamarack.ErrClosed)
		}
	})
}
