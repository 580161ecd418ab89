package ssa

import (
	"fmt"

	"github.com/tamarack/tamarack/internal/contract/trap"
)

// An instruction has two fields for what is not an operand: the 32 bits of Aux, and the 64
// of Imm. Its operation's row in the table says what each holds.

// An Aux is made by the function for its kind, such as SpaceAux, and read by the method of
// Inst for that kind, such as Inst.Space. With the build tag ssacheck, reading the wrong
// kind panics.
type Aux struct{ bits uint32 }

// An AuxKind says what an instruction's Aux holds.
type AuxKind uint8

// The kinds of Aux.
const (
	NoAux AuxKind = iota
	// AuxIndex names something outside the function. At the Wasm level that is the wasm
	// instruction's first index. At the other levels it is a symbol.
	AuxIndex
	AuxSpace
	AuxTrap
	AuxOp // the operation that Go is to perform
	AuxAlignment
	// AuxHint is advice, which changes no result. Phis with equal hints are best kept in
	// one place. For an Add, see RunningTotal.
	AuxHint
	AuxCases // see Func.Cases
)

// An ImmKind says what an instruction's Imm holds.
type ImmKind uint8

// The kinds of Imm.
const (
	NoImm     ImmKind = iota
	ImmBits           // of a constant
	ImmNumber         // a lane, a parameter, a result, a field, a size, or a second index
	ImmOffset         // what an access adds to its address
	ImmType           // a wasm.ValType
	ImmCases          // see Func.Cases
)

// RunningTotal, as the hint of an Add of a constant, says that the sum takes its
// operand's place. To fold it into a later sum would keep both in registers.
const RunningTotal = 1

// IndexAux returns an Aux of the kind AuxIndex.
func IndexAux(index uint32) Aux { return Aux{index} }

// SpaceAux returns an Aux of the kind AuxSpace.
func SpaceAux(space Space) Aux { return Aux{uint32(space)} }

// TrapAux returns an Aux of the kind AuxTrap.
func TrapAux(code trap.Code) Aux { return Aux{uint32(code)} }

// OpAux returns an Aux of the kind AuxOp.
func OpAux(op Op) Aux { return Aux{uint32(op)} }

// AlignmentAux returns an Aux of the kind AuxAlignment.
func AlignmentAux(bytes uint32) Aux { return Aux{bytes} }

// HintAux returns an Aux of the kind AuxHint.
func HintAux(hint uint32) Aux { return Aux{hint} }

// Bits returns an Aux of any kind as a number, for hashing it or handing it to the runtime.
func (a Aux) Bits() uint32 { return a.bits }

// Index returns what inst names.
func (inst *Inst) Index() uint32 { return inst.aux(AuxIndex) }

// Space returns what inst accesses.
func (inst *Inst) Space() Space { return Space(inst.aux(AuxSpace)) }

// TrapCode returns the reason for which inst traps.
func (inst *Inst) TrapCode() trap.Code { return trap.Code(inst.aux(AuxTrap)) }

// Performed returns the operation that a CallRuntime leaves to Go.
func (inst *Inst) Performed() Op { return Op(inst.aux(AuxOp)) }

// Alignment returns that of the stack memory which inst provides.
func (inst *Inst) Alignment() uint32 { return inst.aux(AuxAlignment) }

// Hint returns the advice that inst carries, or zero.
func (inst *Inst) Hint() uint32 { return inst.aux(AuxHint) }

// NumCases returns the length of a Switch's table.
func (inst *Inst) NumCases() uint32 { return inst.aux(AuxCases) }

func (inst *Inst) aux(kind AuxKind) uint32 {
	if checksAux && ops[inst.Op].Aux != kind {
		panic(fmt.Sprintf("the Aux of %v is of kind %d, but is read as %d", inst.Op, ops[inst.Op].Aux, kind))
	}
	return inst.Aux.bits
}
