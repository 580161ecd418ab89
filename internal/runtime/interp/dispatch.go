package interp

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/ssa/numeric"
)

func f32(x uint64) float32 { return math.Float32frombits(uint32(x)) }
func f64(x uint64) float64 { return math.Float64frombits(x) }

// addPairs adds two i32 lanes to two others.
func addPairs(x, y uint64) uint64 { return uint64(uint32(x+y)) | (x>>32+y>>32)<<32 }

// address returns the effective address of an access, given the sum of its operands.
func (in *instr) address(sum uint64) uint64 { return uint64(uint32(sum)) + uint64(in.c) }

// dispatch runs guest code within one instance, until it meets an instruction that it does not
// handle. It returns that instruction, with the top frame's pc after it. It also returns a common
// instruction, before that has had any effect, if the case is unusual: a trap, a NaN, a negative
// divisor, or a call that needs more stack. When it is time to poll, it returns nil.
//
// Here r is the slots from the top frame's first on, and x and y are as instr defines them. The
// labels at the end are code that several opcodes share. A slice of memory is checked against its
// capacity, which equals its length, since that lets Go drop its own bounds check.
//
// It must call nothing that is not inlined, or Go keeps its variables in memory, not in registers.
// Go also inlines less into a function that is much longer than this.
func (m *machine) dispatch() *instr {
newFrame:
	code, pc, r := m.top.fn.code, m.top.pc, m.stack[m.top.base:]
	for {
		var (
			single       float32
			double, high float64
			callee       *function
		)
		in := &code[pc]
		pc++
		x, y := r[in.a], r[in.b]+in.imm
		switch in.opcode {
		case opMove:
			r[in.d] = y
		case opMoveVector:
			r[in.d], r[in.d+1] = y, r[in.b+1]
		case opVectorConst:
			v := &m.top.fn.vectors[in.c]
			r[in.d], r[in.d+1] = v[0], v[1]
		case opSelect:
			z := r[in.c] // Loading it on both paths lets Go use a conditional move.
			if x != 0 {
				y = z
			}
			r[in.d] = y
		case opSelectNot:
			z := r[in.c]
			if x == 0 {
				y = z
			}
			r[in.d] = y
		case opGlobalGet:
			r[in.d] = m.instance.Globals[in.c].Cell[0]
		case opGlobalSet:
			m.instance.Globals[in.c].Cell[0] = y
		case opFuelGet:
			r[in.d] = uint64(*m.store.Fuel)
		case opFuelSet:
			*m.store.Fuel = int64(y)
			if int64(y) < 0 {
				goto stop
			}

		case opAnd:
			r[in.d] = x & y
		case opOr:
			r[in.d] = x | y
		case opXor:
			r[in.d] = x ^ y
		case opAdd32:
			r[in.d] = uint64(uint32(x + y))
		case opSub32:
			r[in.d] = uint64(uint32(x - y))
		case opMul32:
			r[in.d] = uint64(uint32(x * y))
		case opShl32:
			r[in.d] = uint64(uint32(x) << (y % 32))
		case opShrS32:
			r[in.d] = uint64(uint32(int32(x) >> (y % 32)))
		case opShrU32:
			r[in.d] = x >> (y % 32)
		case opRotl32:
			r[in.d] = uint64(bits.RotateLeft32(uint32(x), int(y)))
		case opRotr32:
			r[in.d] = uint64(bits.RotateLeft32(uint32(x), -int(y)))
		case opDivS32:
			if int32(y) <= 0 {
				goto stop
			}
			r[in.d] = uint64(uint32(int32(x) / int32(y)))
		case opDivU32:
			if uint32(y) == 0 {
				goto stop
			}
			r[in.d] = uint64(uint32(x) / uint32(y))
		case opRemS32:
			if int32(y) <= 0 {
				goto stop
			}
			r[in.d] = uint64(uint32(int32(x) % int32(y)))
		case opRemU32:
			if uint32(y) == 0 {
				goto stop
			}
			r[in.d] = uint64(uint32(x) % uint32(y))
		case opAdd64:
			r[in.d] = x + y
		case opSub64:
			r[in.d] = x - y
		case opMul64:
			r[in.d] = x * y
		case opShl64:
			r[in.d] = x << (y % 64)
		case opShrS64:
			r[in.d] = uint64(int64(x) >> (y % 64))
		case opShrU64:
			r[in.d] = x >> (y % 64)
		case opRotl64:
			r[in.d] = bits.RotateLeft64(x, int(y))
		case opRotr64:
			r[in.d] = bits.RotateLeft64(x, -int(y))
		case opDivU64:
			if y == 0 {
				goto stop
			}
			r[in.d] = x / y
		case opRemU64:
			if y == 0 {
				goto stop
			}
			r[in.d] = x % y
		case opExtend8To32:
			r[in.d] = uint64(uint32(int8(x)))
		case opExtend16To32:
			r[in.d] = uint64(uint32(int16(x)))
		case opExtend32To64:
			r[in.d] = uint64(int32(x))

		case opAddF32:
			single = f32(x) + f32(y)
			goto singleResult
		case opSubF32:
			single = f32(x) - f32(y)
			goto singleResult
		case opMulF32:
			single = f32(x) * f32(y)
			goto singleResult
		case opDivF32:
			single = f32(x) / f32(y)
			goto singleResult
		case opLtF32:
			r[in.d] = numeric.Bool(f32(x) < f32(y))
		case opGtF32:
			r[in.d] = numeric.Bool(f32(x) > f32(y))
		case opLeF32:
			r[in.d] = numeric.Bool(f32(x) <= f32(y))
		case opGeF32:
			r[in.d] = numeric.Bool(f32(x) >= f32(y))
		case opAddF64:
			double = f64(x) + f64(y)
			goto doubleResult
		case opSubF64:
			double = f64(x) - f64(y)
			goto doubleResult
		case opMulF64:
			double = f64(x) * f64(y)
			goto doubleResult
		case opDivF64:
			double = f64(x) / f64(y)
			goto doubleResult
		case opSqrtF64:
			double = math.Sqrt(f64(x))
			goto doubleResult
		case opLtF64:
			r[in.d] = numeric.Bool(f64(x) < f64(y))
		case opGtF64:
			r[in.d] = numeric.Bool(f64(x) > f64(y))
		case opLeF64:
			r[in.d] = numeric.Bool(f64(x) <= f64(y))
		case opGeF64:
			r[in.d] = numeric.Bool(f64(x) >= f64(y))
		case opConvertI32ToF64:
			r[in.d] = math.Float64bits(float64(int32(x)))
		case opAndVector:
			r[in.d], r[in.d+1] = x&y, r[in.a+1]&r[in.b+1]
		case opOrVector:
			r[in.d], r[in.d+1] = x|y, r[in.a+1]|r[in.b+1]
		case opXorVector:
			r[in.d], r[in.d+1] = x^y, r[in.a+1]^r[in.b+1]
		case opAddI32x4:
			r[in.d], r[in.d+1] = addPairs(x, y), addPairs(r[in.a+1], r[in.b+1])
		case opAddF64x2:
			double, high = f64(x)+f64(y), f64(r[in.a+1])+f64(r[in.b+1])
			goto doublesResult
		case opSubF64x2:
			double, high = f64(x)-f64(y), f64(r[in.a+1])-f64(r[in.b+1])
			goto doublesResult
		case opMulF64x2:
			double, high = f64(x)*f64(y), f64(r[in.a+1])*f64(r[in.b+1])
			goto doublesResult

		case opEq:
			r[in.d] = numeric.Bool(x == y)
		case opNe:
			r[in.d] = numeric.Bool(x != y)
		case opLtU:
			r[in.d] = numeric.Bool(x < y)
		case opGtU:
			r[in.d] = numeric.Bool(x > y)
		case opLeU:
			r[in.d] = numeric.Bool(x <= y)
		case opGeU:
			r[in.d] = numeric.Bool(x >= y)
		case opLtS32:
			r[in.d] = numeric.Bool(int32(x) < int32(y))
		case opGtS32:
			r[in.d] = numeric.Bool(int32(x) > int32(y))
		case opLeS32:
			r[in.d] = numeric.Bool(int32(x) <= int32(y))
		case opGeS32:
			r[in.d] = numeric.Bool(int32(x) >= int32(y))
		case opLtS64:
			r[in.d] = numeric.Bool(int64(x) < int64(y))
		case opGtS64:
			r[in.d] = numeric.Bool(int64(x) > int64(y))
		case opLeS64:
			r[in.d] = numeric.Bool(int64(x) <= int64(y))
		case opGeS64:
			r[in.d] = numeric.Bool(int64(x) >= int64(y))
		case opIfEq:
			if x == y {
				goto jump
			}
		case opIfNe:
			if x != y {
				goto jump
			}
		case opIfLtU:
			if x < y {
				goto jump
			}
		case opIfGtU:
			if x > y {
				goto jump
			}
		case opIfLeU:
			if x <= y {
				goto jump
			}
		case opIfGeU:
			if x >= y {
				goto jump
			}
		case opIfLtS32:
			if int32(x) < int32(y) {
				goto jump
			}
		case opIfGtS32:
			if int32(x) > int32(y) {
				goto jump
			}
		case opIfLeS32:
			if int32(x) <= int32(y) {
				goto jump
			}
		case opIfGeS32:
			if int32(x) >= int32(y) {
				goto jump
			}
		case opIfLtS64:
			if int64(x) < int64(y) {
				goto jump
			}
		case opIfGtS64:
			if int64(x) > int64(y) {
				goto jump
			}
		case opIfLeS64:
			if int64(x) <= int64(y) {
				goto jump
			}
		case opIfGeS64:
			if int64(x) >= int64(y) {
				goto jump
			}
		case opJump:
			goto jump
		case opSwitch:
			pc = m.top.fn.tables[in.c+uint32(min(x, y))]
			goto jumped

		case opLoad8:
			at := in.address(x + y)
			if at+1 > uint64(cap(m.memory)) {
				goto stop
			}
			r[in.d] = uint64(m.memory[at : at+1][0])
		case opLoad16:
			at := in.address(x + y)
			if at+2 > uint64(cap(m.memory)) {
				goto stop
			}
			r[in.d] = uint64(binary.LittleEndian.Uint16(m.memory[at : at+2]))
		case opLoad32:
			at := in.address(x + y)
			if at+4 > uint64(cap(m.memory)) {
				goto stop
			}
			r[in.d] = uint64(binary.LittleEndian.Uint32(m.memory[at : at+4]))
		case opLoad64:
			at := in.address(x + y)
			if at+8 > uint64(cap(m.memory)) {
				goto stop
			}
			r[in.d] = binary.LittleEndian.Uint64(m.memory[at : at+8])
		case opLoad128:
			at := in.address(x + y)
			if at+16 > uint64(cap(m.memory)) {
				goto stop
			}
			r[in.d], r[in.d+1] = binary.LittleEndian.Uint64(m.memory[at:at+8]), binary.LittleEndian.Uint64(m.memory[at+8:at+16])
		case opLoad8S32:
			at := in.address(x + y)
			if at+1 > uint64(cap(m.memory)) {
				goto stop
			}
			r[in.d] = uint64(uint32(int8(m.memory[at : at+1][0])))
		case opLoad16S32:
			at := in.address(x + y)
			if at+2 > uint64(cap(m.memory)) {
				goto stop
			}
			r[in.d] = uint64(uint32(int16(binary.LittleEndian.Uint16(m.memory[at : at+2]))))
		case opLoad32S64:
			at := in.address(x + y)
			if at+4 > uint64(cap(m.memory)) {
				goto stop
			}
			r[in.d] = uint64(int32(binary.LittleEndian.Uint32(m.memory[at : at+4])))
		case opStore8:
			at := in.address(x + uint64(in.d))
			if at+1 > uint64(cap(m.memory)) {
				goto stop
			}
			m.memory[at : at+1][0] = byte(y)
		case opStore16:
			at := in.address(x + uint64(in.d))
			if at+2 > uint64(cap(m.memory)) {
				goto stop
			}
			binary.LittleEndian.PutUint16(m.memory[at:at+2], uint16(y))
		case opStore32:
			at := in.address(x + uint64(in.d))
			if at+4 > uint64(cap(m.memory)) {
				goto stop
			}
			binary.LittleEndian.PutUint32(m.memory[at:at+4], uint32(y))
		case opStore64:
			at := in.address(x + uint64(in.d))
			if at+8 > uint64(cap(m.memory)) {
				goto stop
			}
			binary.LittleEndian.PutUint64(m.memory[at:at+8], y)
		case opStore128:
			at := in.address(x + uint64(in.d))
			if at+16 > uint64(cap(m.memory)) {
				goto stop
			}
			binary.LittleEndian.PutUint64(m.memory[at:at+8], y)
			binary.LittleEndian.PutUint64(m.memory[at+8:at+16], r[in.b+1])

		case opCall:
			callee = m.top.fn.module.funcs[y].Load()
			goto call
		case opCallIndirect:
			site := &m.top.fn.sites[in.c]
			elems := m.instance.Tables[site.imm].Elems
			if x >= uint64(len(elems)) || int(elems[x]/layout.RecordSize) >= len(m.targets) {
				goto stop
			}
			// Only a target that has been called before, with exactly this type, is called from here.
			t := &m.targets[elems[x]/layout.RecordSize]
			if t.typ == site.callee && t.instance == m.instance {
				callee = t.fn
			}
			goto call
		case opReturn:
			caller := &m.frames[m.depth-1]
			if caller.instance != m.instance {
				goto stop
			}
			m.depth--
			m.top = caller
			m.stack[caller.base+caller.current().d] = y
			goto newFrame
		default:
			goto stop
		}
		continue

	singleResult: // Package numeric decides which NaN a result is.
		if single != single {
			goto stop
		}
		r[in.d] = uint64(math.Float32bits(single))
		continue
	doublesResult:
		if double != double || high != high {
			goto stop
		}
		r[in.d+1] = math.Float64bits(high)
	doubleResult:
		if double != double {
			goto stop
		}
		r[in.d] = math.Float64bits(double)
		continue

	call: // The callee must be compiled already, and its slots and its frame must fit.
		if caller := m.top; callee != nil && int(caller.fn.out+callee.size) <= len(r) && m.depth+1 < len(m.frames) {
			caller.pc = pc
			m.depth++
			m.top = &m.frames[m.depth]
			*m.top = callFrame{fn: callee, instance: m.instance, base: caller.base + caller.fn.out}
			caller.fn.gather(r, &caller.fn.sites[in.c])
			r[caller.fn.out] = 0
			m.untilPoll--
			if m.untilPoll < 0 {
				return nil
			}
			goto newFrame
		}
	stop:
		m.top.pc = pc
		return in

	jump:
		pc = in.d
	jumped:
		m.untilPoll--
		if m.untilPoll < 0 {
			m.top.pc = pc
			return nil
		}
	}
}
