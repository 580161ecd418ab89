package a64

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

// A sample is an instruction, and the text that says what was asked for.
type sample struct {
	word Word
	text string
}

var (
	conditionNames = strings.Fields("eq ne hs lo mi pl vs vc hi ls ge lt gt le")
	scalarNames    = map[int]string{1: "b", 2: "h", 4: "s", 8: "d", 16: "q"}
)

// A sampler fills the fields of one instruction at random.
type sampler struct {
	*rand.Rand
	op   Op
	size int
	word Word
	regs []int // all differ
}

func (s *sampler) reg() mach.Reg {
	r := s.regs[0]
	s.regs = s.regs[1:]
	return mach.Reg(r)
}

func (s *sampler) with(fields Word, format string, args ...any) string {
	s.word |= fields
	return fmt.Sprintf(format, args...)
}

func (s *sampler) register(kind, field byte) string {
	r, size, lane := s.reg(), s.size, s.IntN(16/s.size)
	s.word |= map[byte]func(mach.Reg) Word{'d': D, 'n': N, 'm': M, 'a': A}[field](r)
	vector := func(bytes, lane int) string { return fmt.Sprintf("v%d.%d%s", r, bytes/lane, scalarNames[lane]) }
	switch kind {
	case 'R', 'W', 'X':
		return general(Word(r), map[byte]int{'R': size, 'W': 4, 'X': 8}[kind])
	case 'F', 'S', 'D':
		return fmt.Sprint(scalarNames[map[byte]int{'F': size, 'S': 4, 'D': 8}[kind]], r)
	case 'P':
		size = 4 << s.IntN(2)
		return s.with(Precision(size), "%s%d", scalarNames[size], r)
	case 'V', 'L', 'B', 'I':
		return vector(16, map[byte]int{'V': size, 'L': 2 * size, 'B': 1, 'I': 2}[kind])
	case 'H':
		return vector(8, size)
	case 'E':
		return s.with(Lane(lane, size), "v%d.%s[%d]", r, scalarNames[size], lane)
	case 'O':
		return s.with(FromLane(lane, size), "v%d.%s[%d]", r, scalarNames[size], lane)
	}
	return s.with(LaneInMemory(lane, size), "{v%d.%s}[%d]", r, scalarNames[size], lane)
}

func (s *sampler) operand(kind string) string {
	if inner := strings.Trim(kind, "[]{}"); inner[0] >= 'A' && inner[0] <= 'Z' {
		return strings.Replace(kind, inner, s.register(inner[0], inner[1]), 1)
	}
	width := 8 * uint64(s.size)
	bit, other, cond := s.Uint64N(width), s.Uint64N(width), Cond(s.IntN(len(conditionNames)))
	switch kind {
	case "shift":
		shift := Shift(s.IntN(3))
		if s.op >= And {
			shift = Shift(s.IntN(4))
		}
		return s.with(shift.By(bit), "%s #%d", [...]string{LSL: "lsl", LSR: "lsr", ASR: "asr", ROR: "ror"}[shift], bit)
	case "extend":
		names := map[Extend]string{UXTB: "uxtb", UXTH: "uxth", UXTW: "uxtw", SXTB: "sxtb", SXTH: "sxth", SXTW: "sxtw"}
		extend := []Extend{UXTB, UXTH, UXTW, SXTB, SXTH, SXTW}[s.IntN(6)]
		return s.with(extend.By(bit%5), "%s #%d", names[extend], bit%5)
	case "arithmetic":
		x := s.Uint64N(1<<12) << (12 * s.IntN(2))
		imm, _ := Arithmetic(x)
		return s.with(imm, "#%d", x)
	case "logical":
		all := logicalImmediates(width)
		x := all[s.IntN(len(all))]
		imm, _ := Logical(x, s.size)
		return s.with(imm, "#%#x", x)
	case "halfword":
		x := s.Uint64()
		return s.with(Halfword(x, int(bit&^15)), "#%d, lsl #%d", uint16(x>>(bit&^15)), bit&^15)
	case "bitfield":
		return s.with(Bitfield(bit, other), "#%d, #%d", bit, other)
	case "lowest":
		return s.with(Lowest(bit), "#%d", bit)
	case "cond":
		return s.with(When(cond), "%s", conditionNames[cond])
	case "otherwise":
		return s.with(Otherwise(cond), "#%d", Otherwise(cond))
	case "small":
		return s.with(Small(bit%32), "#%d", bit%32)
	case "here":
		return "#0"
	case "float":
		x := math.Ldexp(float64(16+s.IntN(16)), s.IntN(8)-7) * float64(1-2*s.IntN(2))
		imm, _ := Float(map[int]uint64{4: uint64(math.Float32bits(float32(x))), 8: math.Float64bits(x)}[s.size], s.size)
		return s.with(imm, "#%.8f", x)
	case "left":
		return s.with(Left(bit), "#%d", bit)
	case "right":
		return s.with(Right(bit+1, s.size), "#%d", bit+1)
	case "start":
		return s.with(FromLane(int(bit%16), 1), "#%d", bit%16)
	case "address":
		return s.address(mach.Reg(s.word&31), s.reg(), s.reg())
	case "pair":
		base, offset, kind := s.reg(), int32((s.IntN(128)-64)*s.size), s.IntN(3)
		s.word = s.op.Pair(s.size, mach.Reg(s.word&31), mach.Reg(s.word>>10&31), base, offset, []Writeback{NoWriteback, Before, After}[kind])
		return fmt.Sprintf([]string{"[x%d, #%d]", "[x%d, #%d]!", "[x%d], #%d"}[kind], base, offset)
	}
	return kind
}

func (s *sampler) address(r, base, index mach.Reg) string {
	if kind := s.IntN(5); kind < 3 {
		extend, inUnits := []Extend{UXTW, UXTX, SXTW}[kind], s.size > 1 && s.IntN(2) == 0
		s.word = s.op.Indexed(s.size, r, base, index, extend, inUnits)
		text := fmt.Sprintf([]string{"[x%d, w%d, uxtw", "[x%d, x%d, lsl", "[x%d, w%d, sxtw"}[kind], base, index)
		if inUnits {
			return fmt.Sprintf("%s #%d]", text, bits.TrailingZeros(uint(s.size)))
		}
		return strings.TrimSuffix(text, ", lsl") + "]"
	}
	offset := int32([]int{s.IntN(512) - 256, s.IntN(4096) * s.size}[s.IntN(2)])
	s.word = s.op.At(s.size, r, base, offset)
	return fmt.Sprintf("[x%d, #%d]", base, offset)
}

// logicalImmediates lists them all, by their definition.
func logicalImmediates(width uint64) (all []uint64) {
	for period := uint64(2); period <= width; period *= 2 {
		for ones := uint64(1); ones < period; ones++ {
			pattern := (1<<ones - 1) * (math.MaxUint64 / (uint64(1)<<period - 1))
			for rotation := range int(period) {
				all = append(all, bits.RotateLeft64(pattern, rotation)>>(64-width))
			}
		}
	}
	return all
}

func tableSamples() (samples []sample) {
	random := rand.New(rand.NewPCG(1, 2))
	for op := Add; op < NumOps; op++ {
		e := &encodings[op]
		for size := sizings[e.sizing].least; size <= sizings[e.sizing].most && (size < 8 || !strings.Contains(e.operands, "L")); size *= 2 {
			for range 16 {
				s := sampler{random, op, size, op.Of(size), random.Perm(31)}
				var operands []string
				for kind := range strings.FieldsSeq(strings.ReplaceAll(e.operands, ",", "")) {
					operands = append(operands, s.operand(kind))
				}
				samples = append(samples, sample{s.word, op.name(size) + " " + strings.Join(operands, ", ")})
			}
		}
	}
	return samples
}

// otherSamples returns what is encoded outside the table.
func otherSamples() (samples []sample) {
	add := func(code []byte, texts ...string) {
		for i, text := range texts {
			samples = append(samples, sample{Word(binary.LittleEndian.Uint32(code[WordSize*i:])), text})
		}
	}
	for c, name := range conditionNames {
		add(encodeTest(nil, uint32(If(Cond(c))), -nearReach, false), "b."+name+" #-1048576")
		add(encodeTest(nil, uint32(If(Cond(c).Not())), 1<<24, true), "b."+name+" #8", "b #16777212")
	}
	add(encodeTest(nil, uint32(IfZero(4).On(3)), nearReach-4, false), "cbz w3, #1048572")
	add(encodeTest(nil, uint32(IfZero(8).On(3)), -8, true), "cbnz x3, #8", "b #-12")
	add(encodeTest(nil, uint32(IfClear(5).On(9)), -testReach, false), "tbz w9, #5, #-32768")
	add(encodeTest(nil, uint32(IfClear(63).On(9).Not()), testReach-4, false), "tbnz x9, #63, #32764")
	add(encodeJump(nil, 0, -JumpReach, false), "b #-134217728")
	for size := 4; size <= 16; size *= 2 {
		add(encodeLiteral(nil, uint32(size<<8|int(V0)+7), 64, false), "ldr "+scalarNames[size]+"7, #64")
	}
	add(encodeLiteral(nil, 16<<8|uint32(V0), 0x123450, true), "adr x16, #0", "movz w17, #0x3450", "movk w17, #0x12, lsl 16", "ldr q0, [x16, w17, sxtw]")
	add(encodeAddress(nil, 2, -20, false), "adr x2, #-20")
	add(AppendVeneer(nil, -8), "adr x16, #0", "movz w17, #0xfff8", "movk w17, #0xffff, lsl 16", "add x16, x16, w17, sxtw", "br x16")
	code := Append(make([]byte, 0xffc), Adrp.Of(4)|D(1), AddImm.Of(8)|D(1)|N(1), Bl.Of(4))
	Patch(code, 0x1004, 0x12345678)
	Patch(code, 0x1008, 4)
	add(code[0xffc:], "adrp x1, #0x12345000", "add x1, x1, #0x678", "bl #-4096")
	for x, text := range map[uint64]string{
		0: "movi v0.2d, #0", 0xff0000ffff00ff00: "movi v0.2d, #0xff0000ffff00ff00", 0x9393939393939393: "movi v0.16b, #0x93",
		0x8000000080000000: "movi v0.4s, #0x80, lsl 24", 0x7fffffff7fffffff: "mvni v0.4s, #0x80, lsl 24", 0x0000002100000021: "movi v0.4s, #0x21",
		0x4200420042004200: "movi v0.8h, #0x42, lsl 8", 0xff01ff01ff01ff01: "mvni v0.8h, #0xfe",
	} {
		word, _ := VectorConst(x)
		samples = append(samples, sample{word, text})
	}
	return samples
}

func TestAgainstLLVM(t *testing.T) {
	llvm := exec.Command(testenv.Tool(t, "llvm-mc-19"), "--triple=aarch64", "--mattr=+lse", "--show-encoding")
	samples := append(tableSamples(), otherSamples()...)
	var input, complaints bytes.Buffer
	for _, s := range samples {
		fmt.Fprintln(&input, s.text)
	}
	llvm.Stdin, llvm.Stderr = &input, &complaints
	output, err := llvm.Output()
	if err != nil {
		t.Fatalf("%v: %.2000s", err, &complaints)
	}
	encoded := strings.Split(string(output), "encoding: ")[1:]
	if len(encoded) != len(samples) {
		t.Fatalf("LLVM made %d instructions, want %d", len(encoded), len(samples))
	}
	for i, s := range samples {
		want, _, _ := strings.Cut(encoded[i], "\n")
		if got := strings.ReplaceAll(fmt.Sprintf("[% #x]", Append(nil, s.word)), " ", ","); got != want {
			t.Errorf("%s is %s, want %s", s.text, got, want)
		}
	}
}

// TestDisassemble holds the table against arm64asm. That prints aliases, so it
// compares the registers.
func TestDisassemble(t *testing.T) {
	registers := func(text string) (names []string) {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" ,[]{}", r) }) {
			if len(word) > 1 && !strings.ContainsAny(word, "#_") && word[1] >= '0' && word[1] <= '9' {
				names = append(names, strings.Replace(word, "w", "x", 1))
			}
		}
		return names
	}
	for _, s := range tableSamples() {
		for _, text := range Disassemble(Append(nil, s.word), func(int, int) string { return "here" }) {
			if !slices.Equal(registers(text), registers(s.text)) {
				t.Errorf("%s reads as %s", s.text, text)
			}
		}
	}
}

func TestLogicalImmediates(t *testing.T) {
	for _, size := range []int{4, 8} {
		valid := map[uint64]bool{}
		for _, x := range logicalImmediates(8 * uint64(size)) {
			valid[x] = true
		}
		for x := range valid {
			for bit := range 8*size + 1 { // the last flips none
				near := x ^ 1<<bit&(math.MaxUint64>>(64-8*size))
				if _, ok := Logical(near, size); ok != valid[near] {
					t.Fatalf("Logical(%#x, %d) says %t", near, size, ok)
				}
			}
		}
	}
}

func TestFloatImmediates(t *testing.T) {
	for _, size := range []int{4, 8} {
		count := 0
		for top := range uint64(1 << 17) {
			x := top << (8*size - 17)
			if _, ok := Float(x, size); ok {
				count++
			}
			if _, ok := Float(x|1, size); ok {
				t.Fatalf("%#x passes for an immediate", x|1)
			}
		}
		if count != 256 {
			t.Errorf("%d floats of size %d are immediates, want 256", count, size)
		}
	}
}

func TestOtherwise(t *testing.T) {
	for cond := EQ; cond <= LE; cond++ {
		flags := Otherwise(cond)
		n, z, c, v := flags&8 != 0, flags&4 != 0, flags&2 != 0, flags&1 != 0
		if holds := []bool{z, c, n, v, c && !z, n == v, n == v && !z}[cond/2]; holds != (cond%2 == 0) {
			t.Errorf("%s does not hold for the flags %04b", conditionNames[cond], flags)
		}
	}
}
