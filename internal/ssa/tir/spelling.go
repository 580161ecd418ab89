package tir

import (
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/typing"
)

// sameRef spells Eq on references, since "ref.eq" is an operation of its own.
const sameRef = "ref.same"

// notNull stands for the type of a ref.refine that proves nothing more.
const notNull = "not_null"

func mnemonic(inst *ssa.Inst) string {
	switch {
	case inst.Shape == ssa.Void:
		return inst.Op.String()
	case inst.Op == ssa.Eq && inst.Shape == ssa.Ref:
		return sameRef
	}
	return inst.Shape.String() + "." + inst.Op.String()
}

var opsByName = sync.OnceValue(func() map[string]ssa.Op {
	byName := make(map[string]ssa.Op, ssa.NumOps)
	for op := range ssa.NumOps {
		if op != ssa.Invalid {
			byName[op.String()] = op
		}
	}
	return byName
})

// formNamed undoes mnemonic.
func formNamed(name string) (ssa.Form, bool) {
	if name == sameRef {
		return ssa.Form{Op: ssa.Eq, Shape: ssa.Ref}, true
	}
	if op, ok := opsByName()[name]; ok {
		return ssa.Form{Op: op}, true
	}
	prefix, rest, _ := strings.Cut(name, ".")
	shape, isShape := ssa.TypeNamed(prefix)
	op, ok := opsByName()[rest]
	return ssa.Form{Op: op, Shape: shape}, ok && isShape
}

var regions = [ssa.NumRegions]string{
	0:                                   "linear",
	ssa.SpaceFixed - ssa.SpaceLinear:    "fixed",
	ssa.SpaceFrozen - ssa.SpaceLinear:   "frozen",
	ssa.SpaceRuntime - ssa.SpaceLinear:  "runtime",
	ssa.SpaceGlobal - ssa.SpaceLinear:   "global",
	ssa.SpaceTable - ssa.SpaceLinear:    "table",
	ssa.SpaceHeap - ssa.SpaceLinear:     "heap",
	ssa.SpaceVolatile - ssa.SpaceLinear: "volatile",
}

var hints = [...]string{ssa.FirstLikely: "likely", ssa.FirstCold: "unlikely"}

func trapName(code trap.Code) string { return strings.ReplaceAll(code.Error(), " ", "_") }

// bareType returns the type of a constant that is written without one as
// operand i of the n that inst has.
func bareType(f *ssa.Func, inst *ssa.Inst, i, n int) ssa.Type {
	rule, _ := typing.In(f, inst)
	allowed := rule.Operand(f, inst, i, n)
	if f.IsPortable() && allowed.First() == ssa.Ref && allowed.Has(ssa.Ptr) {
		return ssa.Ptr // an address
	}
	if t := allowed.First(); valueTypes(f).Has(t) {
		return t
	}
	return ssa.I32
}

func valueTypes(f *ssa.Func) typing.Set {
	if f.IsPortable() {
		return typing.Portable
	}
	return typing.Values
}

func hasNull(t ssa.Type) bool { return t == ssa.Ref || t == ssa.FuncRef || t == ssa.Exn }

// showsImmediates reports whether brackets may follow the name of op in f. A portable
// function has one memory and one kind of trap, so it names neither.
func showsImmediates(f *ssa.Func, op ssa.Op) bool {
	info := op.Info()
	if f.IsPortable() && (info.Aux == ssa.AuxTrap || info.Class == ssa.ClassMemory) {
		return false
	}
	switch info.Aux {
	case ssa.AuxHint, ssa.AuxCases:
		return false
	case ssa.NoAux:
		return info.Imm != ssa.NoImm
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
