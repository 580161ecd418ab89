package store

import (
	"fmt"
	"slices"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/raw"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

// MaxTableSize bounds one table, as in the JavaScript API.
const MaxTableSize = 10_000_000

// A Table is a table of references.
type Table struct {
	header layout.TableHeader
	Store  *Store
	Elems  []uint32 // replaced by Grow and Set
	Elem   canon.ValType
	Limits wasm.Limits // as declared
	// borrowed says that Elems is a snapshot's. No instruction writes to such a table.
	borrowed bool
	counted  uint64 // the elements that it counts for against the store's limit
}

// NewTable returns a table that is filled with ref, and lasts as long as the store.
func (s *Store) NewTable(limits wasm.Limits, elem canon.ValType, ref uint32) (*Table, error) {
	t := s.addTable(limits, elem, nil)
	if _, err := t.Grow(limits.Min, ref); err != nil {
		return nil, err
	}
	s.hostMade = append(s.hostMade, t)
	return t, nil
}

// count charges the store for n more elements. Its error is a *LimitError.
func (t *Table) count(n uint64) error {
	if err := t.Store.tableQuota.take(n); err != nil {
		return err
	}
	t.counted += n
	return nil
}

// addTable returns a table whose elements the caller counts against the limit.
func (s *Store) addTable(limits wasm.Limits, elem canon.ValType, elems []uint32) *Table {
	t := &Table{Store: s, Elem: elem, Limits: limits}
	t.setElems(elems)
	s.tables = append(s.tables, t)
	if Traced(elem) {
		s.tracedTables = append(s.tracedTables, t)
	}
	return t
}

// noElems gives an empty table an address.
var noElems uint32

func (t *Table) setElems(elems []uint32) {
	first := &noElems
	if len(elems) > 0 {
		first = &elems[0]
	}
	t.Elems = elems
	t.header = layout.TableHeader{Elems: raw.Address(first), Length: uint64(len(elems))}
}

// own comes before anything that may change the table.
func (t *Table) own() {
	if t.borrowed {
		t.setElems(slices.Clone(t.Elems))
		t.borrowed = false
	}
}

// Grow appends delta copies of ref, and returns the old size. Its error wraps vmem.ErrExhausted.
func (t *Table) Grow(delta uint64, ref uint32) (old uint64, err error) {
	return t.grow(operation{}, delta, ref)
}

// grow leaves the table as it was if the operation is stopped.
func (t *Table) grow(o operation, delta uint64, ref uint32) (old uint64, err error) {
	old = uint64(len(t.Elems))
	limit := uint64(MaxTableSize)
	if t.Limits.HasMax {
		limit = min(limit, t.Limits.Max)
	}
	if delta > limit-old {
		return old, fmt.Errorf("%w: the table can hold at most %d elements", vmem.ErrExhausted, limit)
	}
	if err := t.count(delta); err != nil {
		return old, err
	}
	elems, size := t.Elems, old+delta
	if t.borrowed || size > uint64(cap(elems)) {
		capacity := max(size, min(old+old/2, limit))
		elems, err = o.makeElems(capacity)
		if err == nil {
			err = copyChunks(o, elems[:old], t.Elems, false)
		}
	}
	if err == nil {
		err = fillChunks(o, elems[old:size], ref)
	}
	if err != nil {
		t.Store.tableQuota.give(delta)
		t.counted -= delta
		return old, err
	}
	t.borrowed = false
	t.setElems(elems[:size])
	return old, nil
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
	t.own()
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
