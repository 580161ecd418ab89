package legalize

import (
	"fmt"

	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// What a target cannot do is refused here, while the functions are still as their
// author wrote them.

// checkInstructions blames the first instruction of s for which fault returns a reason. rest is
// what follows the instruction in its block.
func checkInstructions(s *ssa.Symbol, fault func(f *ssa.Func, v ssa.Value, rest []ssa.Value) string) error {
	if s.Func == nil {
		return nil
	}
	for _, b := range s.Func.Blocks {
		for i, v := range b.Insts {
			if why := fault(s.Func, v, b.Insts[i+1:]); why != "" {
				return verify.At(s.Func, b, i, "%s", why)
			}
		}
	}
	return nil
}

// CheckWasm returns a *verify.Error if m uses what wasm lacks, with addresses of
// the type ptr.
func CheckWasm(m *ssa.Module, ptr ssa.Type) error {
	c := wasmChecker{ptr}
	for _, s := range m.Symbols {
		if fault := c.symbolFault(s); fault != "" {
			return verify.InSymbol(m, s, "%s", fault)
		}
		if err := checkInstructions(s, c.instructionFault); err != nil {
			return err
		}
	}
	return nil
}

type wasmChecker struct{ ptr ssa.Type }

// fits reports whether a pointer can hold a constant, as an unsigned or as a signed number.
func (c wasmChecker) fits(bits uint64) bool {
	return bits <= c.ptr.Mask() || c.ptr.Signed(bits) == int64(bits)
}

func tooWide(bits uint64) string {
	return fmt.Sprintf("%#x does not fit the 32 bits of a ptr on this target", bits)
}

func (c wasmChecker) symbolFault(s *ssa.Symbol) string {
	if s.Type == ssa.Ptr && !c.fits(s.Bits[0]) {
		return tooWide(s.Bits[0])
	}
	for _, item := range s.Items {
		isPointer := item.Shape == ssa.Ptr || item.Kind == ssa.AddressItem
		if isPointer && !c.fits(item.Bits[0]) {
			return tooWide(item.Bits[0])
		}
	}
	return ""
}

func (c wasmChecker) instructionFault(f *ssa.Func, v ssa.Value, rest []ssa.Value) string {
	inst := f.Inst(v)
	accessesRef := inst.Op.HasAddress() && (inst.Shape == ssa.Ref || f.TypeOf(inst.Args[0]) == ssa.Ref)
	switch {
	case inst.Op == ssa.RefAddress, inst.Op == ssa.RefEq, accessesRef:
		return "in wasm a ref is opaque: it has no address, no equality and no place in memory"
	case inst.Op.HasAddress() && inst.Imm > c.ptr.Mask():
		return tooWide(inst.Imm)
	case inst.Op == ssa.CallAddress, inst.Op == ssa.ReturnCallAddress:
		signature := IndirectSignature(f, v, rest)
		if len(signature.Params) > validate.MaxParams || len(signature.Results) > validate.MaxResults {
			return fmt.Sprintf("in wasm a call has at most %d arguments and %d results", validate.MaxParams, validate.MaxResults)
		}
	}
	for _, arg := range f.Args(v) {
		bits, isConstant := f.Scalar(arg)
		if isConstant && f.TypeOf(arg) == ssa.Ptr && !c.fits(bits) {
			return tooWide(bits)
		}
	}
	return ""
}

// maxNativeSlots bounds the bytes of a native function's slots, well within what a
// location in a frame can say.
const maxNativeSlots = 256 << 20

// CheckNative returns a *verify.Error if m uses what a native object lacks.
// stackArguments returns the bytes that C passes on the stack for some parameters.
func CheckNative(m *ssa.Module, stackArguments func([]ssa.Type) uint32) error {
	for _, s := range m.Symbols {
		if fault := nativeSymbolFault(s); fault != "" {
			return verify.InSymbol(m, s, "%s", fault)
		}
		c := nativeChecker{stackArguments: stackArguments}
		if err := checkInstructions(s, c.instructionFault); err != nil {
			return err
		}
	}
	return nil
}

func nativeSymbolFault(s *ssa.Symbol) string {
	if s.Kind == ssa.TagSymbol {
		if _, fits := payloadWords(s.Signature.Params); !fits {
			return fmt.Sprintf("a native exception holds at most %d references and %d other words of 64 bits", maxPayloadRefs, maxPayloadWords)
		}
	}
	isHiddenRoot := s.Type == ssa.Ref && s.Linkage == ssa.Local && !s.ReadOnly
	if isHiddenRoot {
		return "it is a root that no stack map lists; export it, so that the collector can find it"
	}
	return resultsFault(s.Signature.Results)
}

// A nativeChecker checks one function.
type nativeChecker struct {
	stackArguments func([]ssa.Type) uint32
	slotBytes      uint64 // so far
}

func (c *nativeChecker) instructionFault(f *ssa.Func, v ssa.Value, rest []ssa.Value) string {
	switch inst := f.Inst(v); inst.Op {
	case ssa.MemorySize, ssa.MemoryGrow, ssa.AtomicWait, ssa.AtomicNotify:
		return "only wasm has this operation; a native object must call the system for it"
	case ssa.StackSlot:
		c.slotBytes += min(inst.Imm, maxNativeSlots) + uint64(inst.Alignment())
		if c.slotBytes > maxNativeSlots {
			return fmt.Sprintf("the slots of a native function must take less than %d MiB", maxNativeSlots>>20)
		}
	case ssa.CallAddress:
		return resultsFault(f.ResultTypes(rest))
	case ssa.ReturnCall:
		return c.tailCallFault(f, typesOf(f, f.Args(v)))
	case ssa.ReturnCallAddress:
		return c.tailCallFault(f, IndirectSignature(f, v, rest).Params)
	}
	return ""
}

// tailCallFault checks that the callee's arguments fit where f's own were, since in C's
// convention the caller frees them.
func (c *nativeChecker) tailCallFault(f *ssa.Func, params []ssa.Type) string {
	need := c.stackArguments(params)
	have := c.stackArguments(f.Signature.Params)
	if need > have {
		return fmt.Sprintf("under the C convention its arguments need %d bytes of stack, and this function was given only %d", need, have)
	}
	return ""
}

func resultsFault(results []ssa.Type) string {
	const registersOfEachKind = 2
	vectors := 0
	for _, t := range results {
		if t.IsFloat() || t == ssa.V128 {
			vectors++
		}
	}
	if max(vectors, len(results)-vectors) > registersOfEachKind {
		return "the C convention returns at most two integers, pointers or references, and two floats or vectors"
	}
	return ""
}
