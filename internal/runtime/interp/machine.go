package interp

import (
	"context"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/numeric"
)

// pollInterval is how many jumps and calls a guest makes between polls.
const pollInterval = 1024

// NewMachine returns an interpreter for the code that Compile returns.
func NewMachine(s *store.Store) store.Machine { return &machine{store: s, depth: -1} }

// A machine runs the guest code of one store.
type machine struct {
	store  *store.Store
	stack  []uint64    // the slots of all frames
	frames []callFrame // those up to and including depth are in use
	depth  int         // -1 if nothing runs
	top    *callFrame  // frames[depth]

	// run sets these two before each dispatch.
	instance *store.Instance // that of top
	memory   []byte          // the instance's first memory, as large as it was then

	targets   []target // a cache, by the number of a function's record in the store
	untilPoll int      // how many more jumps and calls may come before the next poll
}

// HostEntry implements store.Machine.
func (*machine) HostEntry(*canon.Type) uint64 { return 0 }

// Interrupt implements store.Machine. The interpreter polls by itself.
func (*machine) Interrupt() {}

// YieldEntry implements store.Machine.
func (*machine) YieldEntry() uint64 { return 0 }

// MemoryMoved implements store.Machine. The interpreter asks for the memory after each call to Go.
func (*machine) MemoryMoved() {}

// Forget implements store.Machine.
func (m *machine) Forget() { m.targets = nil }

// Rest implements store.Machine.
func (m *machine) Rest() { *m = machine{store: m.store, depth: -1} }

// boundary is the function of the frame that lies below each call from Go. It looks as if it had
// made that call, so the callee's return needs no special case: it leads to the opExit. The frame
// shares its slots with the callee's.
var boundary = function{code: []instr{{opcode: opCall, d: firstArg}, {opcode: opExit}}, size: firstArg + 1}

// Call implements store.Machine.
func (m *machine) Call(ctx context.Context, f *store.Func, slots []uint64) error {
	var base uint32
	if m.depth >= 0 {
		base = m.top.base + m.top.fn.size
	}
	defer m.endCall(m.store.Level(), m.depth)
	if pushed := m.push(&boundary, f.Instance, base); !pushed {
		return &store.Trap{Code: trap.StackExhausted}
	}
	m.top.pc = 1 // after the opCall
	callee, err := m.target(ctx, f.Ref)
	if err != nil {
		return &store.Stopped{Err: err}
	}
	if pushed := m.push(callee.fn, f.Instance, base); !pushed {
		return &store.Trap{Code: trap.StackExhausted}
	}
	copy(m.stack[base+firstArg:], slots[:f.ParamSlots])
	if err := m.run(ctx); err != nil {
		return err
	}
	copy(slots[:f.ResultSlots], m.stack[base+firstArg:])
	return nil
}

// endCall removes the frames of a call from Go. If a host function has panicked, it adds the
// guest's frames to the panic. It must be deferred, since it recovers.
func (m *machine) endCall(level *store.Level, depth int) {
	if level.InHost() {
		level.Finish()
		defer m.store.Abandon(recover(), m.trace())
	}
	m.unwindTo(depth)
}

// An uncaught is the error for an exception that has unwound all frames down to the boundary.
type uncaught struct{ *store.Exception }

// run runs the top frame until it returns to the boundary. It alternates between dispatch and the
// slow path.
func (m *machine) run(ctx context.Context) error {
	for {
		m.instance = m.top.instance
		if len(m.instance.Memories) > 0 {
			m.memory = m.instance.Memories[0].Bytes()
		}
		var err error
		switch in := m.dispatch(); {
		case in == nil:
			m.untilPoll = pollInterval
			err = m.store.Poll(ctx)
			if err != nil {
				m.top.pc++ // A trace shows the instruction before the pc.
			}
		case in.opcode == opExit:
			return nil
		default:
			err = m.slowPath(ctx, in)
		}
		if err == nil {
			continue
		}
		if thrown, ok := err.(uncaught); ok {
			return thrown.Exception
		}
		return store.Failure(err, m.trace())
	}
}

// slowPath does an instruction that dispatch has returned.
func (m *machine) slowPath(ctx context.Context, in *instr) error {
	r := m.stack[m.top.base:]
	x, y := r[in.a], r[in.b]+in.imm
	switch {
	case in.shape.IsVector() && in.op.Has(ssa.Regular):
		m.runVectors(in, r)
	case in.op.Has(ssa.IsCall):
		return m.call(ctx, in, x)
	case in.opcode == opPerform:
		site := &m.top.fn.sites[in.c]
		m.top.fn.gather(r, site)
		slots := r[m.top.fn.out+firstArg:]
		if err := m.perform(ctx, in, site, slots); err != nil {
			return err
		}
		for i := range slotCount(site.result) {
			r[in.d+i] = slots[i]
		}
	case in.opcode == opFuelSet:
		return trap.OutOfFuel
	case in.opcode == opReturn: // to another instance
		r[firstArg] = y
		m.leave(r[firstArg:][:1])
	case in.opcode.isAccess():
		return m.retryAccess(in, x, y)
	default:
		result, code := numeric.Scalar(in.op, in.shape, x, y)
		if code != trap.None {
			return code
		}
		r[in.d] = result
	}
	return nil
}

// runVectors does a vector operation and the opVectors that follow it. They come in runs, and a
// return to dispatch for each would cost more than the work.
func (m *machine) runVectors(in *instr, r []uint64) {
	code := m.top.fn.code
	for {
		result := numeric.EvalVector(in.op, in.shape, in.imm, vector(r, in.a), vector(r, in.b), vector(r, in.c))
		r[in.d] = result.Low
		if in.opcode != opToScalar {
			r[in.d+1] = result.High
		}
		in = &code[m.top.pc]
		if in.opcode != opVector {
			return
		}
		m.top.pc++
	}
}

func vector(r []uint64, slot uint32) numeric.Vector {
	return numeric.Vector{Low: r[slot], High: r[slot+1]}
}

// retryAccess handles an access that dispatch has found to be out of bounds. It traps, unless
// another thread has grown the memory meanwhile. Then dispatch runs the access again.
func (m *machine) retryAccess(in *instr, x, y uint64) error {
	if in.op == ssa.Store {
		y = uint64(in.d)
	}
	end := in.address(x+y) + uint64(in.shape.Size())
	if end > uint64(len(m.instance.Memories[0].Bytes())) {
		return trap.MemoryOutOfBounds
	}
	m.top.pc--
	return nil
}
