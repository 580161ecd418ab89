package wat

import (
	"encoding/binary"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// signature consumes parameters and results. The parameters are added to locals, unless it is nil.
func (p *parser) signature(locals *scope) wasm.FuncType {
	params := p.valTypes("param", locals)
	results := p.valTypes("result", nil)
	if head := p.Head(); string(head) == "param" || string(head) == "type" {
		p.Unexpected("(type ...), (param ...) and (result ...) in that order")
	}
	return wasm.FuncType{Params: params, Results: results}
}

// typeUse consumes a (type ...), an inline signature or both, and returns the type's index. The
// parameters are added to locals, unless it is nil.
func (p *parser) typeUse(locals *scope) uint32 {
	at := p.Start
	if !p.AcceptList("type") {
		inline := p.signature(locals)
		return p.implicitType(inline, at)
	}
	index := p.index(typeSpace)
	p.CloseList()
	inline := p.signature(locals)
	hasInline := len(inline.Params)+len(inline.Results) > 0

	if uint64(index) >= uint64(len(p.module.Types)) {
		// In the first attempt this may be an implicit type that is still to come. In the second
		// it is out of range, which is the validator's to report, unless we need the type here.
		if p.typesComplete && hasInline {
			p.FailAt(at, "unknown type %d", index)
		}
		p.needsRetry = !p.typesComplete
		return index
	}
	t := &p.module.Types[index]
	if hasInline {
		p.checkInlineSignature(inline, index, at)
	} else if locals != nil {
		locals.count = uint32(len(t.Func.Params))
	}
	return index
}

// checkInlineSignature checks that a signature repeats the type with the given index.
func (p *parser) checkInlineSignature(inline wasm.FuncType, index uint32, at int) {
	t := &p.module.Types[index]
	if t.Kind != wasm.FuncKind {
		p.FailAt(at, "inline function type given for type %d, which is no function type", index)
	}
	if !slices.Equal(inline.Params, t.Func.Params) || !slices.Equal(inline.Results, t.Func.Results) {
		p.FailAt(at, "inline function type does not match type %d, expected %s", index, t.Func)
	}
}

// implicitType returns the index of a signature, defining a type if need be.
func (p *parser) implicitType(t wasm.FuncType, at int) uint32 {
	if index, found := p.findSignature(t); found {
		return index
	}
	index := len(p.module.Types)
	p.module.Types = append(p.module.Types, wasm.DefType{Final: true, Func: t})
	p.sourceMap.addField(wasm.SectionType, at)
	p.endRecGroup(index)
	return uint32(index)
}

// findSignature looks up the type that the inline signature t stands for. It leaves the key of t in
// p.signatureKey.
func (p *parser) findSignature(t wasm.FuncType) (index uint32, found bool) {
	p.signatureKey = binary.AppendUvarint(p.signatureKey[:0], uint64(len(t.Params)))
	for _, types := range [...][]wasm.ValType{t.Params, t.Results} {
		for _, t := range types {
			p.signatureKey = binary.AppendVarint(p.signatureKey, int64(t))
		}
	}
	index, found = p.signatures[string(p.signatureKey)]
	return index, found
}

// adoptTypes takes over the types that the first attempt found, the implicit ones included.
func (p *parser) adoptTypes(previous *parser) {
	p.module.Types = previous.module.Types
	p.module.RecGroups = previous.module.RecGroups
	p.signatures = previous.signatures
	p.typesComplete = true
	if p.sourceMap != nil {
		p.sourceMap.fields[wasm.SectionType] = previous.sourceMap.fields[wasm.SectionType]
	}
}

// blockType consumes a block's signature. One with no parameters and at most one result needs no
// type index.
func (p *parser) blockType() wasm.BlockType {
	if p.Kind != lex.Open {
		return wasm.BlockType{}
	}
	if p.IsList("type") {
		return wasm.BlockType{Index: p.typeUse(nil), HasIndex: true}
	}
	at := p.Start
	t := p.signature(nil)
	switch {
	case len(t.Params) > 0 || len(t.Results) > 1:
		return wasm.BlockType{Index: p.implicitType(t, at), HasIndex: true}
	case len(t.Results) == 1:
		return wasm.BlockType{Result: t.Results[0]}
	}
	return wasm.BlockType{}
}
