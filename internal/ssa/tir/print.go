package tir

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/typing"
)

// Print returns the text of f. Values that have no names are numbered in order of
// appearance, and blocks by their IDs. It also serves a function that does not verify;
// a value that is in no block is then shown as %? and its index.
func Print(f *ssa.Func) string { return newPrinter(f, false).function() }

// PrintPositions is Print with the source position of each instruction.
func PrintPositions(f *ssa.Func) string { return newPrinter(f, true).function() }

// Instruction returns the line that Print has for b's instruction i.
func Instruction(f *ssa.Func, b *ssa.Block, i int) string {
	p := newPrinter(f, false)
	p.instruction(b, b.Insts[i:])
	return string(p.out)
}

// Label returns the name that Print has for b.
func Label(f *ssa.Func, b *ssa.Block) string { return newPrinter(f, false).labelOf(b) }

type printer struct {
	f         *ssa.Func
	positions bool
	numbers   []int32 // by value, from 1
	names     map[ssa.Value]string
	labels    map[*ssa.Block]string
	out       []byte
}

func newPrinter(f *ssa.Func, positions bool) *printer {
	p := &printer{f: f, positions: positions, numbers: make([]int32, len(f.Insts))}
	var count int32
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			if int(v) < len(f.Insts) && f.Inst(v).Type != ssa.Void {
				count++
				p.numbers[v] = count
			}
		}
	}
	if f.IsPortable() {
		var values []ssa.Value
		for _, b := range f.Blocks {
			values = append(values, b.Insts...)
		}
		values = slices.DeleteFunc(values, func(v ssa.Value) bool { return p.numbers[v] == 0 })
		p.names, p.labels = uniqueNames(values, f.Source.Names, ""), uniqueNames(f.Blocks, f.Source.Labels, "b")
	}
	return p
}

// uniqueNames names things as their author did, where that name can be written
// and is the first of its kind.
func uniqueNames[T comparable](things []T, given map[T]string, prefix string) map[T]string {
	names, taken := make(map[T]string, len(things)), map[string]bool{}
	for _, thing := range things {
		if name := given[thing]; isWord(name) && !taken[name] {
			names[thing], taken[name] = name, true
		}
	}
	for i, thing := range things {
		stem := prefix
		if isWord(given[thing]) {
			stem = given[thing] + "."
		}
		for name := stem + strconv.Itoa(i); names[thing] == ""; name += "_" {
			if !taken[name] {
				names[thing], taken[name] = name, true
			}
		}
	}
	return names
}

func (p *printer) labelOf(b *ssa.Block) string {
	if label, ok := p.labels[b]; ok {
		return label
	}
	return "b" + strconv.Itoa(int(b.ID))
}

func (p *printer) printf(format string, args ...any) { p.out = fmt.Appendf(p.out, format, args...) }

func (p *printer) write(s string) { p.out = append(p.out, s...) }

// separate goes before item i of a list.
func (p *printer) separate(i int) {
	if i > 0 {
		p.write(", ")
	}
}

func (p *printer) function() string {
	named := p.header()
	for i, b := range p.f.Blocks {
		p.write(p.labelOf(b) + ":")
		if b.Cold {
			p.write(" cold")
		}
		p.write("\n")
		rest := b.Insts
		if i == 0 {
			rest = rest[named:]
		}
		for len(rest) > 0 {
			p.write("  ")
			rest = rest[p.instruction(b, rest):]
			p.write("\n")
		}
	}
	p.write("}\n")
	return string(p.out)
}

// header prints the signature, and returns how many Params it named.
func (p *printer) header() (named int) {
	name := p.f.Name
	if name != "" {
		name = SymbolName(name)
	}
	p.write("func " + name + "(")
	var leading []ssa.Value
	if len(p.f.Blocks) > 0 {
		leading = p.f.Entry().Insts
	}
	for i, t := range p.f.Signature.Params {
		p.separate(i)
		if named < len(leading) {
			if inst := p.f.Inst(leading[named]); inst.Op == ssa.Param && inst.Imm == uint64(i) && inst.Type == t {
				p.definition(leading[named], true)
				p.position(inst.Pos)
				named++
				continue
			}
		}
		p.write(t.String())
	}
	p.write(")")
	p.results(p.f.Signature.Results)
	p.write(" {\n")
	return named
}

func (p *printer) results(types []ssa.Type) {
	if len(types) > 0 {
		p.write(" -> ")
		p.types(types)
	}
}

func (p *printer) types(types []ssa.Type) {
	for i, t := range types {
		p.separate(i)
		p.write(t.String())
	}
}

// instruction prints the first of insts, with its results if it is a call, and
// returns how many it printed.
func (p *printer) instruction(b *ssa.Block, insts []ssa.Value) int {
	v, results := insts[0], 0
	inst := p.f.Inst(v)
	for _, r := range insts[1:] {
		if next := p.f.Inst(r); next.Op != ssa.Result || next.Args[0] != v || next.Imm != uint64(results) {
			break
		}
		p.separate(results)
		p.definition(r, true)
		results++
	}
	if inst.Type != ssa.Void {
		rule, _ := typing.In(p.f, inst)
		usual, _ := rule.Usual(inst)
		p.separate(results)
		p.definition(v, inst.Type != usual)
	}
	if results > 0 || inst.Type != ssa.Void {
		p.write(" = ")
	}
	p.write(mnemonic(inst))
	p.immediates(inst)
	start := len(p.out)
	p.write(" ")
	if inst.Op == ssa.Phi {
		p.phiOperands(b, v)
	} else {
		for i := range p.f.Args(v) {
			p.separate(i)
			p.operand(v, i)
		}
	}
	if inst.Op.Has(ssa.Terminator) {
		p.targets(b, v)
	}
	if len(p.out) == start+1 {
		p.out = p.out[:start]
	}
	p.position(inst.Pos)
	return 1 + results
}

func (p *printer) definition(v ssa.Value, typed bool) {
	if name, ok := p.names[v]; ok {
		p.write("%" + name)
	} else {
		p.printf("%%%d", p.numbers[v]-1)
	}
	if typed {
		p.write(": " + p.f.TypeOf(v).String())
	}
}

// phiOperands follows the order in which the edges appear in the text.
func (p *printer) phiOperands(b *ssa.Block, phi ssa.Value) {
	order := make([]int, len(p.f.Args(phi)))
	for i := range order {
		order[i] = i
	}
	if len(order) == len(b.Preds) {
		slices.SortFunc(order, func(i, j int) int {
			x, y := b.Preds[i], b.Preds[j]
			return cmp.Or(cmp.Compare(x.Block.ID, y.Block.ID), cmp.Compare(x.Index, y.Index))
		})
	}
	for n, i := range order {
		p.separate(n)
		p.label(b.Preds, i)
		p.write(": ")
		p.operand(phi, i)
	}
}

func (p *printer) label(edges []ssa.Edge, i int) {
	if i < 0 || i >= len(edges) {
		p.write("?")
		return
	}
	p.write(p.labelOf(edges[i].Block))
}

func (p *printer) targets(b *ssa.Block, v ssa.Value) {
	item, hint := len(p.f.Args(v)), b.Hint
	target := func(i int) {
		p.separate(item)
		p.label(b.Succs, i)
		if item++; i == 0 && hint != ssa.NoHint {
			p.write(" " + hints[hint])
			hint = ssa.NoHint
		}
	}
	if p.f.Inst(v).Op == ssa.Switch {
		for _, i := range p.f.Cases(v) {
			target(int(i))
		}
		return
	}
	for i := range b.Succs {
		target(i)
	}
}

func (p *printer) operand(user ssa.Value, i int) {
	args := p.f.Args(user)
	v := args[i]
	// An alias that is in no block has no name. The bound stops at a cycle.
	for range p.numbers {
		if int(v) >= len(p.numbers) || p.numbers[v] != 0 || p.f.Inst(v).Op != ssa.Alias {
			break
		}
		v = p.f.Inst(v).Args[0]
	}
	switch known := int(v) < len(p.numbers); {
	case known && p.f.Inst(v).Op == ssa.Context:
		p.write("context")
	case known && p.f.Inst(v).Op == ssa.Const:
		p.constant(v, bareType(p.f, p.f.Inst(user), i, len(args)))
	case known && p.numbers[v] != 0:
		p.definition(v, false)
	default:
		p.printf("%%?%d", v)
	}
}

func (p *printer) position(pos ssa.Pos) {
	if !p.positions {
		return
	}
	prefix := " @"
	for _, offset := range p.f.Inlined.AppendOffsets(nil, pos) {
		p.printf("%s%d", prefix, offset)
		prefix = " from "
	}
}
