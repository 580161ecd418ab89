package native_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/tamarack/tamarack"
)

// Each guest counts the bytes that equal its own, in a loop that gets the widest vectors. They are
// interrupted all the time, and each then finds its registers used by the others.
func TestInterruptionsKeepWideRegisters(t *testing.T) {
	const size, rounds = 1 << 16, 20_000
	m := compile(tamarack.Config{}, `(memory 1)
		(func (export "run") (param $byte i32) (param $rounds i32) (result i32) (local $at i32) (local $count i32)
			(memory.fill (i32.const 0) (local.get $byte) (i32.const 65536))
			(loop
				(local.set $at (i32.const 0))
				(loop
					(local.set $count (i32.add (local.get $count) (i32.eq (i32.load8_u (local.get $at)) (i32.and (local.get $byte) (i32.const 255)))))
					(br_if 0 (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 1))) (i32.const 65536))))
				(br_if 0 (local.tee $rounds (i32.sub (local.get $rounds) (i32.const 1)))))
			(local.get $count))`)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var guests sync.WaitGroup
	for i := range int32(3) {
		in := instantiate(t, m, nil)
		guests.Go(func() {
			if got := must(call(t.Context(), in, "run", i+1, int32(rounds))); got[0] != int32(size*rounds) {
				t.Errorf("guest %d has counted %d, want %d", i, got[0], size*rounds)
			}
		})
	}
	guests.Wait()
}
