package ir_test

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/compile"
	"github.com/tamarack/tamarack/ir"
)

// A bench is a module with one of everything, and a function being built.
type bench struct {
	ir.Module
	*ir.Builder
	x      ir.Value
	callee ir.Func
	data   ir.Data
	global ir.Global
	tag    ir.Tag
}

func newBench() *bench {
	b := new(bench)
	signature := ir.Signature{Params: []ir.Type{ir.I32}}
	b.callee, b.data = b.NewFunc(ir.Import, "callee", signature), b.NewData(ir.Local, "data")
	b.global, b.tag = b.NewGlobal(ir.Local, "global", ir.Int(ir.I32, 1)), b.NewTag(ir.Local, "tag", ir.I32)
	b.Builder = b.NewFunc(ir.Export, "f", signature).Build()
	b.x = b.Param(0)
	return b
}

func TestMisuse(t *testing.T) {
	other := newBench()
	for want, misuse := range map[string]func(b *bench){
		"function \"f\", block entry, `Binary`: operand 1 is not a value of this function": func(b *bench) { b.Binary(ir.Add, b.x, other.x) },
		"block entry, `Return`: the block already has its terminator":                      func(b *bench) { b.Trap() },
		"block next: it has no terminator": func(b *bench) {
			next, done := b.NewBlock("next"), b.NewBlock("done")
			b.Branch(b.x, next, done)
			b.Enter(done)
		},
		"block join, `call[callee] %1`: operand 0 is defined in arm, which does not dominate this use": func(b *bench) {
			arm, join := b.NewBlock("arm"), b.NewBlock("join")
			b.Branch(b.x, arm, join)
			b.Enter(arm)
			y := b.Op(ir.Clz, ir.I32, b.x)
			b.Jump(join)
			b.Enter(join)
			b.Call(b.callee, y)
		},
		"the entry block has the predecessor entry": func(b *bench) {
			next := b.NewBlock("next")
			b.Branch(b.x, b.Current(), next)
			b.Enter(next)
		},
		"there is no sqrt on i32":                       func(b *bench) { b.Op(ir.Sqrt, ir.I32, b.x) },
		"add takes 2 operands, not 1":                   func(b *bench) { b.Op(ir.Add, ir.I32, b.x) },
		"it does not take the operation load":           func(b *bench) { b.Op(ir.Load, ir.I32, b.x) },
		"i32x4 has no lane 4":                           func(b *bench) { b.Lane(ir.ExtractLane, ir.I32x4, 4, b.Const(ir.Zero(ir.V128))) },
		"operand 0 is i32, not ref or ptr":              func(b *bench) { b.Load(ir.I32, b.x, 0) },
		"no parameter -1":                               func(b *bench) { b.Param(-1) },
		"4294967296 does not fit i32":                   func(b *bench) { b.Int(ir.I32, 1<<32) },
		`the variable "v" is f32, not i32`:              func(b *bench) { b.Set(b.NewVar("v", ir.F32), b.x) },
		"the variable is not one of this function":      func(b *bench) { b.Get(ir.Var{}) },
		"a block that is not one of this function":      func(b *bench) { b.Jump(other.Current()) },
		"a symbol that this module did not make":        func(b *bench) { b.Call(other.callee, b.x) },
		"it has 0 operands, not 1":                      func(b *bench) { b.Call(b.callee) },
		"its alignment is not a power of two":           func(b *bench) { b.StackSlot(4, 3) },
		"a StackMap still waits for its call":           func(b *bench) { b.StackMap(1) },
		`the tag "tag" has no value number 1`:           func(b *bench) { b.Payload(b.NewException(b.tag, b.x), b.tag, 1) },
		"the global is constant":                        func(b *bench) { b.SetGlobal(b.global.ReadOnly(), b.x) },
		`function "g": it has no body`:                  func(b *bench) { b.NewFunc(ir.Local, "g", ir.Signature{}) },
		`function "callee": it is imported`:             func(b *bench) { b.callee.Build().Return() },
		`data "f": another symbol has its name`:         func(b *bench) { b.NewData(ir.Local, "f") },
		"data cannot hold a constant of type ref":       func(b *bench) { b.data.Append(ir.Zero(ir.Ref)) },
		"an import cannot have content":                 func(b *bench) { b.NewData(ir.Import, "d", ir.Zeros(1)) },
		`tag "t": it cannot have the type exn`:          func(b *bench) { b.NewTag(ir.Local, "t", ir.Exn) },
		"it has 1001 parameters or results":             func(b *bench) { b.NewTag(ir.Local, "t", make([]ir.Type, 1001)...) },
		"the function was finished when its module was": func(b *bench) { b.Return(); _ = b.Verify() },
	} {
		b := newBench()
		misuse(b)
		b.Return()
		if fault, ok := errors.AsType[*ir.Error](b.Verify()); !ok || !strings.Contains(fault.Error(), want) {
			t.Errorf("got %v, want %s", fault, want)
		}
	}
}

func TestLookup(t *testing.T) {
	m, err := ir.Parse([]byte("tir 1\nimport func f()\ndata d { }\nglobal g: i32\ntag t()"))
	if err != nil {
		t.Fatal(err)
	}
	added := m.NewData(ir.Local, "added")
	f, _ := m.LookupFunc("f")
	d, _ := m.LookupData("d")
	g, _ := m.LookupGlobal("g")
	tag, _ := m.LookupTag("t")
	if again, ok := m.LookupData("added"); !ok || again != added || f.Name()+d.Name()+g.Name()+tag.Name() != "fdgt" {
		t.Errorf("got %q, %q, %q, %q and %q", f.Name(), d.Name(), g.Name(), tag.Name(), again.Name())
	}
	for _, name := range []string{"d", "missing"} {
		if _, ok := m.LookupFunc(name); ok {
			t.Errorf("%s is a function", name)
		}
	}
}

func TestPrintingMidway(t *testing.T) {
	b := newBench()
	v := b.NewVar("v", ir.I32)
	b.Call(b.callee, b.Get(v))
	if b.Verify() == nil || !strings.Contains(b.String(), "call[callee]") {
		t.Errorf("half a function verifies, or is not shown:\n%s", b.String())
	}
	b.Return()
	if b.Verify() != nil {
		t.Error(b.Verify())
	}
}

// Every method is called with arguments drawn at random, mostly from what earlier
// calls returned. Nothing panics, and what verifies also prints, parses and compiles.
func TestRandomCalls(t *testing.T) {
	valid := 0
	for seed := range uint64(20_000) {
		r, b := rand.New(rand.NewPCG(seed, 0)), newBench()
		pool := []any{
			b.x, b.Int(ir.Ptr, 4096), b.Int(ir.Ptr, -1), b.Const(ir.Zero(ir.Ref)), b.Const(ir.Zero(ir.Exn)), b.NewBlock("a"), b.NewVar("v", ir.I32),
			b.callee, b.data, b.global, b.tag, ir.Int(ir.I64, 3), ir.Float(ir.I8, 0), ir.Address(nil, 0), ir.Address(b.data, 1), ir.Bytes("x"),
			ir.I32, ir.I32, ir.Ptr, ir.I8, ir.Exn, ir.I32x4, ir.Type(200), ir.Add, ir.Load, ir.Store, ir.AtomicAdd, ir.Splat, ir.Op(r.IntN(400)),
			ir.Export, ir.Import, ir.Linkage(9), "name", "", 0, -1, uint32(16), uint32(1 << 20), uint64(8), uint64(1 << 63), int64(-1),
		}
		draw := func(want reflect.Type) reflect.Value {
			if r.IntN(20) > 0 {
				for _, i := range r.Perm(len(pool)) {
					if v := reflect.ValueOf(pool[i]); v.Type().AssignableTo(want) {
						return v
					}
				}
			}
			return reflect.Zero(want)
		}
		for range 1 + r.IntN(4) {
			receiver := reflect.ValueOf(b.Builder)
			if r.IntN(6) == 0 {
				receiver = []reflect.Value{reflect.ValueOf(&b.Module), draw(reflect.TypeOf(b.data)), draw(reflect.TypeOf(b.callee))}[r.IntN(3)]
			}
			method := receiver.Method(r.IntN(receiver.NumMethod()))
			var args []reflect.Value
			for i := range method.Type().NumIn() {
				in := method.Type().In(i)
				if !method.Type().IsVariadic() || i < method.Type().NumIn()-1 {
					args = append(args, draw(in))
					continue
				}
				for range r.IntN(3) {
					args = append(args, draw(method.Type().In(i).Elem()))
				}
			}
			for _, result := range method.Call(args) {
				if result.Kind() == reflect.Struct {
					pool = append(pool, result.Interface())
				}
			}
		}
		if !b.Terminated() {
			b.Return()
		}
		text := b.String()
		if b.Verify() == nil && seed%4 == 0 {
			valid++
			if _, err := ir.Parse([]byte(text)); err != nil {
				t.Fatalf("seed %d: %v in\n%s", seed, err, text)
			}
			compileEverywhere(t, &b.Module)
		}
	}
	if valid < 300 {
		t.Errorf("only %d modules were valid", valid)
	}
}

// compileEverywhere accepts only the errors that blame the module.
func compileEverywhere(t *testing.T, m *ir.Module) {
	t.Helper()
	for _, options := range []compile.Options{{}, {Target: compile.Wasm64, Object: true}, {Target: compile.AMD64}} {
		options.CheckCompiler = true
		if _, err := compile.Build(t.Context(), m, options); err != nil && !errors.As(err, new(*ir.Error)) {
			t.Fatalf("%+v: %v in\n%s", options, err, m)
		}
	}
}
