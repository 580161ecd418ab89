package store

import (
	"fmt"
	"slices"

	"github.com/tamarack/tamarack/internal/layout"
	"github.com/tamarack/tamarack/internal/sys"
	"github.com/tamarack/tamarack/internal/trap"
	"github.com/tamarack/tamarack/internal/wasm/canon"
	"github.com/tamarack/tamarack/wasm"
)

// Tables are in Go's heap, where running out of memory is fatal, so there are
// limits: on one table, as in the JavaScript API, and on all of a store's.
const (
	MaxTableSize  = 10_000_000
	maxStoreElems = 10 * MaxTableSize
)

// A Table is a table of references.
type Table struct {
	header layout.TableHeader
	Store  *Store
	Elems  []uint32 // replaced by Grow
	Elem   canon.ValType
	Limits wasm.Limits // as declared
}

// NewTable returns a table that is filled with ref.
func (s *Store) NewTable(limits wasm.Limits, elem canon.ValType, ref uint32) (*Table, error) {
	// The spare capacity gives an empty table an address.
	t := &Table{Store: s, Elems: make([]uint32, 0, 1), Elem: elem, Limits: limits}
	if _, ok := t.Grow(limits.Min, ref); !ok {
		return nil, fmt.Errorf("%w: %d elements are needed, but a table holds at most %d and a store %d",
			sys.ErrExhausted, limits.Min, MaxTableSize, maxStoreElems)
	}
	if Traced(elem) {
		s.tracedTables = append(s.tracedTables, t)
	}
	return t, nil
}

// Grow appends delta copies of ref, and returns the old size.
func (t *Table) Grow(delta uint64, ref uint32) (old uint64, ok bool) {
	old = uint64(len(t.Elems))
	limit := uint64(MaxTableSize)
	if t.Limits.HasMax {
		limit = min(limit, t.Limits.Max)
	}
	if delta > limit-old || delta > maxStoreElems-t.Store.tableElems {
		return old, false
	}
	t.Store.tableElems += delta
	t.Elems = slices.Grow(t.Elems, int(delta))[:old+delta]
	fill(t.Elems[old:], ref)
	t.header = layout.TableHeader{Elems: sys.Address(&t.Elems[:1][0]), Length: old + delta}
	return old, true
}

// Get is table.get.
func (t *Table) Get(index uint64) (uint32, error) {
	if index >= uint64(len(t.Elems)) {
		return 0, trap.TableOutOfBounds
	}
	return t.Elems[index], nil
}

// Set is table.set.
func (t *Table) Set(index uint64, ref uint32) error {
	if index >= uint64(len(t.Elems)) {
		return trap.TableOutOfBounds
	}
	t.Elems[index] = ref
	return nil
}

// ExternType implements Extern.
func (t *Table) ExternType() ExternType {
	limits := t.Limits
	limits.Min = uint64(len(t.Elems))
	return ExternType{Kind: wasm.ExternTable, Limits: limits, Value: t.Elem}
}

// Home implements Extern.
func (t *Table) Home() *Store { return t.Store }
