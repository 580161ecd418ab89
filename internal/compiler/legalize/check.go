package legalize

import (
	"fmt"

	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/verify"
)

// What a target cannot do is refused here, while the functions are still as their
// author wrote them.

// checkInstructions blames the first instruction of s for which fault has a reason.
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
	fits := func(bits uint64) bool { return bits <= ptr.Mask() || ptr.Signed(bits) == int64(bits) }
	const tooWide = "%#x does not fit the 32 bits of a ptr on this target"
	for _, s := range m.Symbols {
		if s.Type == ssa.Ptr && !fits(s.Bits[0]) {
			return verify.InSymbol(m, s, tooWide, s.Bits[0])
		}
		for _, item := range s.Items {
			if (item.Shape == ssa.Ptr || item.Kind == ssa.AddressItem) && !fits(item.Bits[0]) {
				return verify.InSymbol(m, s, tooWide, item.Bits[0])
			}
		}
		err := checkInstructions(s, func(f *ssa.Func, v ssa.Value, rest []ssa.Value) string {
			switch inst := f.Inst(v); {
			case inst.Op == ssa.RefAddress, inst.Op == ssa.RefEq,
				inst.Op.HasAddress() && (inst.Shape == ssa.Ref || f.TypeOf(inst.Args[0]) == ssa.Ref):
				return "in wasm a ref is opaque: it has no address, no equality and no place in memory"
			case inst.Op.HasAddress() && inst.Imm > ptr.Mask():
				return fmt.Sprintf(tooWide, inst.Imm)
			case inst.Op == ssa.CallAddress || inst.Op == ssa.ReturnCallAddress:
				if s := IndirectSignature(f, v, rest); len(s.Params) > validate.MaxParams || len(s.Results) > validate.MaxResults {
					return fmt.Sprintf("in wasm a call has at most %d arguments and %d results", validate.MaxParams, validate.MaxResults)
				}
			}
			for _, arg := range f.Args(v) {
				if bits, constant := f.Scalar(arg); constant && f.TypeOf(arg) == ssa.Ptr && !fits(bits) {
					return fmt.Sprintf(tooWide, bits)
				}
			}
			return ""
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// maxNativeSlots bounds the bytes of a native function's slots, well within what a
// location in a frame can say.
const maxNativeSlots = 256 << 20

// CheckNative returns a *verify.Error if m uses what a native object lacks.
// stackArguments returns the bytes that C passes on the stack for some parameters.
func CheckNative(m *ssa.Module, stackArguments func([]ssa.Type) uint32) error {
	for _, s := range m.Symbols {
		fault := resultsFault(s.Signature.Results)
		if _, fits := payloadWords(s.Signature.Params); s.Kind == ssa.TagSymbol && !fits {
			fault = fmt.Sprintf("a native exception holds at most %d references and %d other words of 64 bits", maxPayloadRefs, maxPayloadWords)
		} else if s.Type == ssa.Ref && s.Linkage == ssa.Local && !s.ReadOnly {
			fault = "it is a root that no stack map lists; export it, so that the collector can find it"
		}
		if fault != "" {
			return verify.InSymbol(m, s, "%s", fault)
		}
		slots := uint64(0)
		err := checkInstructions(s, func(f *ssa.Func, v ssa.Value, rest []ssa.Value) string {
			switch inst := f.Inst(v); inst.Op {
			case ssa.MemorySize, ssa.MemoryGrow, ssa.AtomicWait, ssa.AtomicNotify:
				return "only wasm has this operation; a native object must call the system for it"
			case ssa.StackSlot:
				if slots += min(inst.Imm, maxNativeSlots) + uint64(inst.Alignment()); slots > maxNativeSlots {
					return fmt.Sprintf("the slots of a native function must take less than %d MiB", maxNativeSlots>>20)
				}
			case ssa.CallAddress:
				return resultsFault(f.ResultTypes(rest))
			case ssa.ReturnCall, ssa.ReturnCallAddress:
				args := f.Args(v)
				if inst.Op == ssa.ReturnCallAddress {
					args = args[:len(args)-1]
				}
				if need, have := stackArguments(typesOf(f, args)), stackArguments(f.Signature.Params); need > have {
					return fmt.Sprintf("under the C convention its arguments need %d bytes of stack, and this function was given only %d", need, have)
				}
			}
			return ""
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func resultsFault(results []ssa.Type) string {
	vectors := 0
	for _, t := range results {
		if t.IsFloat() || t == ssa.V128 {
			vectors++
		}
	}
	if vectors > 2 || len(results)-vectors > 2 {
		return "the C convention returns at most two integers, pointers or references, and two floats or vectors"
	}
	return ""
}
