package budget

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

const testLimit = 8 << 20

func TestJobsOfAllModulesTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var held, finished atomic.Int64
		var jobs sync.WaitGroup
		for i := range int64(40) {
			var m Meter
			grow := func() {
				const steps = 8
				step := testLimit / steps / (1 + i%5)
				for n := range int64(steps) {
					m.Hold(Blocks, (n+1)*step)
					if all := held.Add(step); all > testLimit*9/8+40*m.reservation.private {
						t.Errorf("the jobs hold %d bytes", all)
					}
					time.Sleep(time.Second)
				}
				held.Add(-steps * step)
			}
			account := NewAccount(1, 0, testLimit)
			account.processors = 40
			jobs.Go(func() {
				if m.Run(t.Context(), account, Job{Do: grow}) == nil {
					finished.Add(1)
				}
			})
		}
		jobs.Wait()
		if finished.Load() != 40 || shared.pooled != 0 || shared.overflowTaken {
			t.Errorf("%d finished, and left %d bytes pooled; overflowTaken is %v", finished.Load(), shared.pooled, shared.overflowTaken)
		}
	})
}

func TestWaitingForRoomCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		account := NewAccount(2, 0, testLimit)
		var first, second Meter
		var secondErr error
		err := first.Run(t.Context(), account, Job{Do: func() {
			first.Hold(Blocks, testLimit)
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			secondErr = second.Run(ctx, account, Job{Do: func() { second.Hold(Blocks, testLimit) }})
		}})
		if err != nil || !errors.Is(secondErr, context.DeadlineExceeded) {
			t.Errorf("the first job ends with %v, and the second with %v", err, secondErr)
		}
	})
}

func TestCodeAndTheLargestFunctionShareTheLimitInEitherOrder(t *testing.T) {
	var m Meter
	large := Job{Do: func() { m.Hold(Blocks, testLimit*7/8) }}
	long := Job{Do: func() { m.Keep(testLimit / 4) }}
	for _, jobs := range [][]Job{{large, long}, {long, large}} {
		account := NewAccount(2, 0, testLimit)
		first := m.Run(t.Context(), account, jobs[0])
		second := m.Run(t.Context(), account, jobs[1])
		if _, refused := errors.AsType[*Error](second); first != nil || !refused {
			t.Errorf("got %v, then %v", first, second)
		}
	}
}

func TestStepsAreLimitedByTheSizeOfTheCode(t *testing.T) {
	const size = 1000
	affordable := int(allowance(1, size) / costs[Joins].steps)
	run := func(units int) error {
		var m Meter
		job := Job{Index: 7, Size: size, Do: func() { m.Spend(Joins, units) }}
		return m.Run(t.Context(), NewAccount(1, size, testLimit), job)
	}
	if err := run(affordable); err != nil {
		t.Errorf("within the allowance: %v", err)
	}
	got, _ := errors.AsType[*Error](run(affordable + 1))
	want := Error{Func: 7, Reason: costs[Joins].name}
	if got == nil || *got != want {
		t.Errorf("beyond the allowance: got %v, want %v", got, &want)
	}
}

func TestTooMuchMemoryIsBlamedOnItsLargestUse(t *testing.T) {
	var m Meter
	forgot := false
	err := m.Run(t.Context(), NewAccount(1, 0, testLimit), Job{
		Do: func() {
			m.Hold(LiveValues, testLimit*3/4)
			m.Hold(Blocks, testLimit/2)
			t.Error("the job went on beyond the limit")
		},
		Forget: func() { forgot = true },
	})
	got, _ := errors.AsType[*Error](err)
	want := Error{Reason: useNames[LiveValues], Memory: testLimit}
	if got == nil || *got != want {
		t.Errorf("got %v, want %v", err, &want)
	}
	if !forgot {
		t.Error("the job was not told to drop its buffers")
	}
}
