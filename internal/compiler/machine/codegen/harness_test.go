package codegen_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/testing/mode"
)

// The tests of selection build expressions, run them on the host's own back end, and
// compare the results with those of package numeric.

type vector = [2]uint64

// An expr is an expression in the text format, and what it computes from the
// function's parameters.
type expr struct {
	text  string
	typ   ssa.Type
	shape ssa.Type // in which a NaN's payload is free; Void if every bit counts
	eval  func(params []vector) (vector, trap.Code)
}

// A function is under construction. Some of its inputs may be in memory, and then
// the parameter only says what the test puts there.
type function struct {
	*rand.Rand
	params []input
	body   expr
}

type input struct {
	typ, shape ssa.Type
	inMemory   int // the bytes that it takes at the end of memory
}

const memorySize = 1 << 16

func (f *function) input(in input, text string) expr {
	i := len(f.params)
	f.params = append(f.params, in)
	return expr{text: text, typ: in.typ, eval: func(params []vector) (vector, trap.Code) { return params[i], trap.None }}
}

// param adds a parameter whose values are interesting in the given shape.
func (f *function) param(t, shape ssa.Type) expr {
	return f.input(input{typ: t, shape: shape}, fmt.Sprintf("(local.get %d)", len(f.params)))
}

// load adds an input that an instruction with no extension of the sign reads from
// the last bytes of memory. A function has one at most.
func (f *function) load(name string, shape ssa.Type) expr {
	info := lookup(name).Info()
	return f.input(input{ssa.TypeOf(info.Results[0], nil), shape, int(info.Width)}, fmt.Sprintf("(%s (local.get $end))", name))
}

func constant(t ssa.Type, bits vector) expr {
	text := fmt.Sprintf("(%s.const %d)", t, bits[0])
	switch t {
	case ssa.F32:
		text = fmt.Sprintf("(f32.reinterpret_i32 (i32.const %d))", bits[0])
	case ssa.F64:
		text = fmt.Sprintf("(f64.reinterpret_i64 (i64.const %d))", bits[0])
	case ssa.V128:
		text = fmt.Sprintf("(v128.const i64x2 %d %d)", bits[0], bits[1])
	}
	return expr{text: text, typ: t, eval: func([]vector) (vector, trap.Code) { return bits, trap.None }}
}

var opsByName = sync.OnceValue(func() map[string]wasm.Op {
	ops := map[string]wasm.Op{}
	for op := range wasm.Op(wasm.NumOps) {
		ops[op.Info().Name] = op
	}
	return ops
})

func lookup(name string) wasm.Op { return opsByName()[name] }

func apply(name string, args ...expr) expr { return applyAt(name, 0, args...) }

// applyAt is apply for an instruction that may name a lane.
func applyAt(name string, lane int, args ...expr) expr {
	op := lookup(name)
	form, info := ssa.WasmOps().FromWasm[op], op.Info()
	e := expr{text: "(" + name, typ: ssa.TypeOf(info.Results[0], nil)}
	if info.Lanes > 0 {
		e.text += fmt.Sprint(" ", lane)
	}
	if form.Op == ssa.Shuffle {
		picks, _ := args[2].eval(nil)
		for _, pick := range bytesOf(picks) {
			e.text += fmt.Sprint(" ", pick)
		}
	}
	for _, arg := range args[:len(info.Params)] {
		e.text += " " + arg.text
	}
	e.text += ")"
	if form.Op == ssa.Add || form.Op == ssa.Mul || form.Op == ssa.Min || form.Op == ssa.Max || hasOwnNaNs(form.Op) {
		e.shape = form.Shape // the operands may change places
	}
	e.eval = func(params []vector) (vector, trap.Code) {
		var values [3]vector
		for i, arg := range args {
			var code trap.Code
			values[i], code = arg.eval(params)
			if code != trap.None {
				return vector{}, code
			}
		}
		return evalHere(form.Op, form.Shape, uint64(lane), values[0], values[1], values[2])
	}
	return e
}

// choose is a select, or if branch is set an if. Nothing in it may trap.
func choose(condition, a, b expr, branch bool) expr {
	text := fmt.Sprintf("(select %s %s %s)", a.text, b.text, condition.text)
	if branch {
		text = fmt.Sprintf("(if (result %s) %s (then %s) (else %s))", a.typ, condition.text, a.text, b.text)
	}
	return expr{text: text, typ: a.typ, eval: func(params []vector) (vector, trap.Code) {
		if holds, _ := condition.eval(params); holds[0] != 0 {
			return a.eval(params)
		}
		return b.eval(params)
	}}
}

func bytesOf(v vector) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, v[0]), v[1])
}

func vectorOf(bytes []byte) vector {
	var all [16]byte
	copy(all[:], bytes)
	return vector{binary.LittleEndian.Uint64(all[:]), binary.LittleEndian.Uint64(all[8:])}
}

func laneOf(shape ssa.Type) ssa.Type {
	switch {
	case shape == ssa.V128:
		return ssa.I64
	case shape.IsVector():
		return shape.Lane()
	}
	return shape
}

var edgeFloats = []float64{
	0, 0.5, 1, 1.5, 2.5, 1 << 23, 1 << 31, 1<<31 + 1, 1 << 32, 1 << 52, 1 << 63, 1 << 64, math.Inf(1),
}

// edge returns a value of type t, mostly one at or next to which behaviour changes.
func edge(r *rand.Rand, t ssa.Type) uint64 {
	sign, near := r.Uint64N(2)<<(t.Bits()-1), [...]uint64{0, 0, 1, math.MaxUint64}[r.IntN(4)]
	value := edgeFloats[r.IntN(len(edgeFloats))]
	switch {
	case r.IntN(6) == 0:
		return r.Uint64() & t.Mask()
	case r.IntN(6) == 0:
		return sign
	case t == ssa.F32:
		return (uint64(math.Float32bits(float32(value))) + near ^ sign) & t.Mask()
	case t == ssa.F64:
		return math.Float64bits(value) + near ^ sign
	case t.Bits() >= 32 && r.IntN(4) == 0: // halfway between two floats
		top := t.Mask()>>r.Uint64N(2)>>1 + 1
		return top + top>>[...]int{24, 53}[r.IntN(2)] + near
	case r.IntN(2) == 0:
		return (sign + near) & t.Mask()
	}
	return (sign + 1<<r.Uint64N(t.Bits()) + near) & t.Mask()
}

// edgeValue returns a value of a shape or type. The lanes of some are equal.
func edgeValue(r *rand.Rand, shape ssa.Type) (v vector) {
	t, equal := laneOf(shape), r.IntN(3) == 0
	bits := edge(r, t)
	for at := uint64(0); at < shape.Bits(); at += t.Bits() {
		v[at/64] |= bits << (at % 64)
		if !equal {
			bits = edge(r, t)
		}
	}
	return v
}

// withPlainNaNs clears the sign and the payload of each quiet NaN.
func withPlainNaNs(shape ssa.Type, v vector) vector {
	t := laneOf(shape)
	for at := uint64(0); t.IsFloat() && at < shape.Bits(); at += t.Bits() {
		canonical := uint64(0x7ff8) << 48
		if t == ssa.F32 {
			canonical = 0x7fc00000
		}
		if bits := v[at/64] >> (at % 64) & t.Mask(); bits&canonical == canonical {
			v[at/64] ^= (bits ^ canonical) << (at % 64)
		}
	}
	return v
}

// A suite is the functions of one module.
type suite struct {
	random    *rand.Rand
	functions []*function
}

func newSuite() *suite { return &suite{random: rand.New(rand.NewPCG(1, 2))} }

func (s *suite) add(build func(f *function) expr) {
	f := &function{Rand: s.random}
	f.body = build(f)
	s.functions = append(s.functions, f)
}

// instantiate adds a memory, exported as "memory", to the given fields.
func instantiate(t *testing.T, fields string) (*tamarack.Instance, *tamarack.Memory) {
	t.Helper()
	mode.Need(t, mode.Checked)
	engine, err := tamarack.NewEngine(tamarack.Config{Backend: tamarack.Native, CheckCompiler: true})
	must(t, err)
	module, err := engine.Compile(t.Context(), []byte(`(module (memory (export "memory") 1)`+fields+")"))
	must(t, err)
	instance, err := module.Instantiate(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, instance.Close()) })
	memory, err := instance.Memory("memory")
	must(t, err)
	return instance, memory
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// call returns the bits of f's result, or why it trapped.
func call(t *testing.T, f *tamarack.Func, slots []uint64) (vector, trap.Code) {
	t.Helper()
	slots = append(slots, 0, 0)
	err := f.CallRaw(t.Context(), slots)
	if trapped, ok := errors.AsType[*tamarack.Trap](err); ok {
		return vector{}, trapped.Code
	}
	must(t, err)
	return vector(slots), trap.None
}

// run calls each function with the given number of inputs.
func (s *suite) run(t *testing.T, trials int) {
	var text strings.Builder
	for i, f := range s.functions {
		fmt.Fprintf(&text, "(func (export \"%d\")", i)
		for _, p := range f.params {
			fmt.Fprintf(&text, " (param %s)", p.typ)
		}
		// An i32 is returned extended, which shows any bits left above it.
		result, body := f.body.typ, f.body.text
		if result == ssa.I32 {
			result, body = ssa.I64, "(i64.extend_i32_u "+body+")"
		}
		fmt.Fprintf(&text, " (param $end i32) (result %s) %s)\n", result, body)
	}
	instance, memory := instantiate(t, text.String())
	for i, f := range s.functions {
		native, err := instance.Func(fmt.Sprint(i))
		must(t, err)
		for trial := 0; trial < trials && f.check(t, native, memory, trial == 0); trial++ {
		}
	}
}

// check tries one input. If beyond is set, what is in memory ends a byte too late.
func (f *function) check(t *testing.T, native *tamarack.Func, memory *tamarack.Memory, beyond bool) bool {
	var params []vector
	var slots []uint64
	end := memorySize
	for i, p := range f.params {
		value := edgeValue(f.Rand, p.shape)
		if i > 0 && p == f.params[i-1] && f.IntN(8) == 0 {
			value = params[i-1]
		}
		if p.inMemory > 0 {
			bytes := bytesOf(value)[:p.inMemory]
			value, end = vectorOf(bytes), memorySize-len(bytes)
			_, err := memory.WriteAt(bytes, int64(end))
			must(t, err)
		}
		params, slots = append(params, value), append(slots, value[:(p.typ.Size()+7)/8]...)
	}
	want, wantCode := f.body.eval(params)
	if beyond && end < memorySize {
		end, want, wantCode = end+1, vector{}, trap.MemoryOutOfBounds
	}
	got, code := call(t, native, append(slots, uint64(end)))
	if f.body.typ != ssa.V128 {
		got[1] = 0
	}
	if code != wantCode || withPlainNaNs(f.body.shape, got) != withPlainNaNs(f.body.shape, want) {
		t.Errorf("%s\nof %#x is %#x (trap %d), want %#x (trap %d)", f.body.text, params, got, code, want, wantCode)
		return false
	}
	return true
}
