package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bytecodealliance/wasmtime-go/v48"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/bench/engines/wasmtime/settings"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/shrink"
	"github.com/tamarack/tamarack/internal/testing/difftest"
	"github.com/tamarack/tamarack/internal/testing/wasmgen"
)

// Wasmtime repeats the calls that Tamarack's default engine made: on the module itself
// or, for one seed in four, on what opt makes of it.
func TestWasmtimeAgrees(t *testing.T) {
	engine := wasmtime.NewEngineWithConfig(settings.AllFeatures())
	difftest.Campaign{Generator: wasmgen.Config{Portable: true}, Subjects: func(seed uint64) []difftest.Subject {
		return []difftest.Subject{func(module []byte, want difftest.Record) error {
			if seed%4 == 0 {
				result, err := shrink.Module(t.Context(), module, shrink.Options{Always: true})
				if err != nil {
					return err
				}
				module = result.Binary
			}
			got, err := replay(engine, module, want)
			if err != nil {
				return err
			}
			return got.Differs(want.WithErrors(asWasmtimeHasIt))
		}}
	}}.Run(t, 3)
}

func replay(engine *wasmtime.Engine, source []byte, events difftest.Record) (difftest.Record, error) {
	module, err := wasmtime.NewModule(engine, source)
	if err != nil {
		return nil, err
	}
	defer module.Close()
	store := wasmtime.NewStore(engine)
	defer store.Close()
	instance, err := wasmtime.NewInstance(store, module, nil)
	if err != nil {
		return nil, err
	}
	got := slices.Clone(events)
	for i := range got {
		switch e, export := &got[i], instance.GetExport(store, got[i].Name); {
		case e.Kind == difftest.Call:
			call(store, export.Func(), e)
		case e.Kind == difftest.Global:
			e.Values = []any{export.Global().Get(store).Get()}
		case export.Memory() != nil: // the bindings cannot read a shared one
			e.Values = difftest.Summary(export.Memory().UnsafeData(store))
		}
	}
	return got, nil
}

func call(store *wasmtime.Store, f *wasmtime.Func, e *difftest.Event) {
	result, err := f.Call(store, e.Args...)
	if err != nil && strings.Contains(err.Error(), "thrown Wasm exception") {
		e.Err = difftest.ErrThrown // nor can they read its payload
		return
	}
	e.Values, e.Err = nil, err
	if trap, ok := errors.AsType[*wasmtime.Trap](err); ok && trap.Code() != nil {
		e.Err = trapCode(*trap.Code())
		if *trap.Code() == wasmtime.HeapMisaligned {
			e.Err = badAccess
		}
	}
	if values, several := result.([]wasmtime.Val); several {
		for _, v := range values {
			e.Values = append(e.Values, v.Get())
		}
	} else if result != nil {
		e.Values = []any{result}
	}
}

// A trapCode is one of Wasmtime's C interface.
type trapCode wasmtime.TrapCode

func (c trapCode) Error() string { return fmt.Sprint("trap ", uint8(c)) }

var trapCodes = map[tamarack.TrapCode]trapCode{
	tamarack.TrapMemoryOutOfBounds: badAccess, tamarack.TrapUnalignedAtomic: badAccess, tamarack.TrapTableOutOfBounds: 3, tamarack.TrapUndefinedElement: 3,
	tamarack.TrapUninitializedElement: 4, tamarack.TrapIndirectCallType: 5, tamarack.TrapIntegerOverflow: 6, tamarack.TrapDivideByZero: 7,
	tamarack.TrapInvalidConversion: 8, tamarack.TrapUnreachable: 9, tamarack.TrapUnsharedWait: 12, tamarack.TrapArrayOutOfBounds: 14,
	tamarack.TrapCastFailure: 16,
}

// badAccess stands for two codes, as an atomic access that is both unaligned and out of bounds may get either.
const badAccess = trapCode(wasmtime.MemoryOutOfBounds)

// nullReference stands for all of our other codes that a generated module can reach.
const nullReference trapCode = 13

func asWasmtimeHasIt(err error) error {
	if trap, ok := errors.AsType[*tamarack.Trap](err); ok {
		return cmp.Or(trapCodes[trap.Code], nullReference)
	}
	return err
}
