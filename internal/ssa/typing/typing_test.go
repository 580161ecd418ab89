package typing

import (
	"slices"
	"testing"

	"github.com/tamarack/tamarack/internal/ssa"
)

// portableFunc returns an empty function of a module with one symbol of each kind.
func portableFunc() *ssa.Func {
	module := &ssa.Module{Symbols: []*ssa.Symbol{
		{Kind: ssa.FuncSymbol, Name: "f", Signature: ssa.Signature{Params: []ssa.Type{ssa.F64, ssa.Ptr}}},
		{Kind: ssa.DataSymbol, Name: "d"},
		{Kind: ssa.GlobalSymbol, Name: "g", Type: ssa.I64},
		{Kind: ssa.TagSymbol, Name: "t", Signature: ssa.Signature{Params: []ssa.Type{ssa.I32}}},
	}}
	return &ssa.Func{Level: ssa.Portable, Source: &ssa.Source{Module: module}}
}

func TestRules(t *testing.T) {
	wasm, portable := &ssa.Func{Level: ssa.Wasm}, portableFunc()
	heap := ssa.SpaceAux(ssa.SpaceHeap)
	for _, c := range []struct {
		f        *ssa.Func
		inst     ssa.Inst
		result   Set
		operands []Set
	}{
		{wasm, ssa.Inst{Op: ssa.LtU, Shape: ssa.I64}, i32, []Set{i64, i64}},
		{wasm, ssa.Inst{Op: ssa.Shl, Shape: ssa.I8x16}, v128, []Set{v128, i32}},
		{wasm, ssa.Inst{Op: ssa.Shuffle, Shape: ssa.I8x16}, v128, []Set{v128, v128, v128}},
		{wasm, ssa.Inst{Op: ssa.Select, Type: ssa.Ref}, Values, []Set{i32, ref, ref}},
		{wasm, ssa.Inst{Op: ssa.Store, Shape: ssa.I8}, void, []Set{ints | ptr, ints | v128}},
		{wasm, ssa.Inst{Op: ssa.Load, Shape: ssa.Ref, Aux: heap}, ref, []Set{i64 | ptr}},
		{wasm, ssa.Inst{Op: ssa.AtomicAdd, Type: ssa.I64, Shape: ssa.I16}, ints, []Set{ints | ptr, i64}},
		{wasm, ssa.Inst{Op: ssa.CallRef}, void, []Set{Values, Values, funcRef}},
		{portable, ssa.Inst{Op: ssa.LtU, Shape: ssa.Ptr}, i32, []Set{ptr, ptr}},
		{portable, ssa.Inst{Op: ssa.Call, Aux: ssa.IndexAux(0)}, void, []Set{Only(ssa.F64), ptr}},
		{portable, ssa.Inst{Op: ssa.GlobalSet, Aux: ssa.IndexAux(2)}, void, []Set{i64}},
		{portable, ssa.Inst{Op: ssa.ExnGet, Aux: ssa.IndexAux(3)}, i32, []Set{exn}},
	} {
		rule, ok := In(c.f, &c.inst)
		var got []Set
		for i := range c.operands {
			got = append(got, rule.Operand(c.f, &c.inst, i, len(c.operands)))
		}
		if !ok || rule.Result != c.result || !slices.Equal(got, c.operands) {
			t.Errorf("%v on %v: got %q -> %q (%v), want %q -> %q", c.inst.Op, c.inst.Shape, got, rule.Result, ok, c.operands, c.result)
		}
	}
}

func TestFaults(t *testing.T) {
	for want, inst := range map[string]ssa.Inst{
		"":                                       {Op: ssa.SymbolAddress, Aux: ssa.IndexAux(1)},
		"there is no sqrt on i32":                {Op: ssa.Sqrt, Shape: ssa.I32},
		"there is no byte_swap on i32":           {Op: ssa.ByteSwap, Shape: ssa.I32},
		"there is no atomic.add on f32":          {Op: ssa.AtomicAdd, Shape: ssa.F32},
		"add needs a shape, as in i32.add":       {Op: ssa.Add},
		"it names no symbol":                     {Op: ssa.Call, Aux: ssa.IndexAux(4)},
		`the global "g" has no address`:          {Op: ssa.SymbolAddress, Aux: ssa.IndexAux(2)},
		`call needs a function, not the tag "t"`: {Op: ssa.Call, Aux: ssa.IndexAux(3)},
		`the tag "t" has no value number 1`:      {Op: ssa.ExnGet, Aux: ssa.IndexAux(3), Imm: 1},
	} {
		if got := Fault(portableFunc(), &inst); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestUsualType(t *testing.T) {
	for want, inst := range map[ssa.Type]ssa.Inst{
		ssa.I32:  {Op: ssa.Load, Shape: ssa.I8},
		ssa.F64:  {Op: ssa.Sqrt, Shape: ssa.F64},
		ssa.Void: {Op: ssa.Phi}, // it has none
	} {
		rule, _ := Of(&inst)
		if got, ok := rule.Usual(&inst); got != want || ok != (want != ssa.Void) {
			t.Errorf("%v: got %v, %v; want %v", inst.Op, got, ok, want)
		}
	}
}
