package wasmgen

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// An operator is an instruction that takes and gives only numbers. The operators come
// from the instruction table, so a new instruction is tested without a change here.
type operator struct {
	*wasm.OpInfo
	signature
	shape, verb string // the parts of its name before and after the dot
}

var allOperators = sync.OnceValue(func() (all []*operator) {
	spell := func(types []wasm.ValType) (spelled []valType) {
		for _, t := range types {
			spelled = append(spelled, valType(t.String()))
		}
		return spelled
	}
	for op := range wasm.Op(wasm.NumOps) {
		info := op.Info()
		hasRefs := slices.ContainsFunc(slices.Concat(info.Params, info.Results), wasm.ValType.IsRef)
		if len(info.Params) == 0 || hasRefs {
			continue
		}
		shape, verb, _ := strings.Cut(info.Name, ".")
		types := signature{spell(info.Params), spell(info.Results)}
		all = append(all, &operator{OpInfo: info, signature: types, shape: shape, verb: verb})
	}
	return all
})

// result returns the type of op's one result. If it has none or several, op counts as a statement.
func (op *operator) result() valType {
	if len(op.results) == 1 {
		return op.results[0]
	}
	return statement
}

// weight favours scalar arithmetic, which passes on more of its operands' bits
// than the many comparisons and accesses do.
func (op *operator) weight() int {
	t := op.result()
	isScalar := t != v128 && op.params[0] == t
	isAccess := op.Width > 0
	isComparison := op.verb == "eqz" || slices.Contains(comparisons, op.verb)
	if isScalar && !isAccess && !isComparison {
		return 3
	}
	return 1
}

// makesNaN reports whether the specification leaves the bits of op's NaNs open.
func (op *operator) makesNaN() bool {
	verb, _, _ := strings.Cut(strings.TrimPrefix(op.verb, "relaxed_"), "_")
	return op.shape[0] == 'f' && slices.Contains([]string{
		"add", "sub", "mul", "div", "sqrt", "min", "max", "ceil", "floor", "trunc", "nearest", "demote", "promote", "madd", "nmadd",
	}, verb)
}

// chooseOperators lists by result the operators that the module's features allow,
// with a few favourites many times over.
func (g *generator) chooseOperators() {
	g.operators = map[valType][]*operator{}
	for _, op := range allOperators() {
		if g.allows(op) {
			g.addOperator(op, op.weight())
		}
	}
	for _, t := range []valType{i32, i64, f32, f64, v128} {
		all := g.operators[t]
		favourites := g.IntN(5)
		if len(all) == 0 {
			continue
		}
		for range favourites {
			g.addOperator(pick(g, all), len(all)/4)
		}
	}
}

func (g *generator) addOperator(op *operator, weight int) {
	t := op.result()
	g.operators[t] = append(g.operators[t], slices.Repeat([]*operator{op}, weight)...)
}

// allows reports whether the module has the features that op needs.
func (g *generator) allows(op *operator) bool {
	unused := func(t valType) bool { return !slices.Contains(g.numbers, t) }
	switch {
	case slices.ContainsFunc(op.params, unused), slices.ContainsFunc(op.results, unused):
		return false
	case op.Effects&wasm.Atomic != 0:
		return g.atomics
	case strings.HasPrefix(op.verb, "relaxed"):
		return g.config.Relaxed
	}
	return true
}

// apply returns op with operands.
func (g *generator) apply(op *operator, depth int) *node {
	if op.Width > 0 {
		return g.access(op, depth)
	}
	name := op.Name
	switch op.Immediates {
	case wasm.ImmLane:
		name += fmt.Sprint(" ", g.IntN(int(op.Lanes)))
	case wasm.ImmShuffle:
		name += g.shuffleLanes()
	}
	operands := row()
	for i, t := range op.params {
		operand := g.operand(op, i, depth)
		mayRepeatFirst := i > 0 && t == op.params[0] && op.Effects == 0
		if mayRepeatFirst && g.oneIn(10) {
			operand = operands.kids[0].clone()
		}
		operands.kids = append(operands.kids, operand)
	}
	n := piece(op.result(), "(%s %s)", name, operands)
	switch {
	case len(op.results) > 1:
		return stmt("%s %s", piece("", "(%s %s)", name, operands), g.consume(op.results))
	case op.makesNaN():
		return canonical(n, op.shape)
	}
	return n
}

// operand returns operand i of op. The operators that can trap are the divisions and
// the conversions of floats to integers.
func (g *generator) operand(op *operator, i, depth int) *node {
	t := op.params[i]
	guard := op.Effects&wasm.Traps != 0 && !g.risk()
	switch {
	case guard && i == 1:
		return g.safeDivisor(t, depth)
	case guard && !t.isInt():
		return g.convertibleFloat(op, depth)
	case i == 1 && g.oneIn(3):
		return g.constant(t)
	case g.oneIn(8):
		return g.load(t, depth-1)
	}
	x := g.expr(t, depth-1)
	isCanonicalized := len(x.kids) == 1 && x.kids[0].inexact
	if op.makesNaN() && t != v128 && isCanonicalized {
		return x.kids[0] // op's own result is made canonical, so its operand need not be
	}
	return x
}

// safeDivisor returns an integer that is neither 0 nor -1.
func (g *generator) safeDivisor(t valType, depth int) *node {
	if !g.oneIn(2) { // the low bits are 01 or 10
		return piece(t, "(%s.or (%s.shl %s (%s.const 2)) (%s.const %d))", t, t, g.expr(t, depth-1), t, t, 1+g.IntN(2))
	}
	divisor := g.constant(t)
	if divisor.text == t.zero() || divisor.text == intConst(t, -1).text {
		return intConst(t, 7)
	}
	return divisor
}

// convertibleFloat returns a float that is in the range of the conversion op. It is made
// from an integer whose top bits are clear, so that rounding cannot take it out of range.
func (g *generator) convertibleFloat(op *operator, depth int) *node {
	t := op.params[0]
	source := pick(g, []valType{i32, valType(op.shape)})
	clearBits := pickIf(strings.HasSuffix(op.verb, "_s"), 2, 1)
	x := g.expr(source, depth-1)
	return piece(t, "(%s.convert_%s_u (%s.shr_u %s (%s.const %d)))", t, source, source, x, source, clearBits)
}

// canonical replaces the NaNs that x gives with one known NaN.
func canonical(x *node, shape string) *node {
	x.inexact = true
	if t := x.typ; t != v128 {
		return piece(t, "(select (%s.const nan) (local.tee $%s %s) (%s.ne (local.get $%s) (local.get $%s)))", t, t, x, t, t, t)
	}
	lanes := int(shape[len(shape)-1] - '0') // of f32x4 or f64x2
	nans := strings.Repeat(" nan", lanes)
	return piece(v128, "(v128.bitselect (v128.const %s%s) (local.tee $v128 %s) (%s.ne (local.get $v128) (local.get $v128)))",
		shape, nans, x, shape)
}
