package codegen

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// An Emitter encodes an allocated function: its blocks, then the stubs for what
// is rare, then its constants and jump tables. Label i is the block with ID i.
type Emitter struct {
	mach.Tables
	mach.Layout
	*mach.Func
	*Frame
	encoder Encoder
	buffer  *mach.Buffer
	// OnLabel, if set, is told of each block and, with nil, of each stub as it starts.
	OnLabel func(*ssa.Block)
	// RecordsFromFramePointer is for targets on which a collector cannot tell a caller's
	// stack pointer from its callee's frame pointer.
	RecordsFromFramePointer bool

	Block *ssa.Block
	Next  *ssa.Block // the one that follows in the code
	Depth uint32     // how far the return address is above the stack pointer
	// The Depth before and after the prologue.
	bareDepth, framedDepth uint32

	stubs      []stub
	jumpTables []jumpTable
	entries    []mach.Label
	constants  []ssa.Value
	pool       []mach.Label // by constant; 0 until it is used
	marked     ssa.Pos      // by the latest event
	origins    []origin     // only with ListPositions
}

// vicinity is how far an instruction's position may be from the last one marked. It
// lets a profile tell lines and inlined calls apart in code that only computes.
const vicinity = 16

// An Encoder is a target's part of emission.
type Encoder interface {
	Caller
	Prologue()
	// SavedInC returns the Saved of an machcode.Prologue.
	SavedInC() []uint16
	AlignLoop()
	Jump(target mach.Label)
	EmitMoves(moves []mach.Move, keepFlags bool)
	// EmitInst encodes any instruction but OpEntry, OpCaught, OpCall, OpJump and OpTrap.
	EmitInst(i uint32, inst *mach.Inst)
	EmitTrap(code trap.Code, pos ssa.Pos)
	// EmitRare fills the stub of RareStub.
	EmitRare(inst *mach.Inst)
}

// Begin starts on the function that s has selected, once its registers are allocated.
func (e *Emitter) Begin(encoder Encoder, buffer *mach.Buffer, s *Selector) {
	e.encoder, e.buffer, e.Func, e.Frame = encoder, buffer, s.Func, &s.Frame
	buffer.Reset(len(e.IR.Blocks))
	e.Reset()
	e.origins, e.marked = e.origins[:0], 0
	e.stubs, e.jumpTables, e.entries, e.constants = e.stubs[:0], e.jumpTables[:0], e.entries[:0], e.constants[:0]
	e.pool = container.Zeroed(e.pool, len(e.IR.Insts))
	if e.InC {
		e.Outgoing = AlignUp(e.Outgoing, CStackAlign)
		e.FramePointer = e.FramePointer || e.Locals > 0
	}
}

// Run appends the code and its tables to p. It takes the Depth on entry and in the
// frame, and what pads code.
func (e *Emitter) Run(p *machcode.Piece, bare, framed uint32, pad func(code []byte, n int) []byte) {
	e.Depth, e.bareDepth, e.framedDepth = bare, bare, framed
	e.Plan(e.Func, framed != bare && !e.InC, needsFrame)
	if e.Framed[0] {
		e.encoder.Prologue()
	}
	prologueEnd := e.buffer.Here()
	for i, block := range e.Placed {
		if e.Block, e.Next = block, nil; i+1 < len(e.Placed) {
			e.Next = e.Placed[i+1]
		}
		e.emitBlock(block)
	}
	e.Next = nil
	for i := 0; i < len(e.stubs); i++ {
		e.emitStub(e.stubs[i])
	}
	e.emitData()
	p.Code = e.buffer.Finish(p.Code, pad)
	p.FrameSize, p.Popped = framed, e.Own.Popped
	if e.Write(p, e.buffer); e.InC {
		p.Prologue = machcode.Prologue{End: e.buffer.Offset(prologueEnd), Saved: e.encoder.SavedInC(), Dynamic: e.Dynamic}
	}
}

// needsFrame reports whether inst does, for other reasons than its operands.
func needsFrame(inst *mach.Inst) bool {
	return inst.Op == OpCall || inst.Op == OpTailCall && inst.Disp != 0
}

func (e *Emitter) emitBlock(b *ssa.Block) {
	if e.WorthAligning(b) {
		e.encoder.AlignLoop()
	}
	if e.buffer.Bind(mach.Label(b.ID)); e.OnLabel != nil {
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
		if inst.Pos-e.marked+vicinity > 2*vicinity && inst.Pos != 0 && inst.Flags&mach.Faults == 0 {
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

// Follow emits what happens on the current block's edge i, and goes along it.
func (e *Emitter) Follow(i int) {
	if e.OpensFrame(e.Block, i) {
		e.encoder.Prologue()
	}
	e.encoder.EmitMoves(e.EdgeMoves(e.Block, i), false)
	if target := e.Target(e.Block, i); target != e.Next {
		e.encoder.Jump(mach.Label(target.ID))
	}
}

// EdgeLabel returns where to jump in order to take the current block's edge i.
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

// StackOffset returns how far a place on the stack is above the stack pointer or,
// in a Dynamic frame, above the frame pointer.
func (e *Emitter) StackOffset(loc mach.Loc) (offset int32, fromFramePointer bool) {
	at := loc.Index()
	switch loc.Kind() {
	case mach.Outgoing:
		return int32(at), false
	case mach.Local:
		at += e.Outgoing
	case mach.Slot:
		at += e.Outgoing + e.Locals
	case mach.Incoming:
		at += e.Depth + Word
	}
	if e.Dynamic {
		at -= e.Depth - Word
	}
	return int32(at), e.Dynamic
}

// ContextOffset returns how far the copy of the context register is above the stack pointer.
func (e *Emitter) ContextOffset() uint32 { return e.Outgoing + e.SlotBytes }
