package typing

import (
	"fmt"

	"github.com/tamarack/tamarack/internal/ir"
)

// The rules for portable functions are exact, since their module is at hand, and
// they admit only the operations that the public IR has.

const (
	exn     Set = 1 << ir.Exn
	numbers     = ints | 1<<ir.F32 | 1<<ir.F64 | v128 | ptr
	// Passed are the types of parameters, results, globals and payloads.
	Passed = numbers | ref
	// Portable are the types of the values in a portable function.
	Portable = Passed | exn
)

// portableRules has the operations that have no shape and name no symbol.
var portableRules = map[ir.Op]Rule{
	ir.Param:  {Result: Passed},
	ir.Phi:    {Result: Portable},
	ir.Result: {Result: Passed, operands: operands{void}},
	ir.Caught: {Result: exn},
	ir.Select: {Result: Portable, operands: operands{i32, tied, tied}},

	ir.AtomicFence: {Result: void},
	ir.MemorySize:  {Result: ptr},
	ir.MemoryGrow:  {Result: ptr, operands: operands{ptr}},
	ir.MemoryFill:  {Result: void, operands: operands{ptr, i32, ptr}},
	ir.MemoryCopy:  {Result: void, operands: operands{ptr, ptr, ptr}},
	ir.PtrSize:     {Result: ptr},

	ir.RefIsNull:  {Result: i32, operands: operands{ref}},
	ir.RefEq:      {Result: i32, operands: operands{ref, ref}},
	ir.RefAddress: {Result: ptr, operands: operands{ref}},
	ir.StackMap:   {Result: void},
	ir.KeepAlive:  {Result: void, operands: operands{ref}},

	ir.StackSlot:    {Result: ptr},
	ir.StackAlloc:   {Result: ptr, operands: operands{ptr}},
	ir.StackSave:    {Result: ptr},
	ir.StackRestore: {Result: void, operands: operands{ptr}},
	ir.StackFrame:   {Result: ptr},

	ir.CallAddress:       {Result: void, Least: 1, last: ptr},
	ir.ReturnCallAddress: {Result: void, Least: 1, last: ptr},
	ir.TrapIf:            {Result: void, operands: operands{i32}},

	ir.Jump:   {Result: void},
	ir.Branch: {Result: void, operands: operands{i32}},
	ir.Switch: {Result: void, operands: operands{i32}},
	ir.Invoke: {Result: void},
	ir.Return: {Result: void},
	ir.Trap:   {Result: void},
	ir.Throw:  {Result: void, operands: operands{exn}},
}

var ptrConversions = map[ir.Form]Rule{
	{Op: ir.WrapI64, Shape: ir.Ptr}:    rule(ptr, i64),
	{Op: ir.ExtendI32S, Shape: ir.Ptr}: rule(ptr, i32),
	{Op: ir.ExtendI32U, Shape: ir.Ptr}: rule(ptr, i32),
	{Op: ir.WrapPtr, Shape: ir.I32}:    rule(i32, ptr),
	{Op: ir.ExtendPtrS, Shape: ir.I64}: rule(i64, ptr),
	{Op: ir.ExtendPtrU, Shape: ir.I64}: rule(i64, ptr),
}

// In returns the rule for inst as an instruction of f, and whether there is one.
func In(f *ir.Func, inst *ir.Inst) (r Rule, ok bool) {
	if !f.IsPortable() {
		return Of(inst)
	}
	switch op := inst.Op; {
	case op.HasAddress():
		r, ok = portableAccess(op, inst.Shape)
	case inst.Shape != ir.Void:
		r, ok = portableArithmetic(ir.Form{Op: op, Shape: inst.Shape})
	case op.NamesSymbol():
		if symbols := f.Source.Module.Symbols; uint64(inst.Index()) < uint64(len(symbols)) {
			r, ok = withSymbol(inst, symbols[inst.Index()])
		}
	default:
		r, ok = portableRules[op]
	}
	r.others = Passed
	return r, ok
}

// Fault says why f can have no such instruction as inst, or is empty.
func Fault(f *ir.Func, inst *ir.Inst) string {
	switch _, ok := In(f, inst); {
	case ok:
		return ""
	case inst.Shape != ir.Void:
		return fmt.Sprintf("there is no %v on %v", inst.Op, inst.Shape)
	case !f.IsPortable() || !inst.Op.NamesSymbol():
		return fmt.Sprintf("%v needs a shape, as in i32.%v", inst.Op, inst.Op)
	case uint64(inst.Index()) >= uint64(len(f.Source.Module.Symbols)):
		return "it names no symbol"
	}
	switch s := f.Source.Module.Symbols[inst.Index()]; {
	case inst.Op == ir.SymbolAddress:
		return fmt.Sprintf("the %v %q has no address", s.Kind, s.Name)
	case s.Kind != kindFor(inst.Op):
		return fmt.Sprintf("%v needs a %v, not the %v %q", inst.Op, kindFor(inst.Op), s.Kind, s.Name)
	default:
		return fmt.Sprintf("the tag %q has no value number %d", s.Name, inst.Imm)
	}
}

// kindFor returns the kind of symbol that op names. Functions have addresses too.
func kindFor(op ir.Op) ir.SymbolKind {
	switch op {
	case ir.Call, ir.ReturnCall:
		return ir.FuncSymbol
	case ir.SymbolAddress:
		return ir.DataSymbol
	case ir.GlobalGet, ir.GlobalSet:
		return ir.GlobalSymbol
	}
	return ir.TagSymbol
}

func withSymbol(inst *ir.Inst, s *ir.Symbol) (Rule, bool) {
	params, ok := s.Signature.Params, s.Kind == kindFor(inst.Op)
	switch inst.Op {
	case ir.SymbolAddress:
		return rule(ptr), ok || s.Kind == ir.FuncSymbol
	case ir.GlobalGet:
		return rule(Only(s.Type)), ok
	case ir.GlobalSet:
		return rule(void, Only(s.Type)), ok
	case ir.ExnNew:
		return Rule{Result: exn, Least: len(params), Exact: true, listed: params}, ok
	case ir.ExnIs:
		return rule(i32, exn), ok
	case ir.ExnGet:
		if inst.Imm >= uint64(len(params)) {
			return Rule{}, false
		}
		return rule(Only(params[inst.Imm]), exn), ok
	}
	return Rule{Result: void, Least: len(params), Exact: !s.Variadic, listed: params}, ok
}

func portableArithmetic(form ir.Form) (Rule, bool) {
	if r, ok := ptrConversions[form]; ok {
		return r, true
	}
	if form.Shape != ir.Ptr {
		w, ok := ir.WasmOps().ToWasm(form)
		if !ok || !form.Op.Has(ir.Regular) {
			return Rule{}, false
		}
		return fromWasm(w.Info()), true
	}
	_, ok := ir.WasmOps().ToWasm(ir.Form{Op: form.Op, Shape: ir.I64})
	if form.Op.IsComparison() {
		return rule(i32, ptr, ptr), ok
	}
	return rule(ptr, ptr, ptr), ok && form.Op.Class() == ir.ClassArithmetic
}

func portableAccess(op ir.Op, shape ir.Type) (Rule, bool) {
	const address = ptr | ref
	value := Only(shape) & Passed
	if shape == ir.I8 || shape == ir.I16 || shape == ir.I32 {
		value = ints
	}
	switch op {
	case ir.Load:
		if shape.IsInt() {
			value |= v128
		}
		return rule(value, address), value != 0
	case ir.LoadS:
		if shape == ir.I32 {
			return rule(i64, address), true
		}
		return rule(value, address), value == ints
	case ir.Store:
		return rule(void, address, value), value != 0
	case ir.AtomicWait:
		return rule(i32, ptr, Only(shape), i64), shape.IsInt()
	case ir.AtomicNotify:
		return rule(i32, ptr, i32), shape == ir.I32
	}
	if value &= ints | ptr; op == ir.AtomicStore {
		return rule(void, address, value), value != 0
	}
	return rule(value, address, tied, tied), value != 0
}

// IsScalarInMemory reports whether data can hold a scalar of type t.
func IsScalarInMemory(t ir.Type) bool { return t == ir.I8 || t == ir.I16 || (numbers &^ v128).Has(t) }
