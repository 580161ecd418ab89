package a64

import (
	"encoding/binary"
	"fmt"
	"iter"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
)

// Disassemble yields the offset and the text, in GNU syntax, of each instruction in
// code. It asks name what to call the target of the instruction that ends at end.
func Disassemble(code []byte, name func(end, target int) string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		page := "" // the symbol of an Adrp, for the addition that follows
		for at := 0; at+WordSize <= len(code); at += WordSize {
			inst, err := arm64asm.Decode(code[at:])
			if err != nil {
				if !yield(at, laterExtension(Word(binary.LittleEndian.Uint32(code[at:])))) {
					return
				}
				continue
			}
			var target string
			target, page = targetText(inst, at, page, name)
			text := strings.TrimSpace(arm64asm.GNUSyntax(inst))
			if target != "" { // it replaces the last operand
				text = text[:strings.LastIndexByte(text, ' ')+1] + target
			}
			if !yield(at, text) {
				return
			}
		}
	}
}

// laterExtension formats the atomics, which arm64asm does not know.
func laterExtension(w Word) string {
	size := 1 << (w >> 30)
	for op := Ldaddal; op <= Casal; op++ {
		if w&^(D(ZR)|N(ZR)|M(ZR)) == op.Of(size) {
			return fmt.Sprintf("%s %s, %s, [%s]", op.name(size), general(w>>16, size), general(w, size), general(w>>5, 8))
		}
	}
	return fmt.Sprintf(".inst %#08x", uint32(w))
}

func (op Op) name(size int) string {
	suffix := [17]string{1: "b", 2: "h"}[size]
	if op == LdrsX && size == 4 {
		suffix = "w"
	}
	return strings.Replace(encodings[op].name, "*", suffix, 1)
}

func general(field Word, size int) string {
	prefix := "w"
	if size == 8 {
		prefix = "x"
	}
	if field&31 == D(ZR) {
		return prefix + "zr"
	}
	return fmt.Sprint(prefix, field&31)
}

// targetText names what the instruction at an offset refers to, if anything. An Adrp and the
// addition after it refer to one symbol, so page is the symbol of the instruction before, if that
// was an Adrp, and nextPage is the same for this one.
func targetText(inst arm64asm.Inst, at int, page string, name func(end, target int) string) (text, nextPage string) {
	if page != "" {
		return ":lo12:" + page, ""
	}
	if inst.Op == arm64asm.ADRP {
		symbol := name(at+2*WordSize, at)
		return symbol, symbol
	}
	for _, arg := range inst.Args {
		if distance, ok := arg.(arm64asm.PCRel); ok {
			return name(at+WordSize, at+int(distance)), ""
		}
	}
	return "", ""
}
