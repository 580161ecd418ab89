package codegen

import (
	"bufio"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A Disassembler yields the offset and the text of each instruction. It asks name
// what to call the target of the instruction that ends at end.
type Disassembler func(code []byte, name func(end, target int) string) iter.Seq2[int, string]

// A listing names the places in a function's code. Labels are numbered in order
// and padding is left out, so that a small change of code is a small change of text.
type listing struct {
	*Emitter
	disassemble Disassembler
	code        []byte         // without the data behind it
	labels      map[int]string // by offset
	symbols     map[int]string // by the end of the instruction that refers to one
	traps       map[int]string // by offset
}

// List prints p, which the latest Run filled, as assembly. Errors stay in w.
func (e *Emitter) List(disassemble Disassembler, w *bufio.Writer, p *machcode.Piece, name func(machcode.Symbol) string) {
	l := listing{e, disassemble, p.Code, map[int]string{}, map[int]string{}, map[int]string{}}
	for _, r := range p.Relocs {
		l.symbols[int(r.At)] = name(r.Symbol)
	}
	for _, s := range l.stubs {
		if s.kind == toTrap {
			l.traps[l.offset(s.label)] = fmt.Sprint(" # ", s.code)
		}
	}
	l.nameLabels(p.Calls)
	for at, text := range l.disassemble(l.code, l.target) {
		if label, ok := l.labels[at]; ok {
			_, _ = fmt.Fprintf(w, "%s:\n", label)
		}
		if text != "nop" {
			_, _ = fmt.Fprintf(w, "\t%s%s%s\n", text, l.traps[at], l.originText(at))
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

func (l *listing) offset(label mach.Label) int { return int(l.buffer.LabelOffset(label)) }

func (l *listing) target(end, target int) string {
	if symbol, ok := l.symbols[end]; ok {
		return symbol
	}
	return l.labels[target]
}

// nameLabels fills labels, and cuts the data from code.
func (l *listing) nameLabels(calls []machcode.Call) {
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
	for range l.disassemble(l.code, func(end, target int) string {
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

func (l *listing) constantText(v ssa.Value) string {
	t, bits := l.IR.TypeOf(v), l.IR.ConstBits(v)
	if t == ssa.V128 {
		return fmt.Sprintf("i64x2 0x%016x 0x%016x", bits[0], bits[1])
	}
	return fmt.Sprintf("%s %#x", t, bits[0])
}
