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
	l := listing{
		Emitter:     e,
		disassemble: disassemble,
		code:        p.Code,
		labels:      map[int]string{},
		symbols:     map[int]string{},
		traps:       map[int]string{},
	}
	for _, r := range p.Relocs {
		l.symbols[int(r.At)] = name(r.Symbol)
	}
	for _, s := range l.stubs {
		if s.kind == toTrap {
			l.traps[l.offset(s.label)] = fmt.Sprint(" # ", s.code)
		}
	}
	l.nameData()
	l.nameJumpTargets(p.Calls)
	l.printCode(w)
	l.printData(w)
}

func (l *listing) printCode(w *bufio.Writer) {
	for at, text := range l.disassemble(l.code, l.target) {
		if label, ok := l.labels[at]; ok {
			_, _ = fmt.Fprintf(w, "%s:\n", label)
		}
		if text != "nop" {
			_, _ = fmt.Fprintf(w, "\t%s%s%s\n", text, l.traps[at], l.originText(at))
		}
	}
}

func (l *listing) printData(w *bufio.Writer) {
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

// nameData names the constants and jump tables, and cuts them from l.code.
func (l *listing) nameData() {
	name := func(label mach.Label, text string) {
		at := l.offset(label)
		l.labels[at] = text
		l.code = l.code[:min(len(l.code), at)]
	}
	for i, v := range l.constants {
		name(l.pool[v], fmt.Sprint("const", i))
	}
	for i, table := range l.jumpTables {
		name(table.label, fmt.Sprint("table", i))
	}
}

// nameJumpTargets names each place that a jump table, an exception or a branch leads to.
func (l *listing) nameJumpTargets(calls []machcode.Call) {
	targets := map[int]bool{}
	for _, table := range l.jumpTables {
		for _, entry := range l.entries[table.entries.Start:table.entries.End] {
			targets[l.offset(entry)] = true
		}
	}
	for _, call := range calls {
		if call.Handler != 0 {
			targets[int(call.Handler)] = true
		}
	}
	collect := func(end, target int) string {
		if l.target(end, target) == "" {
			targets[target] = true
		}
		return ""
	}
	for range l.disassemble(l.code, collect) { // only the calls of collect matter
	}
	for i, at := range slices.Sorted(maps.Keys(targets)) {
		l.labels[at] = fmt.Sprint("L", i)
	}
}

func (l *listing) constantText(v ssa.Value) string {
	t := l.IR.TypeOf(v)
	bits := l.IR.ConstBits(v)
	if t.IsVector() {
		return fmt.Sprintf("i64x2 0x%016x 0x%016x", bits[0], bits[1])
	}
	return fmt.Sprintf("%s %#x", t, bits[0])
}
