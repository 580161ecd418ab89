package tamarack_test

import (
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/testing/mode"
)

func TestRewindingRestoresFramesButNotMemory(t *testing.T) {
	eachEngine(t, func(r rig) {
		var point *tamarack.Checkpoint
		var in *tamarack.Instance
		var allocator mode.Moving
		i32, f64 := tamarack.I32, tamarack.F64
		// So many parameters are passed on the stack.
		many := signature(i32, i32, i32, i32, i32, i32, i32, i32, i32, i32)(i32, f64)
		mark := tamarack.NewRawHostFunc(many, func(c *tamarack.Caller, slots []uint64) (err error) {
			point, err = c.Checkpoint()
			slots[0], slots[1] = 0, 0
			return err
		})
		jump := tamarack.HostProc1(func(c *tamarack.Caller, n uint32) error {
			if n == 2 {
				return errorOf(must(in.Func("nested")).Call(c.Context()))
			}
			return point.Rewind(uint64(n), 0)
		})
		in = r.instantiateWith(`(type $box (struct (field i32))) 
			(import "env" "mark" (func $mark (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32) (result i32 f64)))
			(import "env" "jump" (func $jump (param i32))) (memory 1)
			(func $mark0 (param $x i32) (result i32)
				(drop (call $mark (local.get $x) (local.get $x) (local.get $x) (local.get $x) (local.get $x)
					(local.get $x) (local.get $x) (local.get $x) (local.get $x) (local.get $x))))
			(func (export "nested") (call $jump (i32.const 3)))
			(func (export "run") (param $x i32) (result i32 i32 i32) (local $n i32) (local $box (ref $box))
				(local.set $box (struct.new $box (local.get $x)))
				(local.set $n (call $mark0 (local.get $x)))
				(local.set $x (i32.add (local.get $x) (i32.const 1)))
				(i32.store (i32.const 0) (i32.add (i32.load (i32.const 0)) (i32.const 1)))
				(drop (memory.grow (i32.const 1)))
				(if (i32.lt_u (local.get $n) (i32.const 3)) (then
					(local.set $box (struct.new $box (i32.const -1)))
					(call $jump (i32.add (local.get $n) (i32.const 1)))))
				(local.get $x) (struct.get $box 0 (local.get $box)) (i32.load (i32.const 0)))`,
			externs{"mark": mark, "jump": jump}.imports(), allocator.Imports())
		r.equal(r.call(in, "run", 10), []any{int32(11), int32(10), int32(3)})
		r.says(r.fail(in, "nested"), "has left the call that the checkpoint belongs to")
		r.says(point.Rewind(1), "takes 2 results, but got 1")
	})
}

func TestACheckpointNeedsAGuest(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		var kept *tamarack.Caller
		mark := tamarack.HostProc0(func(c *tamarack.Caller) error {
			kept = c
			return errorOf(c.Checkpoint())
		})
		in := r.instantiate(`(func $mark (export "direct") (import "env" "mark")) (func (export "run") (call $mark))`, externs{"mark": mark})
		r.call(in, "run")
		r.is(errorOf(kept.Checkpoint()), tamarack.ErrReturned)
		r.says(r.fail(in, "direct"), "that a guest has called")
	})
}
