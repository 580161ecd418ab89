package canon

import (
	"strings"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// String spells t's structure as the text format does. The defined types that
// it refers to, which may include t, show only their kind.
func (t *Type) String() string {
	var b strings.Builder
	b.WriteString("(" + t.Kind.String())
	writeClause(&b, "param", t.Params)
	writeClause(&b, "result", t.Results)
	for _, field := range t.Fields {
		s := field.Type.brief()
		if field.Mutable {
			s = "(mut " + s + ")"
		}
		if t.Kind == wasm.StructKind {
			s = "(field " + s + ")"
		}
		b.WriteString(" " + s)
	}
	return b.String() + ")"
}

func writeClause(b *strings.Builder, keyword string, types []ValType) {
	if len(types) == 0 {
		return
	}
	b.WriteString(" (" + keyword)
	for _, t := range types {
		b.WriteString(" " + t.brief())
	}
	b.WriteString(")")
}

// String spells t as the text format does, with a defined type written out in
// place of its index.
func (t ValType) String() string {
	if t.Def == nil {
		return t.ValType.String()
	}
	return t.refTo(t.Def.String())
}

// brief is like String, but shows only the kind of a defined type. Types can be recursive, and
// this is what keeps their text finite.
func (t ValType) brief() string {
	if t.Def == nil {
		return t.ValType.String()
	}
	return t.refTo("(" + t.Def.Kind.String() + " ...)")
}

func (t ValType) refTo(heap string) string {
	if t.Nullable() {
		return "(ref null " + heap + ")"
	}
	return "(ref " + heap + ")"
}
