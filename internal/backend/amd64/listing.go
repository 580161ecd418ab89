package amd64

import (
	"bufio"
	"fmt"
	"maps"
	"slices"
	"strings"

	x86 "github.com/tamarack/tamarack/internal/asm/amd64"
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/mach"
	"github.com/tamarack/tamarack/internal/object"
)

// A listing names the places in a function's code. Labels are numbered in order
// and padding is left out, so that a small change of code is a small change of text.
type listing struct {
	*emitter
	code    []byte         // without the data behind it
	labels  map[int]string // by offset
	symbols map[int]string // by the end of the instruction that refers to one
	traps   map[int]string // by offset
}

// List prints p, which the latest Emit filled, as assembly. Errors stay in w.
func (b *Backend) List(w *bufio.Writer, p *object.Piece, name func(object.Symbol) string) {
	l := listing{&b.emitter, p.Code, map[int]string{}, map[int]string{}, map[int]string{}}
	for _, r := range p.Relocs {
		l.symbols[int(r.At)] = name(r.Symbol)
	}
	for _, s := range l.stubs {
		if s.kind == toTrap {
			l.traps[l.offset(s.label)] = fmt.Sprint(" # ", s.code)
		}
	}
	l.nameLabels(p.Calls)
	for at, text := range x86.Disassemble(l.code, l.target) {
		if label, ok := l.labels[at]; ok {
			_, _ = fmt.Fprintf(w, "%s:\n", label)
		}
		if text != "nop" {
			_, _ = fmt.Fprintf(w, "\t%s%s\n", text, l.traps[at])
		}
	}
	for _, v := range l.constants {
		_, _ = fmt.Fprintf(w, "%s:\t%s\n", l.labels[l.offset(l.pool[v])], l.constantText(v))
	}
	for _, table := range l.jumpTables {
		var targets []string
		for _, entry := range l.entries[table.entries.Start:table.entries.End] {
			targets = append(targets, l.labels[l.offset(entry)])
		}
		_, _ = fmt.Fprintf(w, "%s:\t%s\n", l.labels[l.offset(table.label)], strings.Join(targets, ", "))
	}
}

func (l *listing) offset(label mach.Label) int { return int(l.LabelOffset(label)) }

func (l *listing) target(end, target int) string {
	if symbol, ok := l.symbols[end]; ok {
		return symbol
	}
	return l.labels[target]
}

// nameLabels fills labels, and cuts the data from code.
func (l *listing) nameLabels(calls []object.Call) {
	data := func(label mach.Label, name string) {
		l.labels[l.offset(label)], l.code = name, l.code[:min(len(l.code), l.offset(label))]
	}
	for i, v := range l.constants {
		data(l.pool[v], fmt.Sprint("const", i))
	}
	targets := map[int]bool{}
	for i, table := range l.jumpTables {
		data(table.label, fmt.Sprint("table", i))
		for _, entry := range l.entries[table.entries.Start:table.entries.End] {
			targets[l.offset(entry)] = true
		}
	}
	for _, call := range calls {
		if call.Handler != 0 {
			targets[int(call.Handler)] = true
		}
	}
	for range x86.Disassemble(l.code, func(end, target int) string {
		if l.target(end, target) == "" {
			targets[target] = true
		}
		return ""
	}) {
	}
	for i, at := range slices.Sorted(maps.Keys(targets)) {
		l.labels[at] = fmt.Sprint("L", i)
	}
}

func (l *listing) constantText(v ir.Value) string {
	t, bits := l.IR.TypeOf(v), l.IR.ConstBits(v)
	if t == ir.V128 {
		return fmt.Sprintf("i64x2 0x%016x 0x%016x", bits[0], bits[1])
	}
	return fmt.Sprintf("%s %#x", t, bits[0])
}
