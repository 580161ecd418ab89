package tamarack_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"
)

func TestBadConfig(t *testing.T) {
	r := rig{T: t}
	r.says(errorOf(tamarack.NewEngine(tamarack.Config{Backend: "jit"})), `backend "jit" is not available`)
	r.says(errorOf(tamarack.NewEngine(tamarack.Config{Limits: tamarack.Limits{Heap: 1 << 32}})), "above the maximum")
}

func TestValidationErrors(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		for source, want := range map[string]string{
			"(module\n  (func)\n  (func (result i32)\n    i64.const 1 i32.eqz))": "invalid func 1 at 4:17",
			"(module\n  (func i32.nope))":                                        "malformed func -1 at 2:9",
			"":                                                                   "malformed func -1 at 0:0",
			"\x00asm\x01\x00\x00\x00\x01":                                        "malformed func -1 at 0:0",
		} {
			err := r.engine.Validate(r.Context(), []byte(source))
			r.equal(errorOf(r.engine.Compile(r.Context(), []byte(source))), err)
			e := errorAs[*tamarack.ValidationError](r, err)
			kind := map[bool]string{false: "invalid", true: "malformed"}[e.Malformed]
			r.equal(fmt.Sprintf("%s func %d at %d:%d", kind, e.Func, e.Line, e.Column), want)
			r.says(err, e.Message)
		}
		r.says(r.engine.Validate(r.Context(), []byte("\x00asm\x0d\x00\x01\x00")), "component")
		ctx, cancel := context.WithCancel(r.Context())
		cancel()
		r.is(errorOf(r.engine.Compile(ctx, []byte("(func)"))), context.Canceled)
	})
}

func TestCompileCopiesItsSource(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		source := []byte("\x00asm\x01\x00\x00\x00\x00\x03\x01ab")
		m := must(r.engine.Compile(r.Context(), source))
		clear(source)
		r.equal(m.CustomSections(), []tamarack.CustomSection{{Name: "a", Bytes: []byte("b")}})
	})
}

func TestModuleDescribesItself(t *testing.T) {
	eachBackend(t, tamarack.Config{}, func(r rig) {
		m := r.compile(`(module $demo (type $s (sub (struct (field (mut i8))))) (type (sub $s (struct (field (mut i8)))))
			(import "a" "f" (func (param i32 (ref $s)) (result f64))) (import "a" "m" (memory i64 1 2 shared))
			(table (export "t") 1 externref) (global (export "g") (mut i32) (i32.const 0)) (tag (export "e") (param i64)))`)
		r.equal(m.Name(), "demo")
		r.equal([]bool{m.HasStart(), r.compile("(func) (start 0)").HasStart()}, []bool{false, true})
		r.equal(fmt.Sprint(m.Imports()), "[{a f (func (param i32 (ref (struct ...))) (result f64))} {a m (memory i64 1 2 shared)}]")
		r.equal(fmt.Sprint(m.Exports()), "[{t (table 1 externref)} {g (global (mut i32))} {e (tag (param i64))}]")
		base, sub := m.Types()[0], m.Types()[1]
		super, _ := sub.Super()
		r.equal(super == base && sub.Ref(false).Matches(base.Ref(true)), true)
		r.equal(m.Imports()[0].Type.Func == signature(tamarack.I32, base.Ref(false))(tamarack.F64), true)
		r.equal(base.Ref(true).Abstract(), wasm.Ref(wasm.HeapStruct, true))
		r.equal(fmt.Sprint(base.Fields()), "[{i8 true}]")
	})
}
