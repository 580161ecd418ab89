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
// are used. The most used get the shortest indices; else the order stays.
func number(counts []uint32, first uint32, reorder bool) numbering {
	n := numbering{indices: make([]uint32, len(counts))}
	for i, count := range counts {
		if n.indices[i] = gone; uint32(i) < first {
			n.indices[i] = uint32(i)
		} else if count > 0 {
			n.order = append(n.order, uint32(i))
		}
	}
	if reorder {
		slices.SortStableFunc(n.order, func(x, y uint32) int { return cmp.Compare(counts[y], counts[x]) })
		for start, limit := 0, 1<<7; start < len(n.order); limit <<= 7 {
			end := min(max(limit-int(first), 0), len(n.order))
			slices.Sort(n.order[start:end])
			start = end
		}
	}
	for i, old := range n.order {
		n.indices[old] = first + uint32(i)
	}
	return n
}

// A linker writes the module with new indices.
type linker struct {
	*unit
	numbers [numSpaces]numbering
	scanner scanner
}

// link returns the module without what nothing refers to.
func (u *unit) link() ([]byte, error) {
	l, c := &linker{unit: u}, u.takeCensus()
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
	l.renameSection(&m)
	l.renumberDeclarations(&m)
	return binary.Encode(&m), err
}

// numberGlobals reorders them only if none is made from another.
func (l *linker) numberGlobals(c *census) {
	counts, independent := c.counts[globals], true
	for i, sets := range c.sets {
		if counts[i] > 0 {
			counts[i] += sets
		}
	}
	imported := l.Imported[wasm.ExternGlobal]
	for _, f := range l.initializers {
		independent = independent && !slices.ContainsFunc(f.references, func(r reference) bool {
			return r.op == wasm.OpGlobalGet && r.index >= imported
		})
	}
	l.numbers[globals] = number(counts, imported, independent)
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
		kept := len(counts)
		for kept > l.declaredTypes && counts[kept-1] == 0 {
			kept--
		}
		l.numbers[types] = number(counts, uint32(kept), false)
		l.Types = l.Types[:kept]
		return
	}
	first := map[*canon.Type]int{}
	for i, t := range l.Canon {
		if other, isCopy := first[t]; isCopy {
			counts[other], counts[i] = counts[other]+counts[i], 0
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
		if index == gone { // a global that nothing reads
			return append(b, byte(wasm.OpDrop))
		}
		return r.appendTo(b, index)
	})}
}

func (l *linker) renumberDeclarations(m *wasm.Module) {
	funcIndex, globalIndex, typeIndex := l.numbers[funcs].indices, l.numbers[globals].indices, l.numbers[types].indices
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
