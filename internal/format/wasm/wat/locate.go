package wat

import (
	"slices"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// Locate returns the place in src of the instruction that holds an offset of
// binary.Encode(Parse(src)) or, outside expressions, of the last field that
// starts at or before it. It parses src again, so it is meant for errors.
func Locate(src []byte, offset uint32) (line, column int, ok bool) {
	p, err := parse(src, true, budget.DefaultLimit)
	if err != nil {
		return 0, 0, false
	}
	encoded := binary.Encode(p.module)
	decoded, err := binary.Decode(encoded)
	if err != nil || uint64(offset) >= uint64(len(encoded)) {
		return 0, 0, false
	}
	at, ok := p.sourceMap.instructionAt(exprs(p.module), exprs(decoded), offset)
	if !ok {
		at, ok = p.sourceMap.fieldAt(decoded, offset)
	}
	if !ok {
		return 0, 0, false
	}
	line, column = new(lex.Position).Advance(src, at)
	return line, column, true
}

// A sourceMap records where in the source the parts of a module came from. A nil sourceMap records
// nothing.
type sourceMap struct {
	fields [wasm.NumSections][]int // the source offset of each entry, parallel to wasm.Module.Offsets
	exprs  map[*byte][]mark        // for each expression, by the address of its code
	marks  []mark                  // for the expression being parsed
}

func (sm *sourceMap) addField(section uint8, at int) {
	if sm != nil {
		sm.fields[section] = append(sm.fields[section], at)
	}
}

func (sm *sourceMap) addInstruction(code, at int) {
	if sm != nil {
		sm.marks = append(sm.marks, mark{code: code, source: at})
	}
}

// A mark ties an offset in an expression's code to one in the source.
type mark struct{ code, source int }

func (sm *sourceMap) endExpr(e wasm.Expr) {
	if sm != nil {
		put(&sm.exprs, &e.Code[0], sm.marks)
		sm.marks = nil
	}
}

// instructionAt returns the source offset of the instruction that holds an offset of the binary.
// The two lists hold the same expressions: only the decoded ones know their place in the binary,
// and only the parsed ones have marks.
func (sm *sourceMap) instructionAt(parsed, decoded []wasm.Expr, offset uint32) (at int, ok bool) {
	i := slices.IndexFunc(decoded, func(e wasm.Expr) bool { return offset-e.Offset < uint32(len(e.Code)) })
	if i < 0 {
		return 0, false
	}
	for _, m := range sm.exprs[&parsed[i].Code[0]] {
		if m.code <= int(offset-decoded[i].Offset) {
			at, ok = m.source, true
		}
	}
	return at, ok
}

// fieldAt returns the source offset of the last field that starts at or before an offset of the binary.
func (sm *sourceMap) fieldAt(decoded *wasm.Module, offset uint32) (at int, ok bool) {
	var nearest uint32
	consider := func(start uint32, source int) {
		if nearest <= start && start <= offset {
			nearest = start
			at, ok = source, true
		}
	}
	for section, starts := range decoded.Offsets {
		for i := range min(len(starts), len(sm.fields[section])) {
			consider(starts[i], sm.fields[section][i])
		}
	}
	for i, f := range decoded.Funcs {
		consider(f.Offset, sm.fields[wasm.SectionFunc][i])
	}
	return at, ok
}

// exprs lists the expressions of m, absent ones too.
func exprs(m *wasm.Module) []wasm.Expr {
	var all []wasm.Expr
	for _, table := range m.Tables {
		all = append(all, table.Init)
	}
	for _, global := range m.Globals {
		all = append(all, global.Init)
	}
	for _, elem := range m.Elems {
		all = append(all, elem.Offset)
		all = append(all, elem.Exprs...)
	}
	for _, f := range m.Funcs {
		all = append(all, f.Body)
	}
	for _, data := range m.Datas {
		all = append(all, data.Offset)
	}
	return all
}
