package wasmgen

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// An operator is an instruction of the table that takes and gives only numbers.
type operator struct {
	*wasm.OpInfo
	signature
	shape, verb string // the parts of its name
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
		if len(info.Params) > 0 && !slices.ContainsFunc(slices.Concat(info.Params, info.Results), wasm.ValType.IsRef) {
			shape, verb, _ := strings.Cut(info.Name, ".")
			all = append(all, &operator{info, signature{spell(info.Params), spell(info.Results)}, shape, verb})
		}
	}
	return all
})

// result is statement for an operator that does not give exactly one value.
func (op *operator) result() valType {
	if len(op.results) == 1 {
		return op.results[0]
	}
	return statement
}

// weight favours scalar arithmetic, which passes on more of its operands' bits
// than the many comparisons and accesses do.
func (op *operator) weight() int {
	if t := op.result(); t != v128 && op.Width == 0 && op.params[0] == t && op.verb != "eqz" && !slices.Contains(comparisons, op.verb) {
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
		foreign := func(t valType) bool { return !slices.Contains(g.numbers, t) }
		if slices.ContainsFunc(op.params, foreign) || slices.ContainsFunc(op.results, foreign) ||
			op.Effects&wasm.Atomic != 0 && !g.atomics || strings.HasPrefix(op.verb, "relaxed") && !g.config.Relaxed {
			continue
		}
		g.operators[op.result()] = append(g.operators[op.result()], slices.Repeat([]*operator{op}, op.weight())...)
	}
	for _, t := range []valType{i32, i64, f32, f64, v128} {
		all := g.operators[t]
		for i := g.IntN(5); i > 0 && len(all) > 0; i-- {
			g.operators[t] = append(g.operators[t], slices.Repeat([]*operator{pick(g, all)}, len(all)/4)...)
		}
	}
}

// apply returns op with operands.
func (g *generator) apply(op *operator, depth int) *node {
	if op.Width > 0 {
		return g.access(op, depth)
	}
	name, operands := op.Name, row()
	switch op.Immediates {
	case wasm.ImmLane:
		name += fmt.Sprint(" ", g.IntN(int(op.Lanes)))
	case wasm.ImmShuffle:
		name += g.shuffleLanes()
	}
	for i, t := range op.params {
		operand := g.operand(op, i, depth)
		if i > 0 && t == op.params[0] && op.Effects == 0 && g.oneIn(10) {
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

func (g *generator) operand(op *operator, i, depth int) *node {
	t, guard := op.params[i], op.Effects&wasm.Traps != 0 && !g.risk()
	switch {
	case guard && i == 1 && g.oneIn(2):
		if divisor := g.constant(t); divisor.text != t.zero() && divisor.text != intConst(t, -1).text {
			return divisor
		}
		return intConst(t, 7)
	case guard && i == 1:
		return piece(t, "(%s.or (%s.shl %s (%s.const 2)) (%s.const %d))", t, t, g.expr(t, depth-1), t, t, 1+g.IntN(2))
	case guard && !t.isInt():
		source := pick(g, []valType{i32, valType(op.shape)})
		spare := pickIf(strings.HasSuffix(op.verb, "_s"), 2, 1)
		return piece(t, "(%s.convert_%s_u (%s.shr_u %s (%s.const %d)))", t, source, source, g.expr(source, depth-1), source, spare)
	case i == 1 && g.oneIn(3):
		return g.constant(t)
	case g.oneIn(8):
		return g.load(t, depth-1)
	}
	x := g.expr(t, depth-1)
	if op.makesNaN() && t != v128 && len(x.kids) == 1 && x.kids[0].inexact {
		return x.kids[0] // one NaN is as good as another here
	}
	return x
}

// canonical replaces the NaNs that x gives with one known NaN.
func canonical(x *node, shape string) *node {
	x.inexact = true
	if t := x.typ; t != v128 {
		return piece(t, "(select (%s.const nan) (local.tee $%s %s) (%s.ne (local.get $%s) (local.get $%s)))", t, t, x, t, t, t)
	}
	nans := strings.Repeat(" nan", int(shape[len(shape)-1]-'0'))
	return piece(v128, "(v128.bitselect (v128.const %s%s) (local.tee $v128 %s) (%s.ne (local.get $v128) (local.get $v128)))", shape, nans, x, shape)
}
