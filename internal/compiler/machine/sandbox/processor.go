package sandbox

import (
	"strings"

	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
)

// A processor is what the check must know of an instruction set and its convention.
type processor struct {
	memoryReg, contextReg mach.Reg
	// wrapsInSegment says that mach.Wraps cuts the whole address to 32 bits, and adds the
	// base of memory 0 on a target that hasSegment. Otherwise it cuts only the index.
	wrapsInSegment bool
	hasSegment     func(*codegen.Target) bool
	// onlyComputes reports whether an instruction with an address leaves memory alone.
	onlyComputes func(*mach.Inst) bool
	// clearsAbove reports whether an instruction's result has only zeros above 32 bits.
	clearsAbove func(*mach.Inst) bool
	// addsLowHalf reports whether an instruction adds just the low 32 bits of its second operand.
	addsLowHalf func(*mach.Inst) bool
	// trapsThenMasks reports whether code ends by comparing 64 bits, trapping unless the
	// index is below the limit, and making the index zero without a branch if it is not.
	trapsThenMasks func(code []mach.Inst) bool
}

var processors = map[string]processor{
	"amd64": {
		memoryReg: x86.R14, contextReg: x86.R15, wrapsInSegment: true,
		hasSegment:   func(t *codegen.Target) bool { return strings.Contains(t.Features, "+gs") },
		onlyComputes: func(inst *mach.Inst) bool { return x86.Op(inst.Op) == x86.Lea },
		// Writing a byte or a word keeps the rest of a register.
		clearsAbove: func(inst *mach.Inst) bool { return inst.Size == 4 },
		addsLowHalf: func(*mach.Inst) bool { return false },
		trapsThenMasks: func(code []mach.Inst) bool {
			if len(code) < 4 {
				return false
			}
			last := code[len(code)-4:]
			compare := last[0]
			trap := last[1]
			mask := last[2]
			and := last[3]
			traps := x86.Op(compare.Op) == x86.Cmp && x86.Cond(trap.Cond) == x86.AboveEqual
			masks := x86.Cond(mask.Cond) == x86.Below && x86.Op(and.Op) == x86.And
			wide := compare.Size == 8 && mask.Size == 8 && and.Size == 8
			return traps && masks && wide
		},
	},
	"arm64": {
		memoryReg: 26, contextReg: 27,
		onlyComputes: func(*mach.Inst) bool { return false },
		clearsAbove: func(inst *mach.Inst) bool {
			if a64.Op(inst.Op) == a64.Ubfm && inst.Size == 8 {
				rotation, highest := inst.Imm>>16&63, inst.Imm>>10&63
				return (highest-rotation)&63 < 32 // where the field's top bit lands
			}
			return inst.Size <= 4 && a64.Op(inst.Op) != a64.LdrsX
		},
		addsLowHalf: func(inst *mach.Inst) bool {
			return a64.Op(inst.Op) == a64.AddExt && a64.Word(inst.Imm) == a64.UXTW.By(0)
		},
		trapsThenMasks: func(code []mach.Inst) bool {
			if len(code) < 3 {
				return false
			}
			last := code[len(code)-3:]
			compare := last[0]
			trap := last[1]
			pick := last[2]
			const conditionField = 15
			usesAsBelow := func(below a64.Cond) bool {
				traps := trap.Imm == int64(a64.If(below.Not()))
				return traps && a64.Word(pick.Imm)&a64.When(conditionField) == a64.When(below)
			}
			// The operands of the comparison may have changed places.
			agree := usesAsBelow(a64.LO) || usesAsBelow(a64.HI)
			wide := compare.Size == 8 && pick.Size == 8
			return agree && wide && a64.Op(pick.Op) == a64.Csel
		},
	},
}
