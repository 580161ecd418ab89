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

type machine struct {
	store     *store.Store
	stack     []uint64
	frames    []frame // those up to depth are in use
	depth     int
	top       *frame
	instance  *store.Instance // top's, while dispatch runs
	memory    []byte          // that instance's first, as large as it was when dispatch began
	targets   []target        // by function record
	untilPoll int
}

// HostEntry implements store.Machine.
func (*machine) HostEntry(*canon.Type) uint64 { return 0 }

// Interrupt implements store.Machine. The interpreter polls by itself.
func (*machine) Interrupt() {}

// YieldEntry implements store.Machine.
func (*machine) YieldEntry() uint64 { return 0 }

// Rest implements store.Machine.
func (m *machine) Rest() { *m = machine{store: m.store, depth: -1} }

// boundary is the function of the frame below a call from Go. It seems to have
// made that call, and shares its slots with the callee.
var boundary = function{code: []instr{{opcode: opCall, d: firstArg}, {opcode: opExit}}, size: firstArg + 1}

// Call implements store.Machine.
func (m *machine) Call(ctx context.Context, f *store.Func, slots []uint64) error {
	var base uint32
	if m.depth >= 0 {
		base = m.top.base + m.top.fn.size
	}
	defer m.endCall(m.store.Level(), m.depth)
	if !m.push(&boundary, f.Instance, base) {
		return &store.Trap{Code: trap.StackExhausted}
	}
	m.top.pc = 1
	callee, err := m.target(ctx, f.Ref)
	if err != nil {
		return &store.Stopped{Err: err}
	}
	if !m.push(callee.fn, f.Instance, base) {
		return &store.Trap{Code: trap.StackExhausted}
	}
	copy(m.stack[base+firstArg:], slots[:f.ParamSlots])
	if err := m.run(ctx); err != nil {
		return err
	}
	copy(slots[:f.ResultSlots], m.stack[base+firstArg:])
	return nil
}

// endCall must be deferred. It adds the guest's frames to a host function's panic.
func (m *machine) endCall(level *store.Level, depth int) {
	if level.InHost() {
		level.Finish()
		defer m.store.Repanic(recover(), m.trace())
	}
	m.unwindTo(depth)
}

// An uncaught exception has left all frames down to the boundary.
type uncaught struct{ *store.Exception }

// run runs the top frame until it returns to the boundary.
func (m *machine) run(ctx context.Context) error {
	for {
		if m.instance = m.top.instance; len(m.instance.Memories) > 0 {
			m.memory = m.instance.Memories[0].Bytes()
		}
		var err error
		switch in := m.dispatch(); {
		case in == nil:
			m.untilPoll = pollInterval
			if err = m.store.Poll(ctx); err != nil {
				m.top.pc++ // a trace shows the instruction before it
			}
		case in.opcode == opExit:
			return nil
		default:
			err = m.finish(ctx, in)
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

// finish does an instruction that dispatch has not.
func (m *machine) finish(ctx context.Context, in *instr) error {
	r := m.stack[m.top.base:]
	x, y := r[in.a], r[in.b]+in.imm
	switch {
	case in.shape.IsVector() && in.op.Has(ssa.Regular):
		// Operations on vectors come in runs, which are not worth a return to dispatch.
		for code := m.top.fn.code; ; m.top.pc++ {
			result := numeric.EvalVector(in.op, in.shape, in.imm, vector(r, in.a), vector(r, in.b), vector(r, in.c))
			if r[in.d] = result.Low; in.opcode != opToScalar {
				r[in.d+1] = result.High
			}
			if in = &code[m.top.pc]; in.opcode != opVector {
				break
			}
		}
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
	case in.opcode == opReturn:
		r[firstArg] = y
		m.leave(r[firstArg:][:1])
	case in.opcode >= opLoad8:
		if in.op == ssa.Store {
			y = uint64(in.d)
		}
		if in.address(x+y)+uint64(in.shape.Size()) > uint64(len(m.instance.Memories[0].Bytes())) {
			return trap.MemoryOutOfBounds
		}
		m.top.pc-- // another thread has grown the memory
	default:
		result, code := numeric.Scalar(in.op, in.shape, x, y)
		if code != trap.None {
			return code
		}
		r[in.d] = result
	}
	return nil
}

func vector(r []uint64, slot uint32) numeric.Vector {
	return numeric.Vector{Low: r[slot], High: r[slot+1]}
}

// gather copies a site's operands to where a callee's parameters are.
func (fn *function) gather(r []uint64, s *site) {
	to := int(fn.out + firstArg)
	for i, arg := range s.args {
		r[to+i] = r[arg.slot] + arg.imm
	}
}
