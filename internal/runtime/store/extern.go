package store

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
)

// An Extern is a *Func, *HostFunc, *Table, *Memory, *Global or *Tag.
type Extern interface {
	// ExternType returns the type as it is now: a minimum is the current size.
	ExternType() ExternType
	// Home returns the only store that may import the extern, or nil if any may.
	Home() *Store
}

// An ExternType is the type of an extern. Kind says which fields apply.
type ExternType struct {
	Kind    wasm.ExternKind
	Func    *canon.Type     // of a function or a tag
	Value   canon.ValType   // of a global, or of a table's elements
	Mutable bool            // of a global
	Limits  wasm.Limits     // of a table
	Memory  wasm.MemoryType // of a memory
}

// ExternType returns the declared type of an entry of one of m's index spaces.
func (m *Module) ExternType(kind wasm.ExternKind, index uint32) ExternType {
	t := ExternType{Kind: kind}
	switch kind {
	case wasm.ExternFunc:
		t.Func = m.Canon[m.FuncTypes[index]]
	case wasm.ExternTable:
		t.Limits = m.TableTypes[index].Limits
		t.Value = canon.Resolve(m.Canon, m.TableTypes[index].Elem)
	case wasm.ExternMemory:
		t.Memory = m.MemoryTypes[index]
	case wasm.ExternGlobal:
		t.Mutable = m.GlobalTypes[index].Mutable
		t.Value = canon.Resolve(m.Canon, m.GlobalTypes[index].Type)
	case wasm.ExternTag:
		t.Func = m.Canon[m.TagTypes[index]]
	}
	return t
}

// Matches reports whether an extern of type t may be imported as want.
func (t ExternType) Matches(want ExternType) bool {
	if t.Kind != want.Kind {
		return false
	}
	switch t.Kind {
	case wasm.ExternFunc:
		return t.Func.IsSubtypeOf(want.Func)
	case wasm.ExternTable:
		return t.Value == want.Value && within(t.Limits, want.Limits)
	case wasm.ExternMemory:
		have, want := t.Memory, want.Memory
		return have.Shared == want.Shared && have.PageShift() == want.PageShift() && within(have.Limits, want.Limits)
	case wasm.ExternGlobal:
		return t.Mutable == want.Mutable && (t.Value == want.Value || !t.Mutable && t.Value.Matches(want.Value))
	default:
		return t.Func == want.Func
	}
}

func within(have, want wasm.Limits) bool {
	return have.Is64 == want.Is64 && have.Min >= want.Min && (!want.HasMax || have.HasMax && have.Max <= want.Max)
}

// String spells t as the text format does.
func (t ExternType) String() string {
	var inner string
	switch t.Kind {
	case wasm.ExternFunc:
		return t.Func.String()
	case wasm.ExternTable:
		inner = t.Limits.String() + " " + t.Value.String()
	case wasm.ExternMemory:
		inner = t.Memory.String()
	case wasm.ExternGlobal:
		inner = t.Value.String()
		if t.Mutable {
			inner = "(mut " + inner + ")"
		}
	default:
		return "(tag" + t.Func.String()[len("(func"):]
	}
	return "(" + t.Kind.String() + " " + inner + ")"
}
