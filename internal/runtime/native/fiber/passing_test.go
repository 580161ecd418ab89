package fiber

import (
	"slices"
	"testing"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
)

func repeated(t wasm.ValType, n int) []canon.ValType {
	return slices.Repeat([]canon.ValType{{ValType: t}}, n)
}

func TestValuesBeyondTheRegistersShareOneArea(t *testing.T) {
	p := passingOf(canon.Func(repeated(wasm.I32, integerArgs+4), repeated(wasm.V128, vectorArgs+1)))
	if p.area != 32 || p.popped != 16 {
		t.Errorf("the area has %d bytes, of which %d are popped", p.area, p.popped)
	}
	if got, want := p.params[integerArgs+3], (place{onStack: true, offset: 24, mask: 1<<32 - 1}); got != want {
		t.Errorf("the last parameter is at %+v, want %+v", got, want)
	}
	low, high := p.results[2*vectorArgs], p.results[2*vectorArgs+1]
	if !low.onStack || low.offset != 16 || high.offset != 24 {
		t.Errorf("the last result is at %+v and %+v", low, high)
	}
}

func TestScalarsTakeRegistersOfTheirOwnClass(t *testing.T) {
	params := slices.Concat(repeated(wasm.F64, 1), repeated(wasm.I32, 1), repeated(wasm.F32, 1))
	p := scalarPassingOf(canon.Func(params, nil))
	want := []register{vectorRegister(0), integerRegister(0), vectorRegister(2), noRegister}
	if !p.scattered || !slices.Equal(p.params[:4], want) {
		t.Errorf("got %+v, want the registers %v", p, want)
	}
}
