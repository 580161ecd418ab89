package script

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// valueForms holds what the keyword of a value says of it.
var valueForms = func() map[string]Value {
	forms := map[string]Value{
		"ref":      {Form: NonNull},
		"ref.null": {Form: Null},
		"ref.host": {Form: Host, Type: wasm.AnyRef},
	}
	for _, t := range []wasm.ValType{wasm.I32, wasm.I64, wasm.F32, wasm.F64, wasm.V128} {
		forms[t.String()+".const"] = Value{Form: Number, Type: t, Lane: t}
	}
	for h := wasm.HeapExn; h <= wasm.HeapFunc; h++ { // the bottom types have no values
		forms["ref."+h.String()] = Value{Form: NonNull, Type: wasm.Ref(h, false)}
	}
	return forms
}()

func (p *parser) argument() Value {
	at := p.Start
	v := p.value()
	if v.Form == NonNull || v.NaNs != [4]NaN{} {
		p.FailAt(at, "unexpected pattern %s, expected a constant as an argument", v)
	}
	return v
}

func (p *parser) results() (results []Value) {
	for p.Kind == lex.Open {
		results = append(results, p.result())
	}
	return results
}

// result flattens an either within an either, so that nesting needs no stack.
func (p *parser) result() Value {
	if !p.AcceptList("either") {
		return p.value()
	}
	v := Value{Form: Either}
	for depth := 1; depth > 0; {
		switch {
		case p.AcceptList("either"):
			depth++
		case p.Kind == lex.Close && len(v.Alternatives) > 0:
			p.Next()
			depth--
		default:
			v.Alternatives = append(v.Alternatives, p.value())
		}
	}
	return v
}

func (p *parser) value() Value {
	v, found := valueForms[string(p.Head())]
	if !found {
		p.Unexpected("a value such as (i32.const 0)")
	}
	p.Next()
	p.Next()
	switch {
	case v.Type == wasm.V128:
		shape := p.Shape()
		v.Lane = shape.Lane
		v.Low, v.High = lex.Vector(shape.Width, func(i int) uint64 { return p.lane(&v, shape, i) })
	case v.Form == Number:
		v.Low = p.lane(&v, v.shape(), 0)
	case v.Form == Null && p.Kind != lex.Close:
		v.Type = wasm.Ref(p.heapType(), true)
	case v.Form == NonNull && v.Type.Heap() == wasm.HeapExtern && p.Kind != lex.Close:
		v.Form, v.Type = Host, wasm.ExternRef
		fallthrough
	case v.Form == Host:
		v.Low = p.Uint(32, "the number of a host reference")
	}
	p.CloseList()
	return v
}

// lane consumes lane i of v: a literal, or a pattern, which it notes in v.
func (p *parser) lane(v *Value, shape lex.Shape, i int) uint64 {
	for _, pattern := range [...]NaN{CanonicalNaN, ArithmeticNaN} {
		if shape.IsFloat() && p.Accept(nanKeywords[pattern]) {
			v.NaNs[i] = pattern
			return 0
		}
	}
	return p.Lane(shape)
}

func (p *parser) heapType() wasm.HeapType {
	for h := wasm.HeapExn; h <= wasm.HeapNoExn; h++ {
		if p.Accept(h.String()) {
			return h
		}
	}
	p.Unexpected("an abstract heap type")
	return 0
}
