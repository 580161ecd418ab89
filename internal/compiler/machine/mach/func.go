package mach

import (
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// A Func is a function in machine instructions. Of IR it uses the blocks with
// their edges and phis, each value's type, and which values are constants.
type Func struct {
	IR         *ssa.Func
	Graph      cfg.Graph // after Analyze
	Convention *Convention
	Code       []Range // by block: its Insts, the last of which leaves it
	Insts      []Inst
	Operands   []Operand
	// ListPositions asks that the listing give each instruction's source.
	ListPositions bool
	// Checked says that the code has explicit bounds checks, so that no access can fault, and asks
	// that prologues check for stack overflow.
	Checked bool

	Allocation
}

// A Range is a half-open range of indices.
type Range struct{ Start, End uint32 }

// An Inst is one machine instruction. The allocator reads only Operands and Flags. The other fields
// belong to the target, which may reuse them for its pseudo-instructions.
type Inst struct {
	Operands Range // in Func.Operands
	Flags    Flags
	Size     uint8 // of the operands, in bytes
	Op       uint16
	Cond     uint8
	Scale    uint8 // the shift of an address's index
	Disp     int32 // the displacement of an address
	Pos      ssa.Pos
	Imm      int64
}

// Flags are the properties of an instruction.
type Flags uint8

// The properties.
const (
	HasFixed Flags = 1 << iota // it has an operand that is Fixed
	// A Call has only Fixed operands. It destroys the registers that are not
	// callee-saved, and is a safepoint: references survive it only in the slots
	// that its stack map lists.
	Call
	// Throws marks the call in a block that ends in an ssa.Invoke. Control may go
	// from the call to the second successor, with every register destroyed.
	Throws
	Commutes   // see Tied
	ReadsFlags // the moves before it must keep the condition flags
	Faults     // it accesses linear memory, so a fault in it is a trap of the guest
	Wraps      // the guest's part of its address is cut to 32 bits
)

// An Operand is a value that an instruction reads or writes.
type Operand struct {
	// Value is None for a register that is not allocated, and already in Loc.
	Value      ssa.Value
	Loc        Loc
	Role       Role
	Constraint Constraint
	Field      uint8 // the target's: where in the encoding it goes
}

// A Role says what an instruction does with an operand.
type Role uint8

// The roles. Definitions come before uses in an instruction's operands.
const (
	Use      Role = iota
	Def           // written after all uses are read
	EarlyDef      // may be written before, so it shares no register with them
)

// A Constraint says where an operand may be.
type Constraint uint8

// The constraints.
const (
	InReg Constraint = iota
	// Anywhere is for uses: a register, a slot, or a Constant location.
	Anywhere
	// Fixed operands have their Loc from the start: a register or, for uses, a
	// place for a stack argument. No operand that is not Fixed shares a register
	// with one that is.
	Fixed
	// Tied is for a definition that is operand 0. The instruction copies operand
	// 1 to it, unless it is there already, and then reads its other uses. If the
	// instruction Commutes, operand 2 may take the part of operand 1.
	Tied
)

// OperandsOf returns inst's operands.
func (f *Func) OperandsOf(inst *Inst) []Operand {
	return f.Operands[inst.Operands.Start:inst.Operands.End]
}

// An Allocation is what the register allocator adds to a Func, besides the Loc
// of each operand.
type Allocation struct {
	Order []*ssa.Block // hot blocks, then cold ones
	Moves []Move
	// Before holds the moves that precede each instruction. Those of a block's
	// first instruction run after the moves on the edge that led there.
	Before []Range
	// OnEdge holds the moves of each edge, which also give phis their values.
	// Those of b's successor i are at FirstEdge[b.ID]+i.
	OnEdge    []Range
	FirstEdge []uint32
	// StackMaps holds for each Call, as a range of RefSlots, the slots of the
	// references that live across it. It is empty if there are none at all.
	StackMaps []Range
	RefSlots  []Loc
	// Pinned says that every stack map is all of RefSlots, live or not. The entry block
	// makes those slots null before its first call, and they only ever hold references.
	Pinned    bool
	SlotBytes uint32
	Saved     RegSet // the callee-saved registers that the function writes
}

// A Move copies a value, from any kind of location to any but Constant. A move
// between two places in memory or from a Constant may use Convention.Scratch.
type Move struct {
	From, To Loc
	Type     ssa.Type
	Swap     bool // it exchanges two registers instead
}

// EdgeMoves returns the moves on b's outgoing edge i.
func (f *Func) EdgeMoves(b *ssa.Block, i int) []Move {
	r := f.OnEdge[int(f.FirstEdge[b.ID])+i]
	return f.Moves[r.Start:r.End]
}

// MovesBefore returns the moves that precede instruction i.
func (f *Func) MovesBefore(i uint32) []Move { return f.Moves[f.Before[i].Start:f.Before[i].End] }

// StackMap returns the slots that hold live references during the call i.
func (f *Func) StackMap(i uint32) []Loc {
	if len(f.StackMaps) == 0 {
		return nil
	}
	return f.RefSlots[f.StackMaps[i].Start:f.StackMaps[i].End]
}
