package mach

import "github.com/tamarack/tamarack/internal/ir"

// A Convention is what the allocator knows of a target: its registers, and how
// calls use them.
//
// Results use the same registers as arguments. What does not fit goes into one
// area that the caller reserves at the bottom of its frame: arguments from its
// low end, results at its high end. The callee pops the part below the results.
// So a tail call may change the area's size, while its high end stays put.
type Convention struct {
	Allocatable [NumClasses]RegSet
	CalleeSaved RegSet
	Args        [NumClasses][]Reg
	// Scratch holds a register of each class that is not allocated, for breaking
	// cycles of moves. If a class has Nowhere, the target can swap its registers.
	Scratch [NumClasses]Loc
}

// A Passing says where the arguments and results of one signature are.
type Passing struct {
	Params, Results []Loc
	Area            uint32 // bytes on the stack
	Popped          uint32 // of those, by the callee
}

// Assign fills p for a signature. Stack locations get the given kind.
func (c *Convention) Assign(p *Passing, params, results []ir.Type, stack Kind) {
	var paramBytes, resultBytes uint32
	p.Params, paramBytes = c.assign(p.Params[:0], params, stack)
	p.Results, resultBytes = c.assign(p.Results[:0], results, stack)
	p.Area = max(paramBytes, resultBytes)
	p.Popped = p.Area - resultBytes
	for i, loc := range p.Results {
		if !loc.IsReg() {
			p.Results[i] = At(stack, loc.Index()+p.Popped)
		}
	}
}

func (c *Convention) assign(locs []Loc, types []ir.Type, stack Kind) (_ []Loc, bytes uint32) {
	regs := c.Args
	for _, t := range types {
		if left := &regs[ClassOf(t)]; len(*left) > 0 {
			locs, *left = append(locs, (*left)[0].Loc()), (*left)[1:]
		} else {
			locs, bytes = append(locs, At(stack, bytes)), bytes+SlotSize(t)
		}
	}
	return locs, bytes
}
