package regalloc_test

import (
	"math/rand/v2"
	"slices"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/ssatest"
)

// A generator writes random code over mutable variables, and lets ssa.Variables
// turn that into SSA form. Copies between variables give cycles of phis.
//
// Each machine instruction has a stand-in among the IR's, whose operands are its
// uses, so that they are rewritten with the rest.
type generator struct {
	*rand.Rand
	ssa.Builder
	convention *mach.Convention
	vars       ssa.Variables
	insts      map[ssa.Value]pendingInst // by stand-in
	types      []ssa.Type
	callRate   int
}

type pendingInst struct {
	flags    mach.Flags
	operands []mach.Operand
}

// An instruction has at most this many operands of one class, unless it is a call.
const maxOperands = 5

// pinned is a register that is not allocated.
const pinned = mach.Reg(30)

// generate returns a function of about size blocks.
func generate(seed uint64, size int) *mach.Func {
	g := generator{Rand: rand.New(rand.NewPCG(seed, uint64(size))), insts: map[ssa.Value]pendingInst{}}
	g.Func, g.convention, g.callRate = ssatest.Graph(g.Rand, size), g.newConvention(), g.IntN(4)
	g.types = [][]ssa.Type{
		{ssa.I64},
		{ssa.I32, ssa.I64, ssa.Ref},
		{ssa.F64, ssa.V128, ssa.I32},
		{ssa.I32, ssa.I64, ssa.Ref, ssa.Ref, ssa.FuncRef, ssa.F32, ssa.F64, ssa.V128},
	}[g.IntN(4)]
	g.vars.Reset(g.Func)
	for range 1 + g.IntN(min(6*size, 64)) {
		g.vars.Declare(pick(g.Rand, g.types))
	}
	for _, b := range slices.Clone(g.Blocks) {
		g.fill(b, 1+g.IntN(min(4*size, 12)))
	}
	g.vars.Resolve()
	f := &mach.Func{IR: g.Func, Convention: g.convention}
	f.Graph.Analyze(g.Func)
	g.collect(f)
	return f
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func (g *generator) newConvention() *mach.Convention {
	c := new(mach.Convention)
	for class := range mach.NumClasses {
		first, count := mach.Reg(class)*32, mach.Reg(pick(g.Rand, []int{maxOperands, 6, 8, 13, 28}))
		saved, args := mach.Reg(g.IntN(int(count)-2)*g.IntN(2)), 1+g.IntN(6)
		for r := first; r < first+count; r++ {
			c.Allocatable[class] |= r.Set()
			if r >= first+count-saved {
				c.CalleeSaved |= r.Set()
			} else if len(c.Args[class]) < args {
				c.Args[class] = append(c.Args[class], r)
			}
		}
		if class == mach.Vector || g.IntN(2) == 0 {
			c.Scratch[class] = (first + count).Loc()
		}
	}
	return c
}

func (g *generator) fill(b *ssa.Block, length int) {
	g.Block = b
	g.vars.Enter(b)
	if b.ID == 0 {
		g.assign(g.add(0, g.fixedDefs(g.IntN(8))))
		for x := range ssa.Variable(g.vars.Len()) {
			if g.IntN(8) > 0 {
				v := g.fresh(g.vars.Type(x))
				g.add(0, []mach.Operand{{Value: v, Role: mach.Def}})
				g.vars.Set(x, v)
			}
		}
	}
	for range length - 1 {
		switch n := g.IntN(20); {
		case n < g.callRate:
			g.call()
		case n < 8:
			g.copy()
		default:
			g.assign(g.plain())
		}
	}
	switch succs := len(g.Block.Succs); {
	case succs == 0 && g.IntN(3) == 0:
		g.add(0, g.arguments(mach.Outgoing)) // a tail call
	case succs == 0:
		g.add(0, g.arguments(mach.Incoming))
	case succs == 1:
		g.add(0, nil)
	case succs == 2:
		g.add(0, g.uses(g.IntN(3)))
	default:
		g.add(0, append([]mach.Operand{{Value: g.fresh(ssa.I64), Role: mach.EarlyDef}}, g.uses(1)...))
	}
	ssatest.Terminate(g.Func, g.Block, g.Zero(ssa.I32))
}

// add appends an instruction, and returns its operands.
func (g *generator) add(flags mach.Flags, operands []mach.Operand) []mach.Operand {
	var uses []ssa.Value
	for _, o := range operands {
		if o.Role == mach.Use {
			uses = append(uses, o.Value)
		}
		if o.Constraint == mach.Fixed && o.Value != ssa.None {
			flags |= mach.HasFixed
		}
	}
	g.insts[g.EmitList(ssa.Inst{Op: ssa.Call}, uses...)] = pendingInst{flags, operands}
	return operands
}

func (g *generator) fresh(t ssa.Type) ssa.Value { return g.Add(ssa.Inst{Op: ssa.Result, Type: t}) }

func (g *generator) variable() ssa.Variable { return ssa.Variable(g.IntN(g.vars.Len())) }

func (g *generator) constant(t ssa.Type) ssa.Value {
	if t == ssa.V128 {
		return g.VectorConst([2]uint64{g.Uint64N(3)})
	}
	return g.Const(t, g.Uint64N(2)<<g.Uint64N(40)|uint64(g.IntN(2)))
}

func (g *generator) value() ssa.Value {
	if g.IntN(8) == 0 {
		return g.constant(pick(g.Rand, g.types))
	}
	return g.vars.Get(g.variable())
}

// set gives v to some variable that can hold it, if it finds one.
func (g *generator) set(v ssa.Value) {
	for range 6 {
		if x, t := g.variable(), g.TypeOf(v); g.vars.Type(x) == t || g.vars.Type(x) == ssa.I64 && t == ssa.I32 {
			g.vars.Set(x, v)
			return
		}
	}
}

func (g *generator) assign(operands []mach.Operand) {
	for _, o := range operands {
		if o.Role != mach.Use {
			g.set(o.Value)
		}
	}
}

func (g *generator) copy() {
	x, y := g.variable(), g.variable()
	if g.vars.Type(x) != g.vars.Type(y) || g.IntN(2) == 0 {
		g.set(g.value())
		return
	}
	oldX, oldY := g.vars.Get(x), g.vars.Get(y)
	g.vars.Set(x, oldY)
	g.vars.Set(y, oldX)
}

func (g *generator) uses(n int) (operands []mach.Operand) {
	for i := range n {
		o := mach.Operand{Value: g.value(), Constraint: pick(g.Rand, []mach.Constraint{mach.InReg, mach.InReg, mach.Anywhere})}
		if i > 0 && g.IntN(6) == 0 {
			o.Value = operands[g.IntN(min(i, 2))].Value
		} else if i > 1 && g.IntN(6) == 0 {
			o = mach.Operand{Loc: pinned.Loc()}
		}
		operands = append(operands, o)
	}
	return operands
}

// plain appends an instruction that is not a call.
func (g *generator) plain() []mach.Operand {
	var flags mach.Flags
	var defs []mach.Operand
	uses := g.uses(g.IntN(4))
	if len(uses) > 0 && g.IntN(2) == 0 {
		class := mach.ClassOf(g.TypeOf(uses[0].Value))
		defs = append(defs, mach.Operand{Value: g.fresh(g.TypeOf(uses[0].Value)), Role: mach.Def, Constraint: mach.Tied})
		if len(uses) > 1 && mach.ClassOf(g.TypeOf(uses[1].Value)) == class && g.IntN(2) == 0 {
			flags = mach.Commutes
		}
		return g.add(flags, append(defs, uses...))
	}
	for range g.IntN(3) {
		role := pick(g.Rand, []mach.Role{mach.Def, mach.Def, mach.EarlyDef})
		defs = append(defs, mach.Operand{Value: g.fresh(pick(g.Rand, g.types)), Role: role})
	}
	operands := append(defs, uses...)
	if g.IntN(4) == 0 {
		g.fixSome(operands)
	}
	return g.add(flags, operands)
}

// fixSome ties some operands to registers. A late definition may take a use's.
func (g *generator) fixSome(operands []mach.Operand) {
	var taken [mach.EarlyDef + 1]mach.RegSet
	for i, o := range operands {
		regs := slices.Collect(g.convention.Allocatable[mach.ClassOf(g.TypeOf(o.Value))].All)
		r, barred := pick(g.Rand, regs[:pick(g.Rand, []int{2, len(regs)})]), taken[o.Role]|taken[mach.EarlyDef]
		if o.Role == mach.EarlyDef {
			barred |= taken[mach.Def]
		}
		if o.Value != ssa.None && !barred.Has(r) && g.IntN(3) > 0 {
			taken[o.Role] |= r.Set()
			operands[i].Constraint, operands[i].Loc = mach.Fixed, r.Loc()
		}
	}
}

func (g *generator) arguments(stack mach.Kind) (operands []mach.Operand) {
	var types []ssa.Type
	for range g.IntN(pick(g.Rand, []int{3, 3, 14})) {
		v := g.value()
		operands, types = append(operands, mach.Operand{Value: v, Constraint: mach.Fixed}), append(types, g.TypeOf(v))
	}
	var passing mach.Passing
	g.convention.Assign(&passing, types, nil, stack)
	for i, loc := range passing.Params {
		operands[i].Loc = loc
	}
	return operands
}

// fixedDefs returns up to n parameters or results in registers.
func (g *generator) fixedDefs(n int) (operands []mach.Operand) {
	left := g.convention.Args
	for range n {
		t := pick(g.Rand, g.types)
		if regs := &left[mach.ClassOf(t)]; len(*regs) > 0 {
			operands = append(operands, mach.Operand{Value: g.fresh(t), Loc: (*regs)[0].Loc(), Role: mach.Def, Constraint: mach.Fixed})
			*regs = (*regs)[1:]
		}
	}
	return operands
}

// call appends a call. If it has a handler, the code goes on in a new block.
func (g *generator) call() {
	operands := append(g.fixedDefs(g.IntN(3)), g.arguments(mach.Outgoing)...)
	if g.IntN(4) > 0 {
		g.assign(g.add(mach.Call, operands))
		return
	}
	from, returned, handler := g.Block, g.NewBlock(), g.NewBlock()
	g.add(mach.Call|mach.Throws, operands)
	stackResult := g.add(0, []mach.Operand{{Value: g.fresh(pick(g.Rand, g.types)), Role: mach.Def}})
	g.add(0, nil)
	from.MoveSuccs(returned)
	from.AddSucc(returned)
	from.AddSucc(handler)
	g.End(ssa.Inst{Op: ssa.Invoke})

	g.Block, handler.Cold = handler, true
	g.vars.Enter(handler)
	caught := g.convention.Args[mach.Integer][0].Loc()
	g.assign(g.add(0, []mach.Operand{{Value: g.fresh(ssa.Ref), Loc: caught, Role: mach.Def, Constraint: mach.Fixed}}))
	g.add(0, nil)
	if len(returned.Succs) > 0 {
		g.Jump(pick(g.Rand, returned.Succs).Block)
	} else {
		g.End(ssa.Inst{Op: ssa.Return})
	}

	g.Block = returned
	g.vars.Enter(returned)
	g.assign(operands)
	g.assign(stackResult)
}

// collect replaces the stand-ins with their instructions.
func (g *generator) collect(f *mach.Func) {
	for _, b := range g.Blocks {
		start := uint32(len(f.Insts))
		for _, v := range b.Insts {
			inst, ok := g.insts[v]
			if !ok {
				continue
			}
			first, uses := uint32(len(f.Operands)), g.Args(v)
			for _, o := range inst.operands {
				if o.Role == mach.Use {
					o.Value, uses = uses[0], uses[1:]
				}
				f.Operands = append(f.Operands, o)
			}
			f.Insts = append(f.Insts, mach.Inst{Operands: mach.Range{Start: first, End: uint32(len(f.Operands))}, Flags: inst.flags})
		}
		f.Code = append(f.Code, mach.Range{Start: start, End: uint32(len(f.Insts))})
	}
}
