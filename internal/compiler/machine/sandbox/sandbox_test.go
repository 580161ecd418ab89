package sandbox_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/backend/amd64"
	"github.com/tamarack/tamarack/internal/compiler/backend/arm64"
	"github.com/tamarack/tamarack/internal/compiler/lower"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/compiler/machine/sandbox"
	"github.com/tamarack/tamarack/internal/compiler/machine/x86"
	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit"
	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/testing/wasmgen"
)

var modules = flag.Uint64("modules", 40, "how many random modules to check on each target")

var targets = []*codegen.Target{amd64.Target, amd64.SegmentTarget, arm64.Target}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func load(t *testing.T, source string) *validate.Module {
	return must(validate.Validate(t.Context(), must(binary.Decode(binary.Encode(must(wat.Parse([]byte(source))))))))
}

// The differential test runs the check too, but only for the processor that it runs on.
func TestRandomModulesPassOnEveryTarget(t *testing.T) {
	for seed := range *modules {
		m := load(t, wasmgen.Generate(seed, wasmgen.Config{}).String())
		for _, target := range targets {
			options := jit.Options{Target: target, Verify: true, Checked: seed%2 == 1 && target != amd64.SegmentTarget}
			if _, err := jit.Module(t.Context(), m, options); err != nil {
				t.Errorf("seed %d, %s: %v", seed, target.Features, err)
			}
		}
	}
}

// A subject is a function with one access, and what the check is told about it.
type subject struct {
	mach.Func
	sandbox.Module
}

func selected(t *testing.T, target *codegen.Target, memories, body string) *subject {
	m := load(t, memories+`(func (param $i i32) (param $a i64) (param $n i64) `+body+`)`)
	f, s := new(ssa.Func), &subject{Module: sandbox.Module{Target: target, Memories: m.MemoryTypes, Context: layout.ContextOf(m)}}
	if memories == checked {
		s.Context = s.Context.WithChecks()
	}
	var o opt.Optimizer
	new(translate.Translator).Function(translate.NewModule(m, translate.Options{}), 0, f)
	new(lower.Lowerer).Function(lower.NewModule(m, s.Context), f)
	o.Simplify(f, opt.All)
	o.MergeBlocks(f)
	o.RemoveDeadCode(f)
	if memories == checked {
		new(lower.Lowerer).CheckBounds(lower.NewModule(m, s.Context), f)
	}
	target.NewBackend().Select(&s.Func, f, func(*ssa.Inst) bool { return false })
	return s
}

func (s *subject) accessAt() int {
	return slices.IndexFunc(s.Insts, func(inst mach.Inst) bool { return inst.Flags&mach.Faults != 0 })
}

func (s *subject) access() *mach.Inst { return &s.Insts[s.accessAt()] }

func (s *subject) operand(field uint8) *mach.Operand {
	operands := s.OperandsOf(s.access())
	return &operands[slices.IndexFunc(operands, func(o mach.Operand) bool { return o.Field == field })]
}

// find returns the nth instruction of the IR that is an op.
func (s *subject) find(op ssa.Op, n int) ssa.Value {
	var all []ssa.Value
	for _, b := range s.IR.Blocks {
		all = append(all, slices.DeleteFunc(slices.Clone(b.Insts), func(v ssa.Value) bool { return s.IR.Inst(v).Op != op })...)
	}
	return all[n]
}

func (s *subject) inst(op ssa.Op) *ssa.Inst { return s.IR.Inst(s.find(op, 0)) }

// definition returns the index of the instruction that writes v.
func (s *subject) definition(v ssa.Value) int {
	return slices.IndexFunc(s.Insts, func(inst mach.Inst) bool {
		return slices.ContainsFunc(s.OperandsOf(&inst), func(o mach.Operand) bool { return o.Role != mach.Use && o.Value == v })
	})
}

func (s *subject) dropTrap(n int) { s.IR.Inst(s.find(ssa.TrapIf, n)).Args[0] = s.IR.Zero(ssa.I32) }

const (
	small, two      = `(memory 1)`, `(memory 1) (memory 1)`
	checked         = `(memory $checked 1)` // stands for checked code
	large, shared   = `(memory i64 1)`, `(memory i64 1) (memory i64 1 1 shared)`
	loadIndex       = `(drop (i32.load offset=8 (i32.mul (local.get $i) (local.get $i))))`
	loadScaled      = `(drop (i32.load offset=8 (i32.shl (i32.and (local.get $i) (i32.const 0xfff)) (i32.const 2))))`
	loadSum         = `(drop (i32.load (i32.add (local.get $i) (i32.const -4))))`
	loadSecond      = `(drop (i32.load 1 offset=8 (local.get $i)))`
	loadClamped     = `(drop (i32.load offset=8 (local.get $a)))`
	loadCompared    = `(drop (i32.load 1 offset=8 (local.get $a)))`
	loadFar         = `(drop (i32.load offset=0x100000 (local.get $a)))`
	fill            = `(memory.fill (local.get $a) (local.get $i) (local.get $n))`
	copyBetween     = `(memory.copy 0 1 (local.get $a) (local.get $n) (i64.const 1000))`
	onlyGS, onlyX86 = "amd64-v3+gs", "amd64"
)

var plantedFaults = []struct {
	name, only, memories, body string
	plant                      func(*subject)
	want                       string
}{
	{"a 64-bit index", "", small, loadIndex, func(s *subject) { s.operand(codegen.InIndex).Value = s.find(ssa.Param, 1) }, "may exceed 32 bits"},
	{"an index computed in 64 bits", "", small, loadIndex, func(s *subject) { s.Insts[s.definition(s.find(ssa.Mul, 0))].Size = 8 }, "bits above its 32"},
	{"a shift that may wrap", "", small, loadIndex, func(s *subject) { s.access().Scale = 1 }, "may exceed 32 bits"},
	{"a mask too wide for its shift", "", small, loadScaled, func(s *subject) { s.inst(ssa.And).Args[1] = s.IR.Const(ssa.I32, 1<<30) }, "may exceed 32 bits"},
	{"a negative offset", "", small, loadIndex, func(s *subject) { s.access().Disp = -4 }, "negative"},
	{"the context as the base", "", small, loadIndex, func(s *subject) { s.operand(codegen.InBase).Loc++ }, "holds no memory"},
	{"a guest's number as the base", "", small, loadIndex, func(s *subject) { s.operand(codegen.InBase).Value = s.find(ssa.Param, 1) }, "not added to the base"},
	{"an access that is not known to fault", "", small, loadIndex, func(s *subject) { s.access().Flags &^= mach.Faults }, "would not be a trap"},
	{"a guard that the memory lacks", "", small, loadIndex, func(s *subject) { s.Memories[0].Is64 = true }, "neither clamped nor checked"},
	{"a sum that does not wrap", onlyGS, small, loadSum, func(s *subject) { s.access().Flags &^= mach.Wraps }, "not added to the base"},
	{"a segment that is not set", onlyGS, small, loadSum, func(s *subject) { s.Target = amd64.Target }, "not relative to a guarded"},
	{"a segment and a base", onlyX86, small, loadIndex, func(s *subject) { s.access().Flags |= mach.Wraps }, "not relative to a guarded"},
	{"a segment without a guard", onlyGS, small, loadSum, func(s *subject) { s.Memories[0].Is64 = true }, "not relative to a guarded"},
	{"an offset beyond the reservation", "", small, `(drop (i32.load offset=0xffffffff (local.get $i)))`, func(s *subject) { s.access().Disp = 2 }, "beyond what is reserved"},

	{"another field as a memory's base", "", two, loadSecond, func(s *subject) { s.inst(ssa.Load).Imm += 8 }, "not added to the base"},
	{"a 64-bit index in another memory", "", two, loadSecond, func(s *subject) { s.operand(codegen.InIndex).Value = s.find(ssa.Param, 1) }, "may exceed 32 bits"},

	{"the address before its clamp", "", large, loadClamped, func(s *subject) { s.operand(codegen.InIndex).Value = s.find(ssa.Param, 1) }, "neither clamped nor checked"},
	{"a signed clamp", "", large, loadClamped, func(s *subject) { s.inst(ssa.LtU).Op = ssa.LtS }, "not clamped"},
	{"a clamp the wrong way round", "", large, loadClamped, func(s *subject) { s.inst(ssa.LtU).Op = ssa.GtU }, "not clamped"},
	{"a clamp to another memory's length", "", shared, loadClamped, func(s *subject) { s.inst(ssa.Load).Imm += 16 }, "not clamped"},
	{"a clamp in a shared memory", "", large, loadClamped, func(s *subject) { s.Memories[0].Shared = true }, "need not fault"},
	{"an offset beyond the guard", "", large, loadClamped, func(s *subject) { s.access().Disp = 1 << 16 }, "beyond the guard"},
	{"a scaled clamp", "", large, loadClamped, func(s *subject) { s.access().Scale = 1 }, "neither clamped nor checked"},

	{"the address before its check", "", shared, loadCompared, func(s *subject) { s.operand(codegen.InIndex).Value = s.find(ssa.Param, 1) }, "neither clamped nor checked"},
	{"an offset beyond the check", "", shared, loadCompared, func(s *subject) { s.access().Disp = 12 }, "that was checked"},
	{"a check against a guest's number", "", shared, loadCompared, func(s *subject) { s.inst(ssa.Bound).Args[1] = s.find(ssa.Param, 2) }, "not compared with the length"},
	{"a length that may be too short", "", large, loadFar, func(s *subject) { s.dropTrap(0) }, "may be shorter"},
	{"a check in 32 bits", "", shared, loadCompared, func(s *subject) {
		for i := range s.accessAt() {
			s.Insts[i].Size = 4
		}
	}, "64-bit comparison"},
	{"a signed check", onlyX86, shared, loadCompared, func(s *subject) { s.Insts[s.definition(s.find(ssa.Bound, 0))-2].Cond = uint8(x86.GreaterEqual) }, "and a trap"},
	{"a check without its trap", "arm", shared, loadCompared, func(s *subject) { s.Insts[s.definition(s.find(ssa.Bound, 0))-1] = mach.Inst{} }, "and a trap"},

	{"checked code without its check", "", checked, loadIndex, func(s *subject) { s.dropTrap(0) }, "no check covers"},
	{"a check one byte short", "", checked, loadIndex, func(s *subject) { s.inst(ssa.Add).Args[1] = s.IR.Const(ssa.I64, 11) }, "no check covers"},
	{"a check after its access", "", checked, loadIndex, func(s *subject) { slices.Reverse(s.IR.Entry().Insts) }, "no check covers"},
	{"checked code without its mask", "", checked, loadIndex, func(s *subject) { s.operand(codegen.InIndex).Value = s.find(ssa.Mul, 0) }, "memory's minimum"},
	{"an offset beyond the mask's guard", "", checked, loadIndex, func(s *subject) { s.access().Disp = 1 << 16 }, "beyond the guard"},
	{"a check left out above the minimum", "", checked, loadScaled, func(s *subject) { s.access().Disp = 1<<16 - 8 }, "memory's minimum"},

	{"a range that may wrap", "", large, fill, func(s *subject) { s.dropTrap(0) }, "range in memory 0"},
	{"a range that may be too long", "", large, fill, func(s *subject) { s.dropTrap(1) }, "range in memory 0"},
	{"an unchecked source", "", shared, copyBetween, func(s *subject) { s.dropTrap(3) }, "range in memory 1"},
}

func TestPlantedFaults(t *testing.T) {
	for _, fault := range plantedFaults {
		tried := 0
		for _, target := range targets {
			if !strings.HasPrefix(target.Features, fault.only) {
				continue
			}
			tried++
			t.Run(fmt.Sprint(fault.name, " on ", target.Features), func(t *testing.T) {
				if s := selected(t, target, fault.memories, fault.body); sandbox.Check(s.Module, &s.Func) != nil {
					t.Fatal("without the fault:", sandbox.Check(s.Module, &s.Func))
				}
				s := selected(t, target, fault.memories, fault.body)
				fault.plant(s)
				if err := sandbox.Check(s.Module, &s.Func); err == nil || !strings.Contains(err.Error(), fault.want) {
					t.Errorf("got %v, want %q", err, fault.want)
				}
			})
		}
		if tried == 0 {
			t.Errorf("no target for %s", fault.name)
		}
	}
}
