package ssa

// An Event is what a Report tells a listener about a call of the function in its Aux.
// It is the instruction's Imm.
//
// A Report's operands are slots: integers and references, with floats as their bits and a vector as
// two halves. It has at most ReportSlots of them, so that all fit in registers.
type Event uint8

// The events.
const (
	// EventSlots has a full run of operands, and only says that they precede those of the next
	// Report. It runs no listener, so nothing moves what their references point to.
	EventSlots    Event = iota
	EventEnter          // its operands are the arguments
	EventReturn         // its operands are the results
	EventTailCall       // it has no operands
	EventThrow          // its operand is the exception that is leaving the function
)

// ReportSlots is the most operands that one Report has.
const ReportSlots = 4
