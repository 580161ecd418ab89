package codegen

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Emission writes a function's blocks in the order that mach.Layout chooses, then its stubs, then
// its constants and jump tables. Label i is the block with ID i.
//
// Alongside the code it records events for the runtime: the source position of whatever may trap or
// call, and each change of the depth. The depth is the distance from the stack pointer up to the
// return address. It lets the runtime walk the stack from any instruction without a frame pointer,
// so whatever moves the stack pointer must call SetDepth straight after.

// An Emitter encodes one allocated function at a time, reusing its buffers.
type Emitter struct {
	mach.Tables
	mach.Layout
	*mach.Func
	*Frame
	encoder Encoder
	buffer  *mach.Buffer
	// OnLabel, if set, is told of each block and, with nil, of each stub as it starts.
	OnLabel func(*ssa.Block)
	// RecordsFromFramePointer makes the stack maps of native objects relative to the frame pointer.
	// It is for targets on which a collector cannot work out a caller's stack pointer.
	RecordsFromFramePointer bool

	Block *ssa.Block // the block being emitted, or the one that the current stub belongs to
	Next  *ssa.Block // the block that follows in the code, or nil
	Depth uint32     // how far the return address is above the stack pointer
	// The Depth before and after the prologue.
	bareDepth, framedDepth uint32

	stubs      []stub
	jumpTables []jumpTable
	entries    []mach.Label // of all the jump tables
	constants  []ssa.Value  // those in the pool, in order
	pool       []mach.Label // by value: a constant's place, or 0 until it is used
	marked     ssa.Pos      // the position in the latest event
	origins    []origin     // only with ListPositions
}

// vicinity is how far an instruction's source position may be from the last one recorded before it
// gets an event of its own. These events let a profile tell lines and inlined calls apart in code
// that neither calls nor traps.
const vicinity = 16

// An Encoder is a target's part of emission.
type Encoder interface {
	Caller
	// Prologue sets up the frame. It may be called on several edges: see mach.Layout.
	Prologue()
	// SavedInC returns the DWARF numbers of the registers that the prologue saves, from the
	// highest address down.
	SavedInC() []uint16
	// AlignLoop pads the code before a hot loop.
	AlignLoop()
	Jump(target mach.Label)
	// EmitMoves encodes the allocator's moves. With keepFlags they must leave the flags alone.
	EmitMoves(moves []mach.Move, keepFlags bool)
	// EmitInst encodes any instruction but OpEntry, OpCaught, OpCall, OpJump and OpTrap.
	EmitInst(i uint32, inst *mach.Inst)
	// EmitTrap raises a trap. Control does not come back.
	EmitTrap(code trap.Code, pos ssa.Pos)
	// EmitRare encodes the body of a stub that the target asked for with RareStub.
	EmitRare(inst *mach.Inst)
}

// Begin starts on the function that s has selected, once its registers are allocated.
func (e *Emitter) Begin(encoder Encoder, buffer *mach.Buffer, s *Selector) {
	e.encoder = encoder
	e.buffer = buffer
	e.Func = s.Func
	e.Frame = &s.Frame
	buffer.Reset(len(e.IR.Blocks))
	e.Reset()
	e.marked = 0
	e.origins = e.origins[:0]
	e.stubs = e.stubs[:0]
	e.jumpTables = e.jumpTables[:0]
	e.entries = e.entries[:0]
	e.constants = e.constants[:0]
	e.pool = container.Zeroed(e.pool, len(e.IR.Insts))
	if e.InC {
		e.Outgoing = AlignUp(e.Outgoing, CStackAlign)
		e.FramePointer = e.FramePointer || e.Locals > 0
	}
}

// Run appends the function's code and tables to p. The Depth is bare on entry and framed after the
// prologue. The function pad appends n bytes of instructions that do nothing.
func (e *Emitter) Run(p *machcode.Piece, bare, framed uint32, pad func(code []byte, n int) []byte) {
	e.Depth = bare
	e.bareDepth, e.framedDepth = bare, framed
	// The unwind tables of a native object describe a single prologue, at the entry.
	shrinkWrap := framed != bare && !e.InC
	e.Plan(e.Func, shrinkWrap, needsFrame)
	if e.Framed[0] {
		e.encoder.Prologue()
	}
	prologueEnd := e.buffer.Here()
	for i, block := range e.Placed {
		e.Block, e.Next = block, nil
		if i+1 < len(e.Placed) {
			e.Next = e.Placed[i+1]
		}
		e.emitBlock(block)
	}
	e.Next = nil
	for i := 0; i < len(e.stubs); i++ { // a stub may add others
		e.emitStub(e.stubs[i])
	}
	e.emitData()
	p.Code = e.buffer.Finish(p.Code, pad)
	p.FrameSize = framed
	p.Popped = e.Own.Popped
	e.Write(p, e.buffer)
	if e.InC {
		p.Prologue = machcode.Prologue{End: e.buffer.Offset(prologueEnd), Saved: e.encoder.SavedInC(), Dynamic: e.Dynamic}
	}
}

// needsFrame reports whether inst needs the stack frame even if none of its operands is there.
func needsFrame(inst *mach.Inst) bool {
	return inst.Op == OpCall || inst.Op == OpTailCall && inst.Disp != 0
}

func (e *Emitter) emitBlock(b *ssa.Block) {
	if e.WorthAligning(b) {
		e.encoder.AlignLoop()
	}
	e.buffer.Bind(mach.Label(b.ID))
	if e.OnLabel != nil {
		e.OnLabel(b)
	}
	if e.Framed[b.ID] {
		e.SetDepth(e.framedDepth)
	} else {
		e.SetDepth(e.bareDepth)
	}
	for i := e.Code[b.ID].Start; i < e.Code[b.ID].End; i++ {
		inst := &e.Insts[i]
		e.noteOrigin(inst.Pos)
		// Positions are unsigned, so one comparison tests the distance in both directions.
		hasStrayed := inst.Pos-e.marked+vicinity > 2*vicinity && inst.Pos != 0
		if hasStrayed && inst.Flags&mach.Faults == 0 { // an access that faults marks its own position
			e.MarkTrap(trap.None, inst.Pos)
		}
		e.encoder.EmitMoves(e.MovesBefore(i), inst.Flags&mach.ReadsFlags != 0)
		switch inst.Op {
		case OpEntry:
		case OpCaught:
			e.encoder.ReloadPinned()
		case OpCall:
			e.emitCall(i, inst)
		case OpJump:
			e.Follow(0)
		case OpTrap:
			e.encoder.EmitTrap(trap.Code(inst.Imm), inst.Pos)
		default:
			e.encoder.EmitInst(i, inst)
		}
	}
}

// Follow takes the current block's edge i. It emits the prologue if the edge opens the frame, then
// the edge's moves, then a jump unless the target comes next.
func (e *Emitter) Follow(i int) {
	if e.OpensFrame(e.Block, i) {
		e.encoder.Prologue()
	}
	e.encoder.EmitMoves(e.EdgeMoves(e.Block, i), false)
	if target := e.Target(e.Block, i); target != e.Next {
		e.encoder.Jump(mach.Label(target.ID))
	}
}

// EdgeLabel returns where to jump in order to take the current block's edge i: the target itself,
// or a stub if the edge needs code.
func (e *Emitter) EdgeLabel(i int) mach.Label {
	if e.IsPlain(e.Block, i) {
		return mach.Label(e.Target(e.Block, i).ID)
	}
	return e.addStub(stub{kind: alongEdge, edge: i})
}

// SetDepth records where the return address is from here on.
func (e *Emitter) SetDepth(depth uint32) {
	if depth != e.Depth {
		e.Depth = depth
		e.AddEvent(e.buffer.Here(), machcode.Event{Kind: machcode.Depth, Value: depth})
	}
}

// MarkPosition records the source of the next instruction.
func (e *Emitter) MarkPosition(pos ssa.Pos) {
	e.marked = pos
	e.AddEvent(e.buffer.Here(), machcode.Event{Kind: machcode.Position, Value: uint32(pos)})
}

// MarkTrap records what the next instruction, a call of machcode.TrapStub, reports.
func (e *Emitter) MarkTrap(code trap.Code, pos ssa.Pos) {
	e.marked = pos
	e.AddEvent(e.buffer.Here(), machcode.Event{Kind: machcode.TrapPoint, Trap: code, Value: uint32(pos)})
}
