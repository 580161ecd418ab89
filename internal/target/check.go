package target

import (
	"fmt"

	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/ir/verify"
	"github.com/tamarack/tamarack/internal/wasm/validate"
)

// What a target cannot do is refused here, while the functions are still as their
// author wrote them.

// checkInstructions blames the first instruction of s for which fault has a reason.
func checkInstructions(s *ir.Symbol, fault func(f *ir.Func, v ir.Value, rest []ir.Value) string) error {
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
func CheckWasm(m *ir.Module, ptr ir.Type) error {
	fits := func(bits uint64) bool { return bits <= ptr.Mask() || ptr.Signed(bits) == int64(bits) }
	const tooWide = "%#x does not fit the 32 bits of a ptr on this target"
	for _, s := range m.Symbols {
		if s.Type == ir.Ptr && !fits(s.Bits[0]) {
			return verify.InSymbol(m, s, tooWide, s.Bits[0])
		}
		for _, item := range s.Items {
			if (item.Shape == ir.Ptr || item.Kind == ir.AddressItem) && !fits(item.Bits[0]) {
				return verify.InSymbol(m, s, tooWide, item.Bits[0])
			}
		}
		err := checkInstructions(s, func(f *ir.Func, v ir.Value, rest []ir.Value) string {
			switch inst := f.Inst(v); {
			case inst.Op == ir.RefAddress, inst.Op == ir.RefEq,
				inst.Op.HasAddress() && (inst.Shape == ir.Ref || f.TypeOf(inst.Args[0]) == ir.Ref):
				return "in wasm a ref is opaque: it has no address, no equality and no place in memory"
			case inst.Op.HasAddress() && inst.Imm > ptr.Mask():
				return fmt.Sprintf(tooWide, inst.Imm)
			case inst.Op == ir.CallAddress || inst.Op == ir.ReturnCallAddress:
				if s := IndirectSignature(f, v, rest); len(s.Params) > validate.MaxParams || len(s.Results) > validate.MaxResults {
					return fmt.Sprintf("in wasm a call has at most %d arguments and %d results", validate.MaxParams, validate.MaxResults)
				}
			}
			for _, arg := range f.Args(v) {
				if bits, constant := f.Scalar(arg); constant && f.TypeOf(arg) == ir.Ptr && !fits(bits) {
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
func CheckNative(m *ir.Module, stackArguments func([]ir.Type) uint32) error {
	for _, s := range m.Symbols {
		fault := resultsFault(s.Signature.Results)
		if _, fits := payloadWords(s.Signature.Params); s.Kind == ir.TagSymbol && !fits {
			fault = fmt.Sprintf("a native exception holds at most %d references and %d other words of 64 bits", maxPayloadRefs, maxPayloadWords)
		} else if s.Type == ir.Ref && s.Linkage == ir.Local && !s.ReadOnly {
			fault = "it is a root that no stack map lists; export it, so that the collector can find it"
		}
		if fault != "" {
			return verify.InSymbol(m, s, "%s", fault)
		}
		slots := uint64(0)
		err := checkInstructions(s, func(f *ir.Func, v ir.Value, rest []ir.Value) string {
			switch inst := f.Inst(v); inst.Op {
			case ir.MemorySize, ir.MemoryGrow, ir.AtomicWait, ir.AtomicNotify:
				return "only wasm has this operation; a native object must call the system for it"
			case ir.StackSlot:
				if slots += min(inst.Imm, maxNativeSlots) + uint64(inst.Alignment()); slots > maxNativeSlots {
					return fmt.Sprintf("the slots of a native function must take less than %d MiB", maxNativeSlots>>20)
				}
			case ir.CallAddress:
				return resultsFault(f.ResultTypes(rest))
			case ir.ReturnCall, ir.ReturnCallAddress:
				args := f.Args(v)
				if inst.Op == ir.ReturnCallAddress {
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

func resultsFault(results []ir.Type) string {
	vectors := 0
	for _, t := range results {
		if t.IsFloat() || t == ir.V128 {
			vectors++
		}
	}
	if vectors > 2 || len(results)-vectors > 2 {
		return "the C convention returns at most two integers, pointers or references, and two floats or vectors"
	}
	return ""
}
