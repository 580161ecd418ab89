package mach

import (
	"github.com/tamarack/tamarack/internal/contract/callconv"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A Convention is what the allocator knows of a target: its registers, and how
// calls use them. Package callconv has the rules by which values are placed.
type Convention struct {
	Allocatable   [NumClasses]RegSet
	CalleeSaved   RegSet
	Args, Results [NumClasses][]Reg
	CallerPops    bool // as in C, where no results are on the stack
	AlignsStack   bool // the area, and the part that is popped, are multiples of 16
	// Scratch holds a register of each class that is not allocated, for breaking
	// cycles of moves. If a class has Nowhere, the target can swap its registers.
	Scratch [NumClasses]Loc
	DWARF   DWARFRegisters // only for C
}

// DWARFRegisters holds the numbers by which stack maps and unwind tables name registers.
type DWARFRegisters struct{ SP, FP, ReturnAddress uint16 }

// A Passing says where the arguments and results of one signature are.
type Passing struct {
	Params, Results []Loc
	Area            uint32 // bytes on the stack
	Popped          uint32 // of those, by the callee
}

// Assign fills p for a signature. Stack locations get the given kind.
func (c *Convention) Assign(p *Passing, params, results []ssa.Type, stack Kind) {
	var paramBytes, resultBytes uint32
	p.Params, paramBytes = assign(p.Params[:0], params, c.Args, stack)
	p.Results, resultBytes = assign(p.Results[:0], results, c.Results, stack)
	p.Area, p.Popped = callconv.Area(paramBytes, resultBytes, c.AlignsStack)
	if c.CallerPops {
		p.Popped = 0
	}
	for i, loc := range p.Results {
		if !loc.IsReg() {
			p.Results[i] = At(stack, loc.Index()+p.Popped)
		}
	}
}

func assign(locs []Loc, types []ssa.Type, regs [NumClasses][]Reg, stack Kind) (_ []Loc, bytes uint32) {
	placer := callconv.Placer{Integers: len(regs[Integer]), Vectors: len(regs[Vector])}
	for _, t := range types {
		index, inRegister := placer.Next(t)
		if inRegister {
			locs = append(locs, regs[ClassOf(t)][index].Loc())
		} else {
			locs = append(locs, At(stack, index))
		}
	}
	return locs, placer.StackBytes
}
