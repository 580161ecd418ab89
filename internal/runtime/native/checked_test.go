package native_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/tamarack/tamarack"
)

// checked makes the tests' modules use checked mode.
var checked bool

func useChecks(t *testing.T) {
	checked = true
	t.Cleanup(func() { checked = false })
}

func TestChecked(t *testing.T) {
	useChecks(t)
	t.Run("stacks move", TestGoStackMovesUnderGuests)
	t.Run("typed calls", TestTypedCallsMixClassesWithoutAllocating)
	t.Run("guests stop", TestEveryGuestStops)
	t.Run("nothing stalls", TestSpinningGuestsStallNothing)
	t.Run("old contexts", TestOldContextStopsNoLaterCall)
	t.Run("synctest", TestUnderSynctest)
	t.Run("frames unwind", TestEveryFrameShapeUnwinds)
	t.Run("wide registers", TestInterruptionsKeepWideRegisters)
	t.Run("full stack", TestNearlyFullStack)
}

func BenchmarkStopChecked(b *testing.B) {
	checked = true
	defer func() { checked = false }()
	BenchmarkStop(b)
}

// The loop runs for long enough to yield several times, with every register in use.
func TestYieldsKeepRegisters(t *testing.T) {
	const n = 34
	source := `(func (export "run") (param $n i64) (result i64)` + repeat(n, `(local $i%[1]d i64) (local $v%[1]d v128)`) + `(loop` +
		repeat(n, `(local.set $i%[1]d (i64.add (local.get $i%[1]d) (i64.xor (local.get $n) (i64.const %[1]d))))
			(local.set $v%[1]d (i64x2.add (local.get $v%[1]d) (i64x2.splat (local.get $i%[1]d))))`) +
		`(br_if 0 (i64.ne (local.tee $n (i64.sub (local.get $n) (i64.const 1))) (i64.const 0)))) (i64.const 0)` +
		repeat(n, `(i64.add (i64x2.extract_lane 1 (local.get $v%[1]d)))`) + `)`
	const rounds = 2_000_000
	var want int64
	for i := range int64(n) {
		var sum int64
		for round := int64(rounds); round > 0; round-- {
			sum += round ^ i
			want += sum
		}
	}
	in := instantiate(t, compile(tamarack.Config{Checked: true}, source), nil)
	if got := must(call(t.Context(), in, "run", int64(rounds))); got[0] != want {
		t.Errorf("got %d, want %d", got[0], want)
	}
}

// A store's contexts name the goroutine that the guest polls, which changes between calls.
func TestCheckedGuestFollowsItsGoroutine(t *testing.T) {
	in := instantiate(t, compile(tamarack.Config{Checked: true}, `(func (export "run") (param i32) (loop (br_if 0 (local.get 0))))`), nil)
	for range 3 {
		must(call(t.Context(), in, "run", int32(0)))
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		result := make(chan error)
		go func() { result <- errorOf(call(ctx, in, "run", int32(1))) }()
		if err := <-result; !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got error %v", err)
		}
		cancel()
	}
}
