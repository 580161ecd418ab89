package shrink

import (
	"cmp"
	"slices"

	"github.com/tamarack/tamarack/internal/base/parallel"
	wasmbackend "github.com/tamarack/tamarack/internal/compiler/backend/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
)

// A numbering gives the entries of an index space their new indices.
type numbering struct {
	order   []uint32 // the old indices of those that stay, as they are to be defined
	indices []uint32 // by old index, or gone
}

const gone = ^uint32(0)

// number keeps the first few entries where they are, and of the others those that
// are used. With reorder, the most used get the shortest indices.
func number(counts []uint32, first uint32, reorder bool) numbering {
	n := numbering{indices: make([]uint32, len(counts))}
	for i, count := range counts {
		old := uint32(i)
		if old < first {
			n.indices[old] = old
			continue
		}
		n.indices[old] = gone
		if count > 0 {
			n.order = append(n.order, old)
		}
	}
	if reorder {
		sortByUse(n.order, counts, int(first))
	}
	for i, old := range n.order {
		n.indices[old] = first + uint32(i)
	}
	return n
}

// sortByUse puts the most used first in a list that will be numbered from first on. Among the
// indices that take the same number of bytes, it restores the old order.
func sortByUse(order, counts []uint32, first int) {
	slices.SortStableFunc(order, func(x, y uint32) int { return cmp.Compare(counts[y], counts[x]) })
	start := 0
	for limit := 1 << bitsPerByte; start < len(order); limit <<= bitsPerByte {
		end := min(max(limit-first, 0), len(order))
		slices.Sort(order[start:end])
		start = end
	}
}

// A linker writes the module with new indices.
type linker struct {
	*unit
	numbers [numSpaces]numbering
	scanner scanner
}

// link returns the module without what nothing refers to.
func (u *unit) link() ([]byte, error) {
	l := &linker{unit: u}
	c := u.takeCensus()
	l.numbers[funcs] = number(c.counts[funcs], u.imported, true)
	for i, other := range u.standIn {
		l.numbers[funcs].indices[i] = l.numbers[funcs].indices[other]
	}
	l.numberGlobals(c)
	l.numberTypes(c)

	m := *u.Module.Module
	m.Funcs = make([]wasm.Func, len(l.numbers[funcs].order))
	err := parallel.Each(u.ctx, len(m.Funcs), func(_ *struct{}, i int) error {
		f := u.defined(l.numbers[funcs].order[i])
		m.Funcs[i] = wasm.Func{Type: l.numbers[types].indices[f.Type], Locals: f.Locals, Body: l.code(f)}
		return nil
	})
	if err != nil {
		return nil, err
	}
	l.renameSection(&m)
	l.renumberDeclarations(&m)
	return binary.Encode(&m), nil
}

// numberGlobals drops those that nothing reads. It reorders the rest only if no initializer reads
// another, which would have to come before it.
func (l *linker) numberGlobals(c *census) {
	counts := c.counts[globals]
	for i, sets := range c.sets {
		if counts[i] > 0 {
			counts[i] += sets
		}
	}
	imported := l.Imported[wasm.ExternGlobal]
	readsDefined := func(r reference) bool { return r.op == wasm.OpGlobalGet && r.index >= imported }
	dependent := slices.ContainsFunc(l.initializers, func(f function) bool {
		return slices.ContainsFunc(f.references, readsDefined)
	})
	l.numbers[globals] = number(counts, imported, !dependent)
}

// numberTypes merges, removes and reorders types, unless they may name each other.
func (l *linker) numberTypes(c *census) {
	counts := c.counts[types]
	for _, index := range slices.Concat(l.TagTypes, l.FuncTypes[:l.imported]) {
		counts[index]++
	}
	for _, index := range c.reached {
		counts[l.defined(index).Type]++
	}
	if l.features&wasmbackend.TypedReferences != 0 {
		l.keepTypes(counts)
	} else {
		l.mergeTypes(counts)
	}
}

// keepTypes leaves every type at its index. It drops only the unused ones at the end that were
// declared for the back end.
func (l *linker) keepTypes(counts []uint32) {
	kept := len(counts)
	for kept > l.declaredTypes && counts[kept-1] == 0 {
		kept--
	}
	l.numbers[types] = number(counts, uint32(kept), false)
	l.Types = l.Types[:kept]
}

// mergeTypes gives equal types one index.
func (l *linker) mergeTypes(counts []uint32) {
	first := map[*canon.Type]int{}
	for i, t := range l.Canon {
		if other, isCopy := first[t]; isCopy {
			counts[other] += counts[i]
			counts[i] = 0
		} else {
			first[t] = i
		}
	}
	n := number(counts, 0, true)
	for i, t := range l.Canon {
		n.indices[i] = n.indices[first[t]]
	}
	l.numbers[types] = n
}

// code returns f's code with the new indices.
func (l *linker) code(f *function) wasm.Expr {
	return wasm.Expr{Code: f.appendPatched(make([]byte, 0, len(f.Body.Code)), func(b []byte, r reference) []byte {
		index := l.numbers[spaceOf(r.op)].indices[r.index]
		if index == gone { // it sets a global that nothing reads
			return append(b, byte(wasm.OpDrop))
		}
		return r.appendTo(b, index)
	})}
}

// renumberDeclarations gives m the globals and the types that stay, and new indices in all that
// is not a function.
func (l *linker) renumberDeclarations(m *wasm.Module) {
	for _, e := range l.expressions() {
		f := l.scanner.scan(wasm.Func{Body: *e})
		*e = l.code(&f)
	}
	m.Globals = nil
	for _, old := range l.numbers[globals].order {
		i := old - l.Imported[wasm.ExternGlobal]
		m.Globals = append(m.Globals, wasm.Global{Type: l.Globals[i].Type, Init: l.code(&l.initializers[i])})
	}
	if l.features&wasmbackend.TypedReferences == 0 {
		m.Types, m.RecGroups = nil, nil
		for _, old := range l.numbers[types].order {
			m.Types = append(m.Types, l.Types[old])
		}
	}
	l.renumberIndices(m)
}

// renumberIndices changes the plain indices in m's declarations.
func (l *linker) renumberIndices(m *wasm.Module) {
	funcIndex := l.numbers[funcs].indices
	globalIndex := l.numbers[globals].indices
	typeIndex := l.numbers[types].indices
	for i := range m.Imports {
		if entry := &m.Imports[i]; entry.Kind == wasm.ExternFunc || entry.Kind == wasm.ExternTag {
			entry.Type = typeIndex[entry.Type]
		}
	}
	for i, old := range m.Tags {
		m.Tags[i] = typeIndex[old]
	}
	for i := range m.Exports {
		switch export := &m.Exports[i]; export.Kind {
		case wasm.ExternFunc:
			export.Index = funcIndex[export.Index]
		case wasm.ExternGlobal:
			export.Index = globalIndex[export.Index]
		}
	}
	for _, elem := range m.Elems {
		for i, old := range elem.Funcs {
			elem.Funcs[i] = funcIndex[old]
		}
	}
	if m.HasStart {
		m.Start = funcIndex[m.Start]
	}
}
