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
	at, ok := p.trace.instructionAt(exprs(p.module), exprs(decoded), offset)
	if !ok {
		at, ok = p.trace.fieldAt(decoded, offset)
	}
	if !ok {
		return 0, 0, false
	}
	line, column = new(lex.Position).Advance(src, at)
	return line, column, true
}

// A trace records where in the source a module's parts came from. A nil trace
// records nothing.
type trace struct {
	fields [wasm.NumSections][]int // parallel to wasm.Module.Offsets
	exprs  map[*byte][]mark        // by the address of the code
	marks  []mark                  // of the expression being parsed
}

// A mark ties an offset in an expression's code to one in the source.
type mark struct{ code, source int }

func (t *trace) field(section uint8, at int) {
	if t != nil {
		t.fields[section] = append(t.fields[section], at)
	}
}

func (t *trace) instruction(code, at int) {
	if t != nil {
		t.marks = append(t.marks, mark{code, at})
	}
}

func (t *trace) endExpr(e wasm.Expr) {
	if t != nil {
		put(&t.exprs, &e.Code[0], t.marks)
		t.marks = nil
	}
}

// instructionAt takes the same expressions as parsed and as decoded.
func (t *trace) instructionAt(parsed, decoded []wasm.Expr, offset uint32) (at int, ok bool) {
	i := slices.IndexFunc(decoded, func(e wasm.Expr) bool { return offset-e.Offset < uint32(len(e.Code)) })
	if i < 0 {
		return 0, false
	}
	for _, m := range t.exprs[&parsed[i].Code[0]] {
		if m.code <= int(offset-decoded[i].Offset) {
			at, ok = m.source, true
		}
	}
	return at, ok
}

func (t *trace) fieldAt(decoded *wasm.Module, offset uint32) (at int, ok bool) {
	var nearest uint32
	consider := func(start uint32, source int) {
		if nearest <= start && start <= offset {
			nearest, at, ok = start, source, true
		}
	}
	for section, starts := range decoded.Offsets {
		for i := range min(len(starts), len(t.fields[section])) {
			consider(starts[i], t.fields[section][i])
		}
	}
	for i, f := range decoded.Funcs {
		consider(f.Offset, t.fields[wasm.SectionFunc][i])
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
		all = append(append(all, elem.Offset), elem.Exprs...)
	}
	for _, f := range m.Funcs {
		all = append(all, f.Body)
	}
	for _, data := range m.Datas {
		all = append(all, data.Offset)
	}
	return all
}
