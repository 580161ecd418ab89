package codegen_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/ssa"
)

var trees = flag.Int("trees", 4000, "how many random expressions to try")

func (f *function) pick(words string) string {
	all := strings.Fields(words)
	return all[f.IntN(len(all))]
}

// literal returns a constant of a kind that instructions hold.
func (f *function) literal(t ssa.Type) expr {
	run := (uint64(1)<<(1+f.Uint64N(t.Bits())) - 1) << (f.Uint64N(2) * f.Uint64N(t.Bits()))
	small := f.Uint64N(1 << [...]int{1, 2, 6, 12, 13, 24}[f.IntN(6)])
	bits := [...]uint64{run, ^run, small, -small, 1<<(8<<f.IntN(3)) - 1, 1<<f.Uint64N(t.Bits()) + f.Uint64N(2)}[f.IntN(6)]
	return constant(t, vector{bits & t.Mask()})
}

// tree returns an integer expression that is rich in what selection fuses.
func (f *function) tree(t ssa.Type, depth int) expr {
	if depth == 0 || f.IntN(8) == 0 {
		return f.param(t, t)
	}
	op := func(names string, args ...expr) expr { return apply(t.String()+"."+f.pick(names), args...) }
	sub, count := func() expr { return f.tree(t, depth-1) }, f.Uint64N(t.Bits())
	number := func(bits uint64) expr { return constant(t, vector{bits & t.Mask()}) }
	switch f.IntN(13) {
	case 0, 1:
		return op("add sub mul and or xor", sub(), sub())
	case 2:
		return op("add sub mul and or xor", sub(), f.literal(t))
	case 3:
		return op("and", sub(), f.literal(t))
	case 4, 5:
		return op("shl shl shr_s shr_u rotl rotr", sub(), number(count>>(3*f.IntN(2))))
	case 6:
		return op("extend8_s extend16_s", sub())
	case 7, 8:
		if t == ssa.I32 {
			return op("wrap_i64", f.tree(ssa.I64, depth-1))
		}
		return op("extend_i32_s extend_i32_u", f.tree(ssa.I32, depth-1))
	case 9:
		x := sub()
		return [...]expr{op("sub", number(0), x), op("xor", x, number(t.Mask())), op("add", x, number(1))}[f.IntN(3)]
	case 10:
		if f.IntN(2) == 0 {
			return op("or", op("shl", sub(), number(count)), op("shr_u", sub(), number(-count)))
		}
		mask := uint64(1)<<(1+f.Uint64N(t.Bits()-count)) - 1
		return op("or", op("and", sub(), number(^(mask<<count))), op("shl shl shr_u", op("and", sub(), number(mask)), number(count)))
	}
	arm := func() expr { return [...]func() expr{sub, func() expr { return f.literal(t) }}[f.IntN(2)]() }
	return choose(f.truth(depth-1), arm(), arm(), f.IntN(3) == 0)
}

// truth returns a condition.
func (f *function) truth(depth int) expr {
	t := [...]ssa.Type{ssa.I32, ssa.I64}[f.IntN(2)]
	comparison := t.String() + "." + f.pick("eq ne lt_s lt_u le_s le_u gt_s gt_u ge_s ge_u")
	switch kind := f.IntN(7); {
	case kind < 2 && depth > 0:
		return apply("i32."+f.pick("and or"), f.truth(depth-1), f.truth(0))
	case kind == 2:
		return apply(t.String()+"."+f.pick("eq ne lt_s gt_s"), f.tree(t, depth), constant(t, vector{-f.Uint64N(2) & t.Mask()}))
	case kind == 3:
		return apply("f64."+f.pick("eq ne lt le gt ge"), f.param(ssa.F64, ssa.F64), f.param(ssa.F64, ssa.F64))
	case kind == 4:
		return apply(comparison, f.tree(t, depth), f.tree(t, depth))
	}
	return apply(comparison, f.tree(t, depth), f.literal(t))
}

func TestIntegerTrees(t *testing.T) {
	s := newSuite()
	for i := range *trees {
		s.add(func(f *function) expr {
			if i%5 == 0 {
				return f.truth(2)
			}
			return f.tree([...]ssa.Type{ssa.I32, ssa.I64}[i%2], 2+i%3)
		})
	}
	s.run(t, 12)
}

// TestAccumulation adds and subtracts each result that an instruction may accumulate.
func TestAccumulation(t *testing.T) {
	s := newSuite()
	for info, form := range regular() {
		if !form.Shape.IsVector() || form.Shape.Lane() == ssa.Void || form.Shape.Lane().IsFloat() || info.Lanes > 0 ||
			ssa.TypeOf(info.Results[0], nil) != ssa.V128 {
			continue
		}
		for i := range 4 {
			s.add(func(f *function) expr {
				given := map[int]expr{}
				if form.Op.Has(ssa.Shifts) {
					given[1] = constant(ssa.I32, vector{f.Uint64N(65)})
				}
				outer := lookup(fmt.Sprint(form.Shape, [...]string{".add", ".sub"}[i/2])).Info()
				return f.with(outer, 0, map[int]expr{i % 2: f.with(info, 0, given)})
			})
		}
	}
	s.run(t, 20)
}
