package mach

import "github.com/tamarack/tamarack/internal/contract/machcode"

// Tables collects what the runtime and the linker must know about one function's code: events,
// relocations, call sites and stack maps. It keeps their places as Marks until the Buffer is
// finished.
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

// A CallSite is a machcode.Call in terms of a Buffer.
type CallSite struct {
	Return   Mark
	Handler  Label // 0, the entry, for none
	Popped   uint32
	Refs     []Loc
	SlotBase uint32 // how far the spill area is above the stack pointer
}

// Reset empties t.
func (t *Tables) Reset() {
	t.events = t.events[:0]
	t.eventMarks = t.eventMarks[:0]
	t.relocs = t.relocs[:0]
	t.calls = t.calls[:0]
	t.records, t.recordMarks = t.records[:0], t.recordMarks[:0]
}

// AddEvent records an event. They must come in order.
func (t *Tables) AddEvent(at Mark, event machcode.Event) {
	t.events = append(t.events, event)
	t.eventMarks = append(t.eventMarks, at)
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
	t.records = append(t.records, record)
	t.recordMarks = append(t.recordMarks, at)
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
	t.writeCalls(p, finished)
}

// writeCalls appends the call sites. Calls in a row that have the very same slice of slots, as all
// do with Allocation.Pinned, share one copy of it.
func (t *Tables) writeCalls(p *machcode.Piece, finished *Buffer) {
	var listed []Loc // the latest slots that were written
	for _, site := range t.calls {
		call := machcode.Call{
			PC:      finished.Offset(site.Return),
			Popped:  site.Popped,
			Refs:    uint32(len(p.RefSlots)),
			NumRefs: uint32(len(site.Refs)),
		}
		if site.Handler != 0 {
			call.Handler = finished.LabelOffset(site.Handler)
		}
		alreadyListed := len(site.Refs) > 0 && len(site.Refs) == len(listed) && &site.Refs[0] == &listed[0]
		if alreadyListed {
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
