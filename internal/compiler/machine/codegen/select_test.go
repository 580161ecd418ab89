package codegen_test

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/numeric"
)

// regular yields the instructions that package numeric defines, but for shuffle.
func regular() iter.Seq2[*wasm.OpInfo, ssa.Form] {
	return func(yield func(*wasm.OpInfo, ssa.Form) bool) {
		for op, form := range &ssa.WasmOps().FromWasm {
			if numeric.Has(form.Op, form.Shape) && form.Op != ssa.Shuffle && !yield(wasm.Op(op).Info(), form) {
				return
			}
		}
	}
}

// operandOf returns the type of an instruction's operand, and the shape in which it is read.
func operandOf(info *wasm.OpInfo, i int) (t, shape ssa.Type) {
	t = ssa.TypeOf(info.Params[i], nil)
	shape = t
	for word := range strings.FieldsFuncSeq(info.Name, func(r rune) bool { return r == '.' || r == '_' }) {
		if named, _ := ssa.TypeNamed(word); named.IsVector() && t == ssa.V128 {
			shape = named
		}
	}
	return t, shape
}

// loads lists by type the loads that extend with zeros, if at all.
var loads = map[ssa.Type][]string{
	ssa.I32:  {"i32.load", "i32.load8_u", "i32.load16_u"},
	ssa.I64:  {"i64.load", "i64.load8_u", "i64.load32_u"},
	ssa.F32:  {"f32.load"},
	ssa.F64:  {"f64.load"},
	ssa.V128: {"v128.load", "v128.load32_zero", "v128.load64_zero"},
}

// with applies an instruction to parameters, but for the operands that are given.
func (f *function) with(info *wasm.OpInfo, lane int, given map[int]expr) expr {
	args := make([]expr, len(info.Params))
	for i := range args {
		var ok bool
		args[i], ok = given[i]
		if !ok {
			args[i] = f.param(operandOf(info, i))
		}
	}
	return applyAt(info.Name, lane, args...)
}

func TestRegularInstructions(t *testing.T) {
	const constants = 24
	s := newSuite()
	for info := range regular() {
		for lane := range max(int(info.Lanes), 1) {
			s.add(func(f *function) expr { return f.with(info, lane, nil) })
			for i := range info.Params {
				typ, shape := operandOf(info, i)
				for _, load := range loads[typ] {
					s.add(func(f *function) expr { return f.with(info, lane, map[int]expr{i: f.load(load, shape)}) })
				}
				for range constants / max(int(info.Lanes), 1) {
					if len(info.Params) > 1 {
						s.add(func(f *function) expr {
							return f.with(info, lane, map[int]expr{i: constant(typ, edgeValue(f.Rand, shape))})
						})
					}
				}
				for j := range i {
					if info.Params[j] == info.Params[i] {
						s.add(func(f *function) expr {
							x := f.param(typ, shape)
							return f.with(info, lane, map[int]expr{i: x, j: x})
						})
					}
				}
			}
		}
	}
	s.run(t, 40)
}

// TestConversions gives more inputs to the instructions with the most edges.
func TestConversions(t *testing.T) {
	s := newSuite()
	for info := range regular() {
		if len(info.Params) == 1 {
			s.add(func(f *function) expr { return f.with(info, 0, nil) })
		}
	}
	s.run(t, 1000)
}

func TestConstantShiftCounts(t *testing.T) {
	s := newSuite()
	for info, form := range regular() {
		if !form.Op.Has(ssa.Shifts) {
			continue
		}
		for count := range laneOf(form.Shape).Bits() + 2 {
			typ, _ := operandOf(info, 1)
			s.add(func(f *function) expr { return f.with(info, 0, map[int]expr{1: constant(typ, vector{count})}) })
		}
	}
	s.run(t, 10)
}

// fuses reports whether an instruction may take in one that computes its operand.
func fuses(user, operand ssa.Form) bool {
	isLane := operand.Op.Has(ssa.ExtractsLane)
	switch user.Op {
	case ssa.Not, ssa.And, ssa.Bitselect, ssa.RelaxedLaneselect, ssa.AnyTrue, ssa.AllTrue:
		return user.Shape.IsVector() && (operand.Op.IsComparison() || operand.Shape == ssa.V128)
	case ssa.Splat, ssa.ReplaceLane:
		return isLane || operand.Op == ssa.WrapI64 || operand.Op == ssa.ExtendI32U
	case ssa.ExtendLowS, ssa.ExtendLowU, ssa.ExtmulLowS, ssa.ExtmulLowU, ssa.ExtendHighS, ssa.ExtendHighU:
		return operand.Op == ssa.ExtendLowS || operand.Op == ssa.ExtendLowU
	case ssa.ConvertI32S, ssa.ConvertI32U, ssa.ConvertI64U, ssa.Reinterpret, ssa.Shl:
		return operand.Op == ssa.WrapI64 || operand.Op == ssa.ExtendI32U
	}
	return false
}

func TestFusedPairs(t *testing.T) {
	s := newSuite()
	for user, userForm := range regular() {
		for operand, form := range regular() {
			for i, param := range user.Params {
				if param != operand.Results[0] || !fuses(userForm, form) {
					continue
				}
				for _, load := range append([]string{""}, loads[ssa.TypeOf(operand.Params[0], nil)]...) {
					s.add(func(f *function) expr {
						given := map[int]expr{}
						if load != "" {
							at := f.IntN(len(operand.Params))
							_, shape := operandOf(operand, at)
							given[at] = f.load(load, shape)
						}
						inner := f.with(operand, f.IntN(max(int(operand.Lanes), 1)), given)
						return f.with(user, f.IntN(max(int(user.Lanes), 1)), map[int]expr{i: inner})
					})
				}
			}
		}
	}
	s.run(t, 20)
}

func TestProductsOfExtensions(t *testing.T) {
	s := newSuite()
	for to, from := range [...]ssa.Type{ssa.I32x4: ssa.I16x8, ssa.I64x2: ssa.I32x4} {
		for signs := 0; from != ssa.Void && signs < 4; signs++ {
			s.add(func(f *function) expr {
				name := func(sign int) string { return fmt.Sprintf("%s.extend_low_%s_%c", ssa.Type(to), from, "su"[sign]) }
				return apply(ssa.Type(to).String()+".mul",
					apply(name(signs%2), f.param(ssa.V128, from)), apply(name(signs/2), f.load("v128.load64_zero", from)))
			})
		}
	}
	s.run(t, 100)
}

// TestConditions uses each instruction that gives a truth value in each kind of choice.
func TestConditions(t *testing.T) {
	s := newSuite()
	for info, form := range regular() {
		if info.Results[0] != wasm.I32 || !form.Op.IsComparison() && form.Op != ssa.AnyTrue && form.Op != ssa.AllTrue {
			continue
		}
		for _, typ := range []ssa.Type{ssa.I32, ssa.F32, ssa.F64, ssa.V128} {
			for _, branch := range []bool{false, true} {
				s.add(func(f *function) expr {
					return choose(f.with(info, 0, nil), f.param(typ, typ), f.param(typ, typ), branch)
				})
			}
		}
		for order := 0; form.Op.IsComparison() && order < 16; order++ { // between what is compared
			s.add(func(f *function) expr {
				typ := form.Shape
				values := [...]expr{f.param(typ, typ), f.param(typ, typ), f.param(typ, typ), constant(typ, edgeValue(f.Rand, typ))}
				x := values[order%2*3]
				arms := [...]expr{x, values[1], values[2]}
				return choose(apply(info.Name, x, values[1]), arms[order/2%3], arms[order/6], false)
			})
		}
	}
	s.run(t, 100)
}

// TestSharedComparisons uses a comparison with a load both as a condition and as a number.
func TestSharedComparisons(t *testing.T) {
	s := newSuite()
	for info, form := range regular() {
		if !form.Op.IsComparison() || form.Shape.IsVector() {
			continue
		}
		for _, typ := range []ssa.Type{ssa.I32, ssa.F32} {
			for i := range 2 {
				s.add(func(f *function) expr {
					holds := f.with(info, 0, map[int]expr{i: f.load(loads[form.Shape][0], form.Shape)})
					again := holds
					holds.text, again.text = "(local.tee $end "+holds.text+")", "(local.get $end)"
					chosen := choose(again, f.param(typ, typ), f.param(typ, typ), false)
					if typ == ssa.F32 {
						chosen = apply("i32.reinterpret_f32", chosen)
					}
					return apply("i32.xor", holds, chosen)
				})
			}
		}
	}
	s.run(t, 20)
}

// TestMasks combines masks whose lanes differ in width.
func TestMasks(t *testing.T) {
	s, shapes := newSuite(), []ssa.Type{ssa.I8x16, ssa.I16x8, ssa.I32x4, ssa.I64x2}
	for _, a := range shapes {
		for _, b := range shapes {
			for _, user := range []string{"v128.bitselect", "i8x16.all_true", "i32x4.all_true", "v128.any_true"} {
				s.add(func(f *function) expr {
					info := lookup(user).Info()
					mask := apply("v128.xor", f.with(lookup(a.String()+".gt_s").Info(), 0, nil), f.with(lookup(b.String()+".le_s").Info(), 0, nil))
					return f.with(info, 0, map[int]expr{len(info.Params) - 1: mask})
				})
			}
		}
		for range 20 {
			s.add(func(f *function) expr {
				control, _ := numeric.Eval(ssa.LtS, a, 0, vector{f.Uint64(), f.Uint64()}, vector{}, vector{})
				return f.with(lookup("v128.bitselect").Info(), 0, map[int]expr{2: constant(ssa.V128, control)})
			})
		}
	}
	s.run(t, 40)
}

// shuffles returns the lanes of shuffles that an instruction matches, or nearly.
func shuffles(s *suite) (all [][]byte) {
	add := func(size int, lane func(i int) int) {
		var picks []byte
		for i := range 16 / size {
			first := lane(i) * size
			for j := range size {
				picks = append(picks, byte((first+j)%32))
			}
		}
		all = append(all, picks)
	}
	for size := 1; size <= 8; size *= 2 {
		n := 16 / size
		for start := range 2 * n {
			add(size, func(int) int { return start })
			add(size, func(i int) int { return start + i })
			add(size, func(i int) int { return (start + i) % n })
			add(size, func(i int) int { return start + i/2 })
			add(size, func(i int) int { return start + i/2 + i%2*n })
			add(size, func(i int) int { return start + 2*i })
			add(size, func(i int) int { return start + i&^1 + i%2*n })
			add(size, func(i int) int { return i ^ start })
		}
		for half := range 40 {
			add(size, func(i int) int { return i + n*s.random.IntN(2) })
			add(size, func(int) int { return s.random.IntN(2 * n) })
			add(size, func(i int) int { return [...]int{i, i, s.random.IntN(2 * n)}[s.random.IntN(3)] })
			add(size, func(i int) int { return [...]int{i, i&(n/2) + s.random.IntN(n/2)}[(i/(n/2)+half)%2] })
		}
	}
	for _, picks := range all {
		near := slices.Clone(picks)
		near[s.random.IntN(16)] = byte(s.random.IntN(32))
		all = append(all, near)
	}
	return all
}

func TestShuffles(t *testing.T) {
	s, zero := newSuite(), constant(ssa.V128, vector{})
	for _, picks := range shuffles(s) {
		lanes := constant(ssa.V128, vectorOf(picks))
		for kind := range 7 {
			s.add(func(f *function) expr {
				x, y := f.param(ssa.V128, ssa.V128), f.param(ssa.V128, ssa.V128)
				// The bytes of a value differ, so that no wrong pick goes unseen.
				x = apply("v128.xor", x, constant(ssa.V128, vectorOf([]byte("abcdefghijklmnop"))))
				switch kind {
				case 1:
					y = x
				case 2:
					y = zero
				case 3:
					x, y = zero, x
				case 4:
					x, y = f.load(loads[ssa.V128][f.IntN(3)], ssa.V128), x
				case 5:
					return apply("i8x16.swizzle", x, lanes)
				case 6:
					extend := []string{"i16x8.extend_low_i8x16_u", "i32x4.extend_low_i16x8_s"}[f.IntN(2)]
					return apply(extend, apply("i8x16.shuffle", x, f.load("v128.load", ssa.V128), lanes))
				}
				return apply("i8x16.shuffle", x, y, lanes)
			})
		}
	}
	s.run(t, 3)
}

// TestStores stores to the last bytes of memory, and then one byte further on,
// which must change nothing.
func TestStores(t *testing.T) {
	type store struct {
		text  string
		width int
		value expr
	}
	var stores []store
	value := vectorOf([]byte("\x81\x92\xa3\xb4\xc5\xd6\xe7\xf8\x09\x1a\x2b\x3c\x4d\x5e\x6f\x70"))
	x := new(function).param(ssa.V128, ssa.V128)
	for op := range wasm.Op(wasm.NumOps) {
		info := op.Info()
		if info.Width == 0 || info.Effects&(wasm.Stores|wasm.Atomic) != wasm.Stores {
			continue
		}
		add := func(immediate string, operand, value expr) {
			stores = append(stores, store{fmt.Sprintf("(%s %s (local.get 1) %s)", info.Name, immediate, operand.text), int(info.Width), value})
		}
		for lane := range int(info.Lanes) {
			add(fmt.Sprint(lane), x, constant(ssa.V128, vectorOf(bytesOf(value)[lane*int(info.Width):])))
		}
		if info.Lanes > 0 {
			continue
		}
		typ := ssa.TypeOf(info.Params[1], nil)
		operands := []expr{constant(typ, vectorOf(bytesOf(value)[:typ.Size()])), constant(typ, vector{1})}
		for source, form := range regular() {
			for lane := 0; source.Results[0] == info.Params[1] && form.Op != ssa.ReplaceLane && lane < int(source.Lanes); lane++ {
				operands = append(operands, applyAt(source.Name, lane, x))
			}
		}
		if typ == ssa.V128 {
			operands = append(operands, x)
		} else {
			lane := applyAt(fmt.Sprintf("%sx%d.extract_lane", typ, 16/typ.Size()), 1, x)
			operands = append(operands, apply(typ.String()+".add", lane, lane))
		}
		for _, operand := range operands {
			add("", operand, operand)
		}
	}
	var text strings.Builder
	for i, s := range stores {
		fmt.Fprintf(&text, "(func (export \"%d\") (param v128 i32) %s)\n", i, s.text)
	}
	instance, memory := instantiate(t, text.String())
	for i, s := range stores {
		native, err := instance.Func(fmt.Sprint(i))
		must(t, err)
		for beyond, wantCode := range []trap.Code{trap.None, trap.MemoryOutOfBounds} {
			got, want := make([]byte, 32), bytes.Repeat([]byte{0xee}, 32)
			_, err = memory.WriteAt(want, memorySize-32)
			must(t, err)
			stored, _ := s.value.eval([]vector{value})
			if beyond == 0 {
				copy(want[32-s.width:], bytesOf(stored))
			}
			_, code := call(t, native, []uint64{value[0], value[1], uint64(memorySize - s.width + beyond)})
			_, err = memory.ReadAt(got, memorySize-32)
			must(t, err)
			if code != wantCode || !bytes.Equal(got, want) {
				t.Errorf("%s leaves %x (trap %d), want %x (trap %d)", s.text, got, code, want, wantCode)
			}
		}
	}
}
