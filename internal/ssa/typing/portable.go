package typing

import (
	"fmt"

	"github.com/tamarack/tamarack/internal/ssa"
)

// The rules for portable functions are exact, since their module is at hand, and
// they admit only the operations that the public IR has.

const (
	exn     Set = 1 << ssa.Exn
	numbers     = ints | 1<<ssa.F32 | 1<<ssa.F64 | v128 | ptr
	// Passed are the types of parameters, results, globals and payloads.
	Passed = numbers | ref
	// Portable are the types of the values in a portable function.
	Portable = Passed | exn
)

// portableRules has the operations that have no shape and name no symbol.
var portableRules = map[ssa.Op]Rule{
	ssa.Param:  {Result: Passed},
	ssa.Phi:    {Result: Portable},
	ssa.Result: {Result: Passed, operands: operands{void}},
	ssa.Caught: {Result: exn},
	ssa.Select: {Result: Portable, operands: operands{i32, tied, tied}},

	ssa.AtomicFence: {Result: void},
	ssa.MemorySize:  {Result: ptr},
	ssa.MemoryGrow:  {Result: ptr, operands: operands{ptr}},
	ssa.MemoryFill:  {Result: void, operands: operands{ptr, i32, ptr}},
	ssa.MemoryCopy:  {Result: void, operands: operands{ptr, ptr, ptr}},
	ssa.PtrSize:     {Result: ptr},

	ssa.RefIsNull:  {Result: i32, operands: operands{ref}},
	ssa.RefEq:      {Result: i32, operands: operands{ref, ref}},
	ssa.RefAddress: {Result: ptr, operands: operands{ref}},
	ssa.StackMap:   {Result: void},
	ssa.KeepAlive:  {Result: void, operands: operands{ref}},

	ssa.StackSlot:    {Result: ptr},
	ssa.StackAlloc:   {Result: ptr, operands: operands{ptr}},
	ssa.StackSave:    {Result: ptr},
	ssa.StackRestore: {Result: void, operands: operands{ptr}},
	ssa.StackFrame:   {Result: ptr},

	ssa.CallAddress:       {Result: void, Least: 1, last: ptr},
	ssa.ReturnCallAddress: {Result: void, Least: 1, last: ptr},
	ssa.TrapIf:            {Result: void, operands: operands{i32}},

	ssa.Jump:   {Result: void},
	ssa.Branch: {Result: void, operands: operands{i32}},
	ssa.Switch: {Result: void, operands: operands{i32}},
	ssa.Invoke: {Result: void},
	ssa.Return: {Result: void},
	ssa.Trap:   {Result: void},
	ssa.Throw:  {Result: void, operands: operands{exn}},
}

var ptrConversions = map[ssa.Form]Rule{
	{Op: ssa.WrapI64, Shape: ssa.Ptr}:    rule(ptr, i64),
	{Op: ssa.ExtendI32S, Shape: ssa.Ptr}: rule(ptr, i32),
	{Op: ssa.ExtendI32U, Shape: ssa.Ptr}: rule(ptr, i32),
	{Op: ssa.WrapPtr, Shape: ssa.I32}:    rule(i32, ptr),
	{Op: ssa.ExtendPtrS, Shape: ssa.I64}: rule(i64, ptr),
	{Op: ssa.ExtendPtrU, Shape: ssa.I64}: rule(i64, ptr),
}

// In returns the rule for inst as an instruction of f, and whether there is one.
func In(f *ssa.Func, inst *ssa.Inst) (r Rule, ok bool) {
	if !f.IsPortable() {
		return Of(inst)
	}
	switch op := inst.Op; {
	case op.HasAddress():
		r, ok = portableAccess(op, inst.Shape)
	case inst.Shape != ssa.Void:
		r, ok = portableArithmetic(ssa.Form{Op: op, Shape: inst.Shape})
	case op.NamesSymbol():
		if s := symbolOf(f, inst); s != nil {
			r, ok = withSymbol(inst, s)
		}
	default:
		r, ok = portableRules[op]
	}
	r.others = Passed
	return r, ok
}

// symbolOf returns the symbol that inst names, or nil if f's module has none of that index.
func symbolOf(f *ssa.Func, inst *ssa.Inst) *ssa.Symbol {
	symbols := f.Source.Module.Symbols
	if uint64(inst.Index()) >= uint64(len(symbols)) {
		return nil
	}
	return symbols[inst.Index()]
}

// Fault says why there is no rule for inst in f. It is empty if there is one.
func Fault(f *ssa.Func, inst *ssa.Inst) string {
	switch _, ok := In(f, inst); {
	case ok:
		return ""
	case inst.Shape != ssa.Void:
		return fmt.Sprintf("there is no %v on %v", inst.Op, inst.Shape)
	case !f.IsPortable() || !inst.Op.NamesSymbol():
		return fmt.Sprintf("%v needs a shape, as in i32.%v", inst.Op, inst.Op)
	}
	switch s := symbolOf(f, inst); {
	case s == nil:
		return "it names no symbol"
	case inst.Op == ssa.SymbolAddress:
		return fmt.Sprintf("the %v %q has no address", s.Kind, s.Name)
	case s.Kind != kindFor(inst.Op):
		return fmt.Sprintf("%v needs a %v, not the %v %q", inst.Op, kindFor(inst.Op), s.Kind, s.Name)
	default:
		return fmt.Sprintf("the tag %q has no value number %d", s.Name, inst.Imm)
	}
}

// kindFor returns the kind of symbol that op names. Functions have addresses too.
func kindFor(op ssa.Op) ssa.SymbolKind {
	switch op {
	case ssa.Call, ssa.ReturnCall:
		return ssa.FuncSymbol
	case ssa.SymbolAddress:
		return ssa.DataSymbol
	case ssa.GlobalGet, ssa.GlobalSet:
		return ssa.GlobalSymbol
	}
	return ssa.TagSymbol
}

// withSymbol returns the rule for an instruction that names s.
func withSymbol(inst *ssa.Inst, s *ssa.Symbol) (Rule, bool) {
	params := s.Signature.Params
	ok := s.Kind == kindFor(inst.Op)
	switch inst.Op {
	case ssa.SymbolAddress:
		return rule(ptr), ok || s.Kind == ssa.FuncSymbol
	case ssa.GlobalGet:
		return rule(Only(s.Type)), ok
	case ssa.GlobalSet:
		return rule(void, Only(s.Type)), ok
	case ssa.ExnNew:
		return Rule{Result: exn, Least: len(params), Exact: true, listed: params}, ok
	case ssa.ExnIs:
		return rule(i32, exn), ok
	case ssa.ExnGet:
		if inst.Imm >= uint64(len(params)) {
			return Rule{}, false
		}
		return rule(Only(params[inst.Imm]), exn), ok
	}
	// What remains is a call or a tail call.
	return Rule{Result: void, Least: len(params), Exact: !s.Variadic, listed: params}, ok
}

func portableArithmetic(form ssa.Form) (Rule, bool) {
	if r, ok := ptrConversions[form]; ok {
		return r, true
	}
	if form.Shape != ssa.Ptr {
		w, ok := ssa.WasmOps().ToWasm(form)
		if !ok || !form.Op.Has(ssa.Regular) {
			return Rule{}, false
		}
		return fromWasm(w.Info()), true
	}
	// A Ptr has the comparisons and the arithmetic of an I64.
	_, ok := ssa.WasmOps().ToWasm(ssa.Form{Op: form.Op, Shape: ssa.I64})
	if form.Op.IsComparison() {
		return rule(i32, ptr, ptr), ok
	}
	return rule(ptr, ptr, ptr), ok && form.Op.Class() == ssa.ClassArithmetic
}

func portableAccess(op ssa.Op, shape ssa.Type) (Rule, bool) {
	const address = ptr | ref
	value := Only(shape) & Passed
	if shape == ssa.I8 || shape == ssa.I16 || shape == ssa.I32 {
		value = ints
	}
	switch op {
	case ssa.Load:
		if shape.IsInt() {
			value |= v128
		}
		return rule(value, address), value != 0
	case ssa.LoadS:
		if shape == ssa.I32 {
			return rule(i64, address), true
		}
		return rule(value, address), value == ints
	case ssa.Store:
		return rule(void, address, value), value != 0
	case ssa.AtomicWait:
		return rule(i32, ptr, Only(shape), i64), shape.IsInt()
	case ssa.AtomicNotify:
		return rule(i32, ptr, i32), shape == ssa.I32
	}
	value &= ints | ptr
	if op == ssa.AtomicStore {
		return rule(void, address, value), value != 0
	}
	return rule(value, address, tied, tied), value != 0
}

// IsScalarInMemory reports whether data can hold a scalar of type t.
func IsScalarInMemory(t ssa.Type) bool {
	return t == ssa.I8 || t == ssa.I16 || (numbers &^ v128).Has(t)
}
