// Package text prints and parses the IR's text form, which docs/ir-text.md
// describes.
//
//	func sum(%n: i32) -> i32 {
//	start:
//	  jump loop
//	loop:
//	  %i: i32 = phi start: %n, loop: %next
//	  %total: i32 = phi start: 0, loop: %more
//	  %more = i32.add %total, %i
//	  %next = i32.sub %i, 1
//	  branch %next, loop likely, done
//	done:
//	  return %more
//	}
package text

import (
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/ir/typing"
	"github.com/tamarack/tamarack/internal/trap"
)

// sameRef spells Eq on references, since "ref.eq" is an operation of its own.
const sameRef = "ref.same"

// notNull stands for the type of a ref.refine that proves nothing more.
const notNull = "not_null"

func mnemonic(inst *ir.Inst) string {
	switch {
	case inst.Shape == ir.Void:
		return inst.Op.String()
	case inst.Op == ir.Eq && inst.Shape == ir.Ref:
		return sameRef
	}
	return inst.Shape.String() + "." + inst.Op.String()
}

var opsByName = sync.OnceValue(func() map[string]ir.Op {
	byName := make(map[string]ir.Op, ir.NumOps)
	for op := range ir.NumOps {
		if op != ir.Invalid {
			byName[op.String()] = op
		}
	}
	return byName
})

// formNamed undoes mnemonic.
func formNamed(name string) (ir.Form, bool) {
	if name == sameRef {
		return ir.Form{Op: ir.Eq, Shape: ir.Ref}, true
	}
	if op, ok := opsByName()[name]; ok {
		return ir.Form{Op: op}, true
	}
	prefix, rest, _ := strings.Cut(name, ".")
	shape, isShape := ir.TypeNamed(prefix)
	op, ok := opsByName()[rest]
	return ir.Form{Op: op, Shape: shape}, ok && isShape
}

var regions = [ir.NumRegions]string{
	0:                                 "linear",
	ir.SpaceFixed - ir.SpaceLinear:    "fixed",
	ir.SpaceFrozen - ir.SpaceLinear:   "frozen",
	ir.SpaceRuntime - ir.SpaceLinear:  "runtime",
	ir.SpaceGlobal - ir.SpaceLinear:   "global",
	ir.SpaceTable - ir.SpaceLinear:    "table",
	ir.SpaceHeap - ir.SpaceLinear:     "heap",
	ir.SpaceVolatile - ir.SpaceLinear: "volatile",
}

var hints = [...]string{ir.FirstLikely: "likely", ir.FirstCold: "unlikely"}

func trapName(code trap.Code) string { return strings.ReplaceAll(code.Error(), " ", "_") }

// bareType returns the type of a constant that is written without one as
// operand i of the n that inst has.
func bareType(f *ir.Func, inst *ir.Inst, i, n int) ir.Type {
	rule, _ := typing.In(f, inst)
	allowed := rule.Operand(f, inst, i, n)
	if f.IsPortable() && allowed.First() == ir.Ref && allowed.Has(ir.Ptr) {
		return ir.Ptr // an address
	}
	if t := allowed.First(); valueTypes(f).Has(t) {
		return t
	}
	return ir.I32
}

func valueTypes(f *ir.Func) typing.Set {
	if f.IsPortable() {
		return typing.Portable
	}
	return typing.Values
}

func hasNull(t ir.Type) bool { return t == ir.Ref || t == ir.FuncRef || t == ir.Exn }

// showsImmediates reports whether brackets may follow the name of op in f. A portable
// function has one memory and one kind of trap, so it names neither.
func showsImmediates(f *ir.Func, op ir.Op) bool {
	info := op.Info()
	if f.IsPortable() && (info.Aux == ir.AuxTrap || info.Class == ir.ClassMemory) {
		return false
	}
	switch info.Aux {
	case ir.AuxHint, ir.AuxCases:
		return false
	case ir.NoAux:
		return info.Imm != ir.NoImm
	}
	return true
}

// isWord reports whether name is one token that is safe to show.
func isWord(name string) bool {
	return name != "" && utf8.ValidString(name) && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsPrint(r) || r < utf8.RuneSelf && !isWordByte(byte(r))
	})
}

// SymbolName returns name as it is written.
func SymbolName(name string) string {
	if isWord(name) {
		return name
	}
	return strconv.Quote(name)
}

func isWordByte(c byte) bool {
	return c > ' ' && c != 0x7f && !strings.ContainsRune(`%@,:;=()[]{}"`, rune(c))
}
