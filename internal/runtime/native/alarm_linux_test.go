//go:build amd64 || arm64

package native_test

import (
	"context"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/runtime/native/preempt"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/internal/testing/mode"
)

// An imminent context always has a deadline that is near, and is never done.
type imminent struct {
	context.Context
	asked *int
}

func (c imminent) Deadline() (time.Time, bool) {
	*c.asked++
	return time.Now().Add(15 * time.Millisecond), true
}

func TestNoAlarmIsSetWhileTheHostRuns(t *testing.T) {
	mode.Need(t, mode.Guarded)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	wantNoAlarm := func(where string) {
		if preempt.CurrentThread().HasAlarm() {
			t.Fatalf("an alarm is set %s", where)
		}
	}
	var asked int
	ctx := imminent{t.Context(), &asked}
	m := compile(tamarack.Config{}, `(import "env" "host" (func $host (param i32)))
		(func (export "f") (param i32) (call $host (local.get 0)) (call $host (i32.const 0))) (func (export "leaf"))`)
	host := tamarack.HostProc1(func(c *tamarack.Caller, nest int32) error {
		wantNoAlarm("in a host function")
		if nest != 0 {
			must(call(c.Context(), c.Instance(), "f", 0))
			wantNoAlarm("after a nested call")
		}
		return nil
	})
	for range 10 {
		in := instantiate(t, m, externs{"host": host})
		f, leaf := must(tamarack.Proc1[int32](in, "f")), must(tamarack.Proc0(in, "leaf"))
		for i := range 10 {
			check(leaf(ctx))
			wantNoAlarm("after a call")
			check(f(ctx, int32(i%2)))
			wantNoAlarm("after a call that has called the host")
		}
	}
	if asked < 10 {
		t.Errorf("the deadline was asked for only %d times, so alarms are not being set", asked)
	}
}

// Stopping and starting the timer would cost more than such a function does.
func TestTheAlarmStaysSetForABriefHostFunction(t *testing.T) {
	mode.Need(t, mode.Guarded)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var asked, withAlarm int
	host := tamarack.HostProc0(func(*tamarack.Caller) error {
		if preempt.CurrentThread().HasAlarm() {
			withAlarm++
		}
		return nil
	})
	store.Unseal(host).Brief = true
	const calls = 10 // more than the alarm would be set again for
	m := compile(tamarack.Config{}, `(import "env" "host" (func $host)) (func (export "f")`+strings.Repeat("(call $host)", calls)+`)`)
	for range 100 { // A busy machine may let the alarm go off first.
		withAlarm = 0
		must(call(imminent{t.Context(), &asked}, instantiate(t, m, externs{"host": host}), "f"))
		if withAlarm == calls {
			return
		}
	}
	t.Errorf("the alarm was set in %d of %d calls", withAlarm, calls)
}
