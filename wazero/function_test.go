package wazero_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/experimental/table"
	"github.com/tetratelabs/wazero/sys"
)

const callsEnv = `(import "env" "f" (func $f (param i32) (result i32)))
	(func $run (export "run") (param i32) (result i32) (call $f (local.get 0)))`

func closesOnDone(c wazero.RuntimeConfig) wazero.RuntimeConfig { return c.WithCloseOnContextDone(true) }

func TestValuesOfEachType(t *testing.T) {
	eachFixture(t, func(f fixture) {
		m := f.guest("", `(func (export "swap") (param i32 v128 externref f32) (result f32 externref v128 i32)
			(local.get 3) (local.get 2) (local.get 1) (local.get 0))`)
		swap := m.ExportedFunction("swap")
		for range 3 {
			results, err := swap.Call(f.ctx, 1, 2, 3, 1<<40, api.EncodeF32(0.5))
			f.ok(err)
			f.equal(results, []uint64{api.EncodeF32(0.5), 1 << 40, 2, 3, 1})
		}
		f.says(f.fail(m, "swap"), "expected 5 params, but passed 0")
		f.says(swap.CallWithStack(f.ctx, nil), "need 5 params, but stack size is 0")
		f.equal(m.ExportedFunction("absent") == nil, true)
	})
}

func TestAPanicBecomesAnError(t *testing.T) {
	eachFixture(t, func(f fixture) {
		cause := errors.New("broken")
		f.env(func(index uint32) uint32 { panic([]any{cause, "text"}[index]) })
		m := f.guest("", `(module $m `+callsEnv+`)`)
		const trace = " (recovered by wazero)\nwasm stack trace:\n\tenv.f(i32) i32\n\tm.run(i32) i32"
		f.equal(errors.Is(f.fail(m, "run", 0), cause), true)
		f.equal(f.fail(m, "run", 1).Error(), "text"+trace)
		f.says(f.fail(m, "run", 2), "with length 2"+trace+"\n\nGo runtime stack trace:")
	})
}

func TestReentryWithAnyContext(t *testing.T) {
	eachFixture(t, func(f fixture) {
		f.env(func(ctx context.Context, m api.Module, depth uint32) uint32 {
			if depth == 0 {
				return 0
			}
			if depth == 2500 {
				f.equal(ctx == f.ctx, true)
			}
			return 1 + uint32(f.with(context.Background()).call(m, "run", uint64(depth-1)))
		})
		f.equal(f.call(f.guest("", callsEnv), "run", 2500), uint64(2500))
	})
}

func TestACallBesideOneThatIsBlocked(t *testing.T) {
	eachFixture(t, func(f fixture) {
		numbers := make(chan uint32)
		f.env(func(n uint32) uint32 {
			if n == 0 {
				return <-numbers
			}
			numbers <- n
			return 0
		})
		m := f.guest("", callsEnv)
		received := make(chan uint64)
		go func() { received <- f.call(m, "run", 0) }()
		f.call(m, "run", 5)
		f.equal(<-received, uint64(5))
	})
}

func TestClosingFromInsideACall(t *testing.T) {
	eachFixture(t, func(f fixture) {
		f.env(func(ctx context.Context, m api.Module, code uint32) uint32 {
			f.ok(m.CloseWithExitCode(ctx, code))
			return 0
		})
		m := f.guest("", callsEnv)
		f.exits(f.fail(m, "run", 9), 9)
		f.exits(f.fail(m, "run", 1), 9)
	})
}

func TestADoneContextIsIgnoredByDefault(t *testing.T) {
	eachFixture(t, func(f fixture) {
		ctx, cancel := context.WithCancel(f.ctx)
		f.env(func(ctx context.Context, n uint32) uint32 {
			cancel()
			f.equal(ctx.Err(), context.Canceled)
			return n
		})
		cancel()
		m := f.with(ctx).guest("", callsEnv)
		for range 3 {
			f.equal(f.with(ctx).call(m, "run", 4), uint64(4))
		}
	})
}

func TestADoneContextMayCloseTheModule(t *testing.T) {
	eachFixture(t, func(f fixture) {
		const spin = `(func $spin (export "spin") (loop (br 0)))`
		soon, cancel := context.WithTimeout(f.ctx, 5*time.Millisecond)
		defer cancel()
		m := f.guest("m", spin)
		f.exits(f.with(soon).fail(m, "spin"), sys.ExitCodeDeadlineExceeded)
		f.equal(m.IsClosed() && f.Module("m") == nil, true)

		done, cancel := context.WithCancel(f.ctx)
		cancel()
		f.exits(f.with(done).fail(f.with(done).guest("", spin), "spin"), sys.ExitCodeContextCanceled)
		_, err := f.with(done).try("", spin+`(start $spin)`)
		f.exits(err, sys.ExitCodeContextCanceled)

		m = f.guest("", spin)
		time.AfterFunc(5*time.Millisecond, func() { f.ok(m.CloseWithExitCode(f.ctx, 6)) })
		f.exits(f.fail(m, "spin"), 6)
	}, closesOnDone)
}

func TestGlobals(t *testing.T) {
	eachFixture(t, func(f fixture) {
		m := f.guest("", `(global f32 (f32.const 1.5)) (global $n (export "n") (mut i64) (i64.const 1))
			(global (export "ref") (mut externref) (ref.null extern)) (global (export "fixed") i32 (i32.const 4))
			(func (export "get") (result i64) (global.get $n))`)
		m.ExportedGlobal("n").(api.MutableGlobal).Set(1 << 40)
		f.equal(f.call(m, "get"), uint64(1<<40))
		m.ExportedGlobal("ref").(api.MutableGlobal).Set(77)
		f.equal(m.ExportedGlobal("ref").Get(), uint64(77))
		_, isMutable := m.ExportedGlobal("fixed").(api.MutableGlobal)
		f.equal(isMutable, false)
		f.equal(m.ExportedGlobal("get") == nil, true)

		inner := m.(experimental.InternalModule)
		f.equal([]any{inner.NumGlobal(), inner.Global(0).String()}, []any{4, "global(1.500000)"})
		f.ok(m.Close(f.ctx))
		f.equal(m.ExportedGlobal("n").Get(), uint64(1<<40))
	})
}

func TestLookingUpAFunctionPointer(t *testing.T) {
	eachFixture(t, func(f fixture) {
		f.env(func(n uint32) uint32 { return n + 1 })
		m := f.guest("", callsEnv+`(table 3 funcref) (elem (i32.const 1) $f $run)`)
		i32 := []api.ValueType{api.ValueTypeI32}
		for offset, name := range map[uint32]string{1: "env.f", 2: ".run"} {
			found := table.LookupFunction(m, 0, offset, i32, i32)
			results, err := found.Call(f.ctx, 1)
			f.ok(err)
			f.equal([]any{found.Definition().DebugName(), results}, []any{name, []uint64{2}})
		}
		lookup := func(index, offset uint32, results []api.ValueType) string {
			return fmt.Sprint(panicOf(func() { table.LookupFunction(m, index, offset, i32, results) }))
		}
		f.equal(lookup(0, 0, i32), "invalid table access")
		f.equal(lookup(0, 3, i32), "invalid table access")
		f.equal(lookup(0, 2, nil), "indirect call type mismatch")
		f.equal(lookup(1, 2, i32), "table index out of range")
	})
}

func TestRestoringASnapshot(t *testing.T) {
	eachFixture(t, func(f fixture) {
		const take, restore, restoreNested = 0, 1, 2
		var snapshot experimental.Snapshot
		f.env(func(ctx context.Context, m api.Module, action uint32) uint32 {
			switch action {
			case take:
				snapshot = experimental.GetSnapshotter(ctx).Snapshot()
			case restore:
				snapshot.Restore([]uint64{12})
			case restoreNested:
				f.with(ctx).call(m, "run", restore)
			}
			return 0
		})
		m := f.guest("", callsEnv+`(func (export "jump") (param i32) (result i32) (local $n i32)
			(if (local.tee $n (call $run (i32.const 0))) (then (return (local.get $n))))
			(call $f (local.get 0)))`)
		f = f.with(experimental.WithSnapshotter(f.ctx))
		f.equal(f.call(m, "jump", restore), uint64(12))
		f.equal(f.call(m, "jump", restoreNested), uint64(12))
		stray, _ := panicOf(func() { f.call(m, "run", restore) }).(error)
		f.says(stray, "unhandled snapshot restore")
	})
}

// A balance counts the calls that have begun and not ended.
type balance struct{ open int }

func (b *balance) NewFunctionListener(api.FunctionDefinition) experimental.FunctionListener { return b }
func (b *balance) Before(context.Context, api.Module, api.FunctionDefinition, []uint64, experimental.StackIterator) {
	b.open++
}
func (b *balance) After(context.Context, api.Module, api.FunctionDefinition, []uint64) { b.open-- }
func (b *balance) Abort(context.Context, api.Module, api.FunctionDefinition, error)    { b.open-- }

func TestAListenerHearsOfEachTrapOfOneFunction(t *testing.T) {
	eachFixture(t, func(f fixture) {
		b := new(balance)
		trap := f.with(experimental.WithFunctionListenerFactory(f.ctx, b)).guest("", `(func (export "f") (unreachable))`).ExportedFunction("f")
		for range 10 {
			f.says(trap.CallWithStack(f.ctx, nil), "unreachable")
			f.equal(b.open, 0)
		}
	})
}
