package ssa

import (
	"strings"
	"sync"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// A Form is an operation on a shape.
type Form struct {
	Op    Op
	Shape Type
}

// Correspondence pairs the operations that do exactly what one wasm instruction
// does with those instructions. It is derived from the names in the two tables.
type Correspondence struct {
	// FromWasm has Op Invalid for instructions that have no such operation,
	// and for control instructions and memory accesses.
	FromWasm [wasm.NumOps]Form
	// toWasm has 0, which is unreachable, for forms that have no instruction.
	toWasm [NumOps][NumTypes]wasm.Op
}

// WasmOps returns the correspondence.
var WasmOps = sync.OnceValue(func() *Correspondence {
	byName := make(map[string]Op, NumOps)
	for op := range NumOps {
		if isNamedAsInWasm(op) {
			byName[op.String()] = op
		}
	}
	c := new(Correspondence)
	for w := range wasm.Op(wasm.NumOps) {
		name := w.Info().Name
		form := Form{Op: byName[name]}
		if form.Op == Invalid {
			prefix, rest, _ := strings.Cut(name, ".")
			if shape, ok := TypeNamed(prefix); ok && shape != Ref {
				form = Form{byName[withoutOperandShape(rest)], shape}
			}
		}
		if form.Op != Invalid {
			c.FromWasm[w] = form
			if c.toWasm[form.Op][form.Shape] == 0 {
				c.toWasm[form.Op][form.Shape] = w
			}
		}
	}
	return c
})

func isNamedAsInWasm(op Op) bool {
	switch op.Class() {
	case ClassGlobal, ClassMemory, ClassTable, ClassReference, ClassStruct, ClassArray:
		return true
	}
	return op.Computes() || op == AtomicFence
}

// ToWasm returns the instruction that does what form does, if there is one.
func (c *Correspondence) ToWasm(form Form) (wasm.Op, bool) {
	w := c.toWasm[form.Op][form.Shape]
	return w, w != 0
}

// withoutOperandShape turns "extmul_low_i8x16_s" into "extmul_low_s".
func withoutOperandShape(name string) string {
	if strings.HasPrefix(name, "reinterpret") {
		return "reinterpret"
	}
	for word := range strings.SplitSeq(name, "_") {
		if t, _ := TypeNamed(word); t.IsVector() || word == "i7x16" {
			name = strings.Replace(name, "_"+word, "", 1)
		}
	}
	return name
}

// TypeNamed returns the type or shape with the given name.
func TypeNamed(name string) (Type, bool) {
	for t := I32; t < NumTypes; t++ {
		if types[t].name == name && !t.IsWide() {
			return t, true
		}
	}
	return Void, false
}

var comparisons = [...]struct{ negated, swapped Op }{
	Eq: {Ne, Eq}, Ne: {Eq, Ne},
	LtS: {GeS, GtS}, LtU: {GeU, GtU}, GtS: {LeS, LtS}, GtU: {LeU, LtU},
	LeS: {GtS, GeS}, LeU: {GtU, GeU}, GeS: {LtS, LeS}, GeU: {LtU, LeU},
	Lt: {Invalid, Gt}, Gt: {Invalid, Lt}, Le: {Invalid, Ge}, Ge: {Invalid, Le},
}

// Negated returns the comparison that holds when op does not. It is Invalid
// for the orderings of floats, since none of them holds for NaN.
func (op Op) Negated() Op { return comparisons[op].negated }

// Swapped returns the comparison that means op with its operands exchanged.
func (op Op) Swapped() Op { return comparisons[op].swapped }
