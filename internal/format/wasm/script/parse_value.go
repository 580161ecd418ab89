package script

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// valueForms gives, for the keyword of each kind of value, the fields that the keyword determines.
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

// result consumes an expected result. It flattens nested (either ...) lists, and so needs no recursion.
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
	p.Next() // the parenthesis
	p.Next() // the keyword
	hasArgument := p.Kind != lex.Close
	isExtern := v.Form == NonNull && v.Type.Heap() == wasm.HeapExtern
	if isExtern && hasArgument { // (ref.extern n) is one reference, and (ref.extern) is any
		v = Value{Form: Host, Type: wasm.ExternRef}
	}
	switch {
	case v.Type == wasm.V128:
		shape := p.Shape()
		v.Lane = shape.Lane
		v.Low, v.High = lex.Vector(shape.Width, func(i int) uint64 { return p.lane(&v, shape, i) })
	case v.Form == Number:
		v.Low = p.lane(&v, v.shape(), 0)
	case v.Form == Null && hasArgument:
		v.Type = wasm.Ref(p.heapType(), true)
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
