package tamarack_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"
)

// These only look something up, or close again.
var worksWhenClosed = strings.Fields(`Instance.Func Instance.Table Instance.Memory Instance.Global Instance.Tag
	Exception.Unwrap Instance.Close Store.Close Memory.Close Snapshot.Close Global.Bits Global.SetBits`)

// TestEveryMethodOfWhatIsClosed finds the methods by reflection, so it covers new ones too.
func TestEveryMethodOfWhatIsClosed(t *testing.T) {
	eachBackend(t, tamarack.Config{Fuel: plenty}, func(r rig) {
		ctx := r.Context()
		module := r.compile(`(type $s (struct (field (mut i32)))) (type $a (array (mut i8))) (tag $e (export "tag"))
			(memory (export "memory") 1) (table (export "table") 1 funcref) (global (export "global") (mut i32) (i32.const 0))
			(func (export "f") (throw $e))`)
		in := must(module.Instantiate(ctx))
		s, snapshot := in.Store(), must(in.Snapshot(ctx))
		page := wasm.Limits{Min: 1, Max: 1, HasMax: true}
		shared := must(tamarack.NewSharedMemory(wasm.MemoryType{Limits: page}))
		objects := []any{
			s, in, snapshot, shared, errorAs[*tamarack.Exception](r, r.fail(in, "f")),
			must(s.NewStruct(ctx, module.Types()[0], 1)), must(s.NewArray(ctx, module.Types()[1], 1)),
		}
		for _, export := range module.Exports() {
			objects = append(objects, in.Export(export.Name))
		}
		check(errors.Join(in.Close(), snapshot.Close(), shared.Close()))

		// Arguments that would do for something open. Those of other types are zero.
		arguments := []any{
			ctx, module, snapshot, "f", []byte{1}, page, wasm.MemoryType{Limits: page}, tamarack.FuncRef, constant(1),
			func([]byte) error { return errors.New("the bytes of a closed memory were lent") },
		}
		for _, object := range objects {
			for method, value := range reflect.ValueOf(object).Methods() {
				name := reflect.TypeOf(object).Elem().Name() + "." + method.Name
				r.Run(name, func(t *testing.T) {
					defType := module.Types()[strings.Count(name, "Array")]
					results := value.Call(argumentsFor(value.Type(), append(arguments, defType)))
					if n := len(results); n > 0 && results[n-1].Type() == reflect.TypeFor[error]() && !slices.Contains(worksWhenClosed, name) {
						if err, _ := results[n-1].Interface().(error); !errors.Is(err, tamarack.ErrClosed) {
							t.Errorf("got error %v", err)
						}
					}
				})
			}
			if extern, ok := object.(tamarack.Extern); ok {
				importer := r.compile(`(import "env" "x" (` + importable[extern.Type().Kind] + `))`)
				_ = errorAs[*tamarack.LinkError](r, errorOf(importer.Instantiate(ctx, externs{"x": extern}.imports())))
			}
			if memory, ok := object.(*tamarack.Memory); ok {
				r.is(errorOf(tamarack.ReadString(memory, 0, 1)), tamarack.ErrClosed)
				r.is(errorOf(tamarack.ReadCString(memory, 0, 1)), tamarack.ErrClosed)
				r.is(tamarack.WriteValue(memory, 0, true), tamarack.ErrClosed)
			}
		}
		r.is(errorOf(r.store().Fork(ctx, snapshot)), tamarack.ErrClosed)
	})
}

var importable = map[wasm.ExternKind]string{
	wasm.ExternFunc: "func", wasm.ExternTag: "tag", wasm.ExternTable: "table 1 funcref",
	wasm.ExternMemory: "memory 1 1 shared", wasm.ExternGlobal: "global (mut i32)",
}

func argumentsFor(method reflect.Type, candidates []any) (args []reflect.Value) {
	for i := range method.NumIn() {
		if method.IsVariadic() && i == method.NumIn()-1 {
			break
		}
		t := method.In(i)
		arg := reflect.Zero(t)
		for _, c := range candidates {
			if _, isContext := c.(context.Context); reflect.TypeOf(c) == t || isContext && t == reflect.TypeFor[context.Context]() {
				arg = reflect.ValueOf(c)
			}
		}
		args = append(args, arg)
	}
	return args
}

func TestCallerThatOutlivesItsCallReachesNothing(t *testing.T) {
	eachBackend(t, tamarack.Config{Fuel: plenty}, func(r rig) {
		var kept *tamarack.Caller
		var lent context.Context
		in := r.instantiate(`(import "env" "host" (func $host)) (memory 1) (func (export "run") (call $host))`,
			externs{"host": tamarack.HostProc0(func(c *tamarack.Caller) error {
				kept, lent = c, c.Context()
				return nil
			})})
		r.call(in, "run")
		check(in.Store().Close())
		r.is(errorOf(tamarack.ReadBytes(kept, 0, 1)), tamarack.ErrReturned)
		r.is(errorOf(must(in.Func("run")).Call(lent)), tamarack.ErrClosed)
	})
}

func TestForgottenMemoriesAndSnapshotsAreFreed(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		const slack = 100 << 20 // see TestMappingsAreReleased
		module, before := r.compile(`(memory 1) (data (i32.const 0) "x")`), reserved()
		for range 3 {
			must(tamarack.NewSharedMemory(wasm.MemoryType{Limits: wasm.Limits{Min: 1, Max: 1 << 12, HasMax: true}}))
			must(must(must(module.Instantiate(r.Context())).Snapshot(r.Context())).Fork(r.Context()))
		}
		r.eventually("what was forgotten is freed", func() bool { return reserved() < before+slack })
	})
}
