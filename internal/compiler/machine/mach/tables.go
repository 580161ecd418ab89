package mach

import "github.com/tamarack/tamarack/internal/contract/machcode"

// Tables collects what an object says about one function's code, at places that
// are not final until the Buffer is finished.
type Tables struct {
	events      []machcode.Event
	eventMarks  []Mark
	relocs      []reloc
	calls       []CallSite
	records     []machcode.Record
	recordMarks []Mark
}

type reloc struct {
	end    Mark
	symbol machcode.Symbol
	kind   machcode.RelocKind
}

// A CallSite is an machcode.Call in terms of a Buffer.
type CallSite struct {
	Return   Mark
	Handler  Label // 0, the entry, for none
	Popped   uint32
	Refs     []Loc
	SlotBase uint32 // how far the spill area is above the stack pointer
}

// Reset empties t.
func (t *Tables) Reset() {
	t.events, t.eventMarks, t.relocs, t.calls = t.events[:0], t.eventMarks[:0], t.relocs[:0], t.calls[:0]
	t.records, t.recordMarks = t.records[:0], t.recordMarks[:0]
}

// AddEvent records an event. They must come in order.
func (t *Tables) AddEvent(at Mark, event machcode.Event) {
	t.events, t.eventMarks = append(t.events, event), append(t.eventMarks, at)
}

// AddReloc records that the instruction that ends at end refers to symbol.
func (t *Tables) AddReloc(end Mark, symbol machcode.Symbol, kind machcode.RelocKind) {
	t.relocs = append(t.relocs, reloc{end, symbol, kind})
}

// AddCall records a call, if there is anything to say about it.
func (t *Tables) AddCall(site CallSite) {
	if site.Handler != 0 || site.Popped != 0 || len(site.Refs) > 0 {
		t.calls = append(t.calls, site)
	}
}

// AddRecord records the stack map of the call that returns to a place.
func (t *Tables) AddRecord(at Mark, record machcode.Record) {
	t.records, t.recordMarks = append(t.records, record), append(t.recordMarks, at)
}

// Write appends the tables to p.
func (t *Tables) Write(p *machcode.Piece, finished *Buffer) {
	for i, mark := range t.eventMarks {
		t.events[i].PC = finished.Offset(mark)
	}
	p.Events = machcode.AppendEvents(p.Events, t.events)
	for i, record := range t.records {
		record.PC = finished.Offset(t.recordMarks[i])
		p.Records = append(p.Records, record)
	}
	for _, r := range t.relocs {
		p.Relocs = append(p.Relocs, machcode.Reloc{At: finished.Offset(r.end), Symbol: r.symbol, Kind: r.kind})
	}
	var listed []Loc // the latest that were written; pinned slots are the same at every call
	for _, site := range t.calls {
		call := machcode.Call{PC: finished.Offset(site.Return), Popped: site.Popped, Refs: uint32(len(p.RefSlots)), NumRefs: uint32(len(site.Refs))}
		if site.Handler != 0 {
			call.Handler = finished.LabelOffset(site.Handler)
		}
		if len(site.Refs) > 0 && len(site.Refs) == len(listed) && &site.Refs[0] == &listed[0] {
			call.Refs -= call.NumRefs
		} else if len(site.Refs) > 0 {
			listed = site.Refs
			for _, slot := range listed {
				p.RefSlots = append(p.RefSlots, site.SlotBase+slot.Index())
			}
		}
		p.Calls = append(p.Calls, call)
	}
}
