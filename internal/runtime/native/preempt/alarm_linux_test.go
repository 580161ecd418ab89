//go:build amd64 || arm64

package preempt

import (
	"runtime"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
)

// untickedThread returns the test's thread without the ticks, for which there is no handler here.
func untickedThread(t *testing.T) *Thread {
	if !goabi.Proven() {
		t.Skip("skipped: threads get no alarms under this release of Go")
	}
	runtime.LockOSThread()
	thread := &Thread{id: unix.Gettid()}
	t.Cleanup(thread.deleteAlarm)
	return thread
}

func watchWithAlarm(thread *Thread) *Watch {
	w := new(Watch)
	w.Init(BySignal, nil)
	w.alarm.due = now().add(time.Hour)
	w.alarm.set(thread)
	return w
}

func TestAFiberLeavesAnothersAlarmAlone(t *testing.T) {
	thread := untickedThread(t)
	moved, running := watchWithAlarm(thread), watchWithAlarm(thread)
	moved.SilenceAlarm()
	if !thread.HasAlarm() {
		t.Error("a fiber that has left the thread has cancelled the alarm of the next")
	}
	running.SilenceAlarm()
	if thread.HasAlarm() {
		t.Error("the owner cannot cancel its alarm")
	}
}

func TestAnAlarmIsRestoredOnlyOnItsOwnThread(t *testing.T) {
	thread := untickedThread(t)
	w := watchWithAlarm(thread)
	silenced := w.SilenceAlarm()
	done := make(chan struct{})
	go func() {
		defer close(done)
		w.RestoreAlarm(silenced)
	}()
	<-done
	if thread.HasAlarm() {
		t.Error("a thread that may be running the host's code has got an alarm")
	}
	w.RestoreAlarm(silenced)
	if !thread.HasAlarm() {
		t.Error("the alarm has not come back")
	}
}
