package interp

import (
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A function is compiled code. It never changes. Its frame has these slots:
//
//	0              always zero
//	firstArg...    the parameters, which the results replace; then the other values
//	out            slot 0 of a callee's frame
//	out+firstArg   the callee's parameters and results, up to size
//
// So frames overlap, and a call passes its arguments in place. The slots from out+firstArg on
// also receive the operands of an opPerform, and a caught exception.
type function struct {
	code      []instr
	out, size uint32
	module    *module
	sites     []site
	tables    []uint32    // the targets of all switches
	vectors   [][2]uint64 // the vector constants
	roots     []root
}

const (
	firstArg    = 1 // the slot of the first parameter
	vectorSlots = 2 // the most slots that a value takes
)

// A site holds the details of a call or an opPerform, which do not fit in an instr.
type site struct {
	args []operand // one for each slot
	// These three are those of the IR instruction.
	imm    uint64
	aux    uint32
	result ssa.Type

	callee  *canon.Type // the type that an indirect call expects
	catches bool        // the call has a handler
	handler uint32      // the pc of that handler
}

// An operand is the sum of a slot and a constant. With slot 0, it is just the constant.
type operand struct {
	slot uint32
	imm  uint64
}

// A root is a slot that holds a reference which the collector must update.
type root struct {
	slot  uint32
	spans spans // the pcs of the instructions that the reference must survive
}

// gather copies a site's operands to where a callee's parameters are. The slots r start with
// those of fn's frame.
func (fn *function) gather(r []uint64, s *site) {
	to := int(fn.out + firstArg)
	for i, arg := range s.args {
		r[to+i] = r[arg.slot] + arg.imm
	}
}

// bytes estimates the memory that fn takes, from the sizes of its parts on a 64-bit system.
func (fn *function) bytes() int {
	const functionBytes, instrBytes, siteBytes, targetBytes = 160, 32, 64, 4
	const vectorBytes, rootBytes, operandBytes, spanBytes = 16, 32, 16, 8
	bytes := functionBytes + instrBytes*len(fn.code) + targetBytes*len(fn.tables) + vectorBytes*len(fn.vectors)
	for i := range fn.sites {
		bytes += siteBytes + operandBytes*len(fn.sites[i].args)
	}
	for i := range fn.roots {
		bytes += rootBytes + spanBytes*len(fn.roots[i].spans)
	}
	return bytes
}
