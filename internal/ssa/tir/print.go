package tir

import (
	"cmp"
	"fmt"
	"slices"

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
	numbers   []int32 // by value, its number plus one; zero if it has no definition to print
	// These replace the numbers in a portable function.
	names  map[ssa.Value]string
	labels map[*ssa.Block]string
	out    []byte
}

func (p *printer) printf(format string, args ...any) { p.out = fmt.Appendf(p.out, format, args...) }

func (p *printer) write(s string) { p.out = append(p.out, s...) }

// separate writes the comma, if any, that goes before item i of a list.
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
			printed := p.instruction(b, rest)
			rest = rest[printed:]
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
		if named < len(leading) && p.isParam(leading[named], i) {
			param := leading[named]
			p.definition(param, true)
			p.position(p.f.Inst(param).Pos)
			named++
		} else {
			p.write(t.String())
		}
	}
	p.write(")")
	p.results(p.f.Signature.Results)
	p.write(" {\n")
	return named
}

// isParam reports whether v is the function's parameter i, of the right type.
func (p *printer) isParam(v ssa.Value, i int) bool {
	inst := p.f.Inst(v)
	return inst.Op == ssa.Param && inst.Imm == uint64(i) && inst.Type == p.f.Signature.Params[i]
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
	v := insts[0]
	inst := p.f.Inst(v)
	results := p.resultsOf(v, insts[1:])
	p.definitions(v, results)
	p.write(mnemonic(inst))
	p.immediates(inst)
	p.operands(b, v)
	p.position(inst.Pos)
	return 1 + len(results)
}

// resultsOf returns the leading instructions of rest that are the results of call, in order.
func (p *printer) resultsOf(call ssa.Value, rest []ssa.Value) []ssa.Value {
	for i, v := range rest {
		inst := p.f.Inst(v)
		isNext := inst.Op == ssa.Result && inst.Args[0] == call && inst.Imm == uint64(i)
		if !isNext {
			return rest[:i]
		}
	}
	return rest
}

// definitions prints what v defines, up to and with the equals sign.
func (p *printer) definitions(v ssa.Value, results []ssa.Value) {
	for i, result := range results {
		p.separate(i)
		p.definition(result, true)
	}
	inst := p.f.Inst(v)
	if inst.Type != ssa.Void {
		rule, _ := typing.In(p.f, inst)
		usual, _ := rule.Usual(inst)
		p.separate(len(results))
		p.definition(v, inst.Type != usual)
	}
	if len(results) > 0 || inst.Type != ssa.Void {
		p.write(" = ")
	}
}

// operands prints a space and then v's operands and targets, if it has any.
func (p *printer) operands(b *ssa.Block, v ssa.Value) {
	p.write(" ")
	start := len(p.out)
	op := p.f.Inst(v).Op
	if op == ssa.Phi {
		p.phiOperands(b, v)
	} else {
		for i := range p.f.Args(v) {
			p.separate(i)
			p.operand(v, i)
		}
	}
	if op.Has(ssa.Terminator) {
		p.targets(b, v)
	}
	if len(p.out) == start {
		p.out = p.out[:start-1]
	}
}

// definition prints the name of v, and its type if typed.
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

// targets prints the labels of the terminator v. A hint follows the first mention of successor 0.
func (p *printer) targets(b *ssa.Block, v ssa.Value) {
	item := len(p.f.Args(v)) // the labels continue the list of operands
	hint := b.Hint
	target := func(i int) {
		p.separate(item)
		p.label(b.Succs, i)
		item++
		if i == 0 && hint != ssa.NoHint {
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
	v := p.skipNamelessAliases(args[i])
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

// skipNamelessAliases follows the aliases that are in no block. It gives up on a cycle.
func (p *printer) skipNamelessAliases(v ssa.Value) ssa.Value {
	for range p.numbers {
		nameless := int(v) < len(p.numbers) && p.numbers[v] == 0
		if !nameless || p.f.Inst(v).Op != ssa.Alias {
			break
		}
		v = p.f.Inst(v).Args[0]
	}
	return v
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
