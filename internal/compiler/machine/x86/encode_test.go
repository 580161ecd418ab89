package x86

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

var update = flag.Bool("update", false, "rewrite the golden file")

// A sample is an instruction, and the text that says what was asked for.
type sample struct {
	code []byte
	text string
}

func sampleOf(inst Inst) sample {
	code, _ := Append(nil, &inst)
	return sample{code, (&printer{Inst: inst}).text()}
}

// hasOperand reports whether op has an operand of one of the given kinds.
func hasOperand(op Op, kinds string) bool { return strings.ContainsAny(encodings[op].operands, kinds) }

func sizesOf(op Op) []uint8 {
	switch e := &encodings[op]; {
	case e.flags&byteForm != 0:
		return []uint8{1, 2, 4, 8}
	case op == Movsx32:
		return []uint8{8}
	case op == Set, op == MovRegImm, hasOperand(op, "j"):
		return []uint8{4}
	}
	return slices.DeleteFunc([]uint8{ZMM, YMM, 4, 8}, func(size uint8) bool { return !op.hasSize(size) })
}

// placesOf returns the RMs to try: each register, and each way to encode an address.
func placesOf(op Op) (places []RM) {
	for r := RAX; r <= R15 && !hasOperand(op, "a") && encodings[op].flags&locked == 0 && !isScalarMove(op); r++ {
		places = append(places, Direct(r))
	}
	if hasOperand(op, "K") {
		return []RM{Direct(K1)}
	}
	if hasOperand(op, "R") || op == ReadGS || op == WriteGS || encodings[op].flags&(regInOpcode|bare) != 0 {
		return places
	}
	for _, base := range []mach.Reg{RAX, RSP, RBP, R12, R13, R14} {
		places = append(places, At(base, 0), At(base, -128), At(base, 128), RM{Base: base, Index: R12, Scale: uint8(base % 4)})
	}
	if !hasOperand(op, "a") && encodings[op].flags&locked == 0 { // LLVM prints no lock after these prefixes
		places = append(places, RM{Base: R9, Index: RAX, Scale: 2, Disp: -4, Wraps: true})
	}
	return append(places, At(RIP, -9), At(NoReg, 4096), RM{Base: NoReg, Index: RBP, Scale: 2},
		RM{Base: RSI, Index: RAX, Disp: math.MinInt32}, RM{Base: R14, Index: R9, Scale: 3, Disp: 16})
}

// isScalarMove reports whether op is one that takes a third operand between registers.
func isScalarMove(op Op) bool {
	return encodings[op].name == "vmovss" || encodings[op].name == "vmovsd"
}

func samplesOf(op Op) (samples []sample) {
	random, e := rand.New(rand.NewPCG(1, 2)), &encodings[op]
	for _, size := range sizesOf(op) {
		for _, place := range placesOf(op) {
			inst := Inst{Op: op, Size: size, RM: place, Cond: Cond(random.IntN(16))}
			if e.flags&bare != 0 {
				inst.RM = RM{}
			}
			if hasOperand(op, "rXY") {
				inst.Reg = mach.Reg(random.IntN(16))
			}
			if size == ZMM && e.flags&toMask != 0 {
				inst.Reg = K1
			}
			if hasOperand(op, "vV") {
				inst.V = mach.Reg(random.IntN(16))
			}
			immediates := []int64{2, 127, 128, 0x1234, 0x7fffffff}
			switch {
			case hasOperand(op, "L"):
				inst.Imm = random.Int64N(16) << 4
			case e.flags&imm8 != 0:
				inst.Imm = random.Int64N(16)
			case e.flags&shortImm != 0 && size >= 4 && random.IntN(3) == 0:
				inst.Imm = -128
			default:
				inst.Imm = immediates[random.IntN(min(2*int(size), len(immediates)))]
			}
			samples = append(samples, sampleOf(inst))
		}
	}
	return samples
}

// samplesOutsideTable returns what the Assembler encodes by other means, or shortens.
func samplesOutsideTable() []sample {
	var samples []sample
	add := func(text string, emit func(*Assembler)) {
		var a Assembler
		a.Reset(0)
		emit(&a)
		samples = append(samples, sample{a.Finish(nil, Pad), text})
	}
	add("and word ptr [rax], -3", func(a *Assembler) { a.Emit(Inst{Op: AndImm, Size: 2, RM: At(RAX, 0), Imm: 0xfffd}) })
	add("ret", func(a *Assembler) { a.Return(0) })
	add("ret 264", func(a *Assembler) { a.Return(264) })
	add("mov r9, -2", func(a *Assembler) { a.MoveConst(R9, math.MaxUint64-1) })
	add("movabs r9, 4294967298", func(a *Assembler) { a.MoveConst(R9, 1<<32+2) })
	for cond, name := range conditionNames {
		samples = append(samples,
			sample{jumpIf.Encode(nil, uint32(cond), -126, false), "j" + name + " -128"},
			sample{jumpIf.Encode(nil, uint32(cond), 1006, true), "j" + name + " 1000"})
	}
	return append(samples, sample{jump.Encode(nil, 0, 129, false), "jmp 127"}, sample{jump.Encode(nil, 0, -995, true), "jmp -1000"})
}

func allSamples() []sample {
	samples := samplesOutsideTable()
	for op := range NumOps {
		samples = append(samples, samplesOf(op)...)
	}
	return samples
}

func texts(code []byte) (lines []string) {
	for _, text := range Disassemble(code, nil) {
		lines = append(lines, text)
	}
	return lines
}

func TestAgainstLLVM(t *testing.T) {
	llvm := exec.Command(testenv.Tool(t, "llvm-mc-19"), "--disassemble", "--triple=x86_64", "--output-asm-variant=1")
	samples := allSamples()
	var input strings.Builder
	for _, s := range samples {
		fmt.Fprintf(&input, "% #x\n", s.code)
	}
	llvm.Stdin = strings.NewReader(input.String())
	output, err := llvm.Output()
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(string(output), "lock\n", "lock")) {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) > 0 && words[0] != ".text" {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	for i, s := range samples[:min(len(samples), len(lines))] {
		if lines[i] != s.text {
			t.Fatalf("% x is %q, want %q", s.code, lines[i], s.text)
		}
	}
	if len(lines) != len(samples) {
		t.Fatalf("LLVM found %d instructions, want %d", len(lines), len(samples))
	}
}

// TestGolden pins one sample of each row, for hosts without LLVM.
func TestGolden(t *testing.T) {
	const path = "testdata/encodings.txt"
	var got strings.Builder
	for op := range NumOps {
		samples := samplesOf(op)
		s := samples[len(samples)-1]
		fmt.Fprintf(&got, "%-26x %s\n", s.code, s.text)
	}
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got.String() != string(want) {
		t.Errorf("the encodings differ from %s: once TestAgainstLLVM passes, run with -update and read the diff", path)
	}
}

func TestDisassembleReadsWhatWasEncoded(t *testing.T) {
	for _, s := range allSamples() {
		if got := texts(s.code); !slices.Equal(got, []string{s.text}) {
			t.Fatalf("% x is %q, want %q", s.code, got, s.text)
		}
	}
	for n := 1; n < len(nops); n++ {
		if got := texts(Pad(nil, n)); !slices.Equal(got, []string{"nop"}) {
			t.Errorf("%d bytes of padding are %q", n, got)
		}
	}
}

func TestDisassembleGivesOtherBytesAsData(t *testing.T) {
	if got, want := texts([]byte{0x06, 0xc3, 0xe8, 0x06}), []string{".byte 0x06", "ret", ".byte 0xe8", ".byte 0x06"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	noise, last := make([]byte, 1<<17), -1
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // never fails
	for at := range Disassemble(noise, nil) {
		if at <= last || at > last+maxLength {
			t.Fatalf("offset %d follows %d", at, last)
		}
		last = at
	}
}
