// Package typing says which types an instruction takes and gives. The verifier
// holds instructions to it, and the text form leaves out what follows from it.
//
// typing.go defines a Rule and finds the one for an instruction. The rules for arithmetic come
// from wasm's own table, and rules.go lists most others. portable.go has the stricter rules for
// portable functions.
package typing

import (
	"cmp"
	"math/bits"
	"strings"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A Set has a bit for each ssa.Type in it.
type Set uint32

const (
	void    Set = 1 << ssa.Void
	i32     Set = 1 << ssa.I32
	i64     Set = 1 << ssa.I64
	v128    Set = 1 << ssa.V128
	ref     Set = 1 << ssa.Ref
	funcRef Set = 1 << ssa.FuncRef
	ptr     Set = 1 << ssa.Ptr
	hostRef Set = 1 << ssa.HostRef

	ints = i32 | i64
	refs = ref | funcRef
	wide = Set(1<<ssa.V256 | 1<<ssa.V512)
	// Values are the types that a value can have outside portable functions.
	Values = ints | 1<<ssa.F32 | 1<<ssa.F64 | v128 | refs | ptr | hostRef

	// tied stands, as the set of an operand, for the instruction's own type.
	tied Set = 1 << 31
)

// Only returns the set of t alone.
func Only(t ssa.Type) Set { return 1 << t }

// Has reports whether t is in s.
func (s Set) Has(t ssa.Type) bool { return t < ssa.NumTypes && s&Only(t) != 0 }

// First returns the least type in s.
func (s Set) First() ssa.Type { return ssa.Type(bits.TrailingZeros32(uint32(s))) }

func (s Set) String() string {
	var names []string
	for t := range ssa.NumTypes {
		if s.Has(t) {
			names = append(names, t.String())
		}
	}
	return strings.Join(names, " or ")
}

// A Rule gives the types of one form of instruction. Outside portable functions,
// what depends on a module, such as the type of a global, is left open.
type Rule struct {
	Result   Set
	operands operands // a zero Set allows any value

	// An operation that takes a list has at least Least operands, and exactly so many if Exact.
	Least  int
	Exact  bool
	last   Set        // the last operand of a list, if it is a callee
	listed []ssa.Type // the first operands of a list, if a signature gives them

	others Set // what "any value" means; zero for Values
}

// Usual returns the type that inst has where the text form states none: the only one that it
// can have or, for an access, the narrowest.
func (r *Rule) Usual(inst *ssa.Inst) (ssa.Type, bool) {
	if r.Result == 0 {
		return ssa.Void, false
	}
	first := r.Result.First()
	if r.Result == Only(first) || inst.Op.HasAddress() {
		return first, true
	}
	return ssa.Void, false
}

// Operand returns the types allowed for operand i of the n that inst has in f.
func (r *Rule) Operand(f *ssa.Func, inst *ssa.Inst, i, n int) Set {
	set := cmp.Or(r.others, Values)
	switch {
	case inst.Op == ssa.Return && i < len(f.Signature.Results):
		return Only(f.Signature.Results[i])
	case inst.Op == ssa.Phi:
		set = tied
	case i < len(r.listed):
		return Only(r.listed[i])
	case i == n-1 && r.last != 0:
		return r.last
	case i < len(r.operands) && r.operands[i] != 0:
		set = r.operands[i]
	}
	switch {
	case set&tied == 0:
		return set
	case (Values | Portable | wide).Has(inst.Type):
		return Only(inst.Type)
	}
	return Values // the instruction's own type is not known, or is wrong
}

// Of returns the rule for inst, and whether its operation exists on its shape.
func Of(inst *ssa.Inst) (Rule, bool) {
	switch {
	case inst.Op.HasAddress():
		return access(inst)
	case inst.Op.Computes():
		return arithmetic(inst.Op, inst.Shape)
	}
	rule := rules[inst.Op]
	if rule.Result == 0 {
		rule.Result = void
	}
	return rule, inst.Op != ssa.Invalid && inst.Op.Class() != ssa.ClassPointer
}

func rule(result Set, operands ...Set) Rule {
	r := Rule{Result: result}
	copy(r.operands[:], operands)
	return r
}

// arithmetic has the forms that wasm lacks, and takes the others from wasm's table.
func arithmetic(op ssa.Op, shape ssa.Type) (Rule, bool) {
	own := Only(shape)
	switch {
	case op == ssa.MulHighS, op == ssa.MulHighU:
		return rule(i64, i64, i64), shape == ssa.I64
	case op == ssa.ByteSwap:
		return rule(own, own), shape.IsInt()
	case (op == ssa.Eq || op == ssa.Ne) && refs.Has(shape):
		return rule(i32, own, own), true
	case op == ssa.Reinterpret && refs.Has(shape):
		return rule(own, i32), true
	case op == ssa.Reinterpret && shape == ssa.I32:
		return rule(own, Only(ssa.F32)|refs), true
	}
	w, ok := ssa.WasmOps().ToWasm(ssa.Form{Op: op, Shape: shape})
	if !ok {
		return Rule{}, false
	}
	return fromWasm(w.Info()), true
}

func fromWasm(info *wasm.OpInfo) Rule {
	r := rule(Only(ssa.TypeOf(info.Results[0], nil)))
	r.operands[2] = v128 // a shuffle's lanes, which wasm has as an immediate
	for i, t := range info.Params {
		r.operands[i] = Only(ssa.TypeOf(t, nil))
	}
	return r
}

// holders lists, by shape, the types of the values that an access can move.
var holders = [ssa.NumTypes]Set{
	ssa.I8: ints | v128, ssa.I16: ints | v128, ssa.I32: ints | v128, ssa.I64: i64 | v128,
	ssa.F32: 1<<ssa.F32 | v128, ssa.F64: 1<<ssa.F64 | v128, ssa.V128: v128,
	ssa.V256: 1 << ssa.V256, ssa.V512: 1 << ssa.V512,
	ssa.Ref: ref, ssa.FuncRef: funcRef, ssa.Ptr: ptr, ssa.HostRef: hostRef,
}

func access(inst *ssa.Inst) (Rule, bool) {
	value := holders[inst.Shape]
	address := ints | ptr
	if isHostAddress := inst.Space() >= ssa.SpaceLinear; isHostAddress {
		address = i64 | ptr
	}
	switch inst.Op {
	case ssa.Load:
		return rule(value, address), value != 0
	case ssa.Store:
		return rule(void, address, value), value != 0
	case ssa.AtomicWait:
		return rule(i32, address, Only(inst.Shape), i64), inst.Shape.IsInt()
	case ssa.AtomicNotify:
		return rule(i32, address, i32), true
	}
	value &= ints // LoadS and the atomic operations take only integers
	if inst.Op == ssa.AtomicStore {
		return rule(void, address, value), value != 0
	}
	return rule(value, address, tied, tied), value != 0
}
