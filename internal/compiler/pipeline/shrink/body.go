package shrink

import (
	"math/bits"
	"slices"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

// A function is a body in its shortest encoding, and what it refers to.
type function struct {
	wasm.Func
	references []reference // in order
	traits     traits
	rewritten  bool // it has been through the IR
}

// size returns about how many bytes f takes in the code section, without the prefix that gives its length.
func (f *function) size() int { return len(f.Body.Code) + 1 + 2*len(f.Locals) }

// A reference is an instruction that has an index which link may change. That
// index follows the opcode, which is one byte.
type reference struct {
	offset uint32
	index  uint32
	op     wasm.Op
}

// A space is an index space that link renumbers.
type space uint8

const (
	fixed space = iota // any other
	funcs
	globals
	types
	numSpaces
)

func spaceOf(op wasm.Op) space {
	switch op {
	case wasm.OpCall, wasm.OpReturnCall, wasm.OpRefFunc:
		return funcs
	case wasm.OpGlobalGet, wasm.OpGlobalSet:
		return globals
	case wasm.OpCallIndirect, wasm.OpReturnCallIndirect, wasm.OpBlock, wasm.OpLoop, wasm.OpIf, wasm.OpTry, wasm.OpTryTable:
		return types
	}
	return fixed
}

// isSigned reports whether r's index is a block type, which is a signed number.
func (r reference) isSigned() bool {
	form := r.op.Info().Immediates
	return form == wasm.ImmBlock || form == wasm.ImmTryTable
}

// An index is a LEB128, of which each byte holds seven bits.
const (
	bitsPerByte = 7
	signBit     = 0x40
	moreFollows = 0x80
)

// end returns the offset after r's index, which is in its shortest form.
func (r reference) end() uint32 {
	significant := bits.Len32(r.index | 1)
	if r.isSigned() {
		significant++
	}
	const opcodeSize = 1
	return r.offset + opcodeSize + uint32(significant+bitsPerByte-1)/bitsPerByte
}

// traits are the kinds of instruction that a body has.
type traits uint8

const (
	signExtension traits = 1 << iota
	wideArithmetic
	typedReferences
	tailCalls
	catches   // try_table
	legacyTry // try, which the back end does not write

	handlers = catches | legacyTry
)

var traitsOf = func() (table [wasm.NumOps]traits) {
	mark := func(t traits, first, last wasm.Op) {
		for op := first; op <= last; op++ {
			table[op] |= t
		}
	}
	const i32Extend8S, i64Extend32S = 0xc0, 0xc4
	mark(signExtension, i32Extend8S, i64Extend32S)
	mark(wideArithmetic, wasm.OpI64Add128, wasm.OpI64MulWideU)
	mark(typedReferences, wasm.OpCallRef, wasm.OpReturnCallRef)
	mark(typedReferences, wasm.OpRefEq, wasm.OpI31GetU)
	mark(tailCalls, wasm.OpReturnCall, wasm.OpReturnCallIndirect)
	table[wasm.OpReturnCallRef] |= tailCalls
	table[wasm.OpTryTable] = catches
	table[wasm.OpTry] = legacyTry
	return table
}()

// isTyped reports whether t is a reference type that needs typed references.
func isTyped(t wasm.ValType) bool {
	return t.IsRef() && t != wasm.FuncRef && t != wasm.ExternRef && t != wasm.ExnRef
}

// A scanner reads valid code into functions.
type scanner struct {
	in         wasm.Instr
	code       []byte
	references []reference
	bytes      container.Arena[byte]
	lists      container.Arena[reference]
}

// scan drops the nops, encodes the other instructions in their shortest form, and notes the
// references and the traits.
func (s *scanner) scan(source wasm.Func) function {
	f := function{Func: wasm.Func{Type: source.Type, Locals: mergedLocals(source.Locals)}}
	typed := slices.ContainsFunc(f.Locals, func(run wasm.Locals) bool { return isTyped(run.Type) })
	code, references := s.code[:0], s.references[:0]
	in := &s.in
	for reader := binary.NewReader(source.Body); !reader.Done(); {
		_ = reader.Next(in) // it is valid
		f.traits |= traitsOf[in.Op]
		r := reference{offset: uint32(len(code)), index: in.X, op: in.Op}
		switch in.Op {
		case wasm.OpNop:
			continue
		case wasm.OpLocalGet, wasm.OpLocalSet, wasm.OpLocalTee: // the commonest, and quicker this way
			code = binary.AppendU32(append(code, byte(in.Op)), in.X)
			continue
		case wasm.OpRefNull, wasm.OpSelectTyped:
			typed = typed || isTyped(in.Type)
		case wasm.OpBlock, wasm.OpLoop, wasm.OpIf, wasm.OpTry, wasm.OpTryTable:
			if in.Block.HasIndex {
				r.index = in.Block.Index
				references = append(references, r)
			} else {
				typed = typed || isTyped(in.Block.Result)
			}
		default:
			if spaceOf(in.Op) != fixed {
				references = append(references, r)
			}
		}
		code = binary.AppendInstr(code, in)
	}
	if typed {
		f.traits |= typedReferences
	}
	s.code, s.references = code, references
	f.Body.Code = s.bytes.Copy(code)
	f.references = s.lists.Copy(references)
	return f
}

// mergedLocals joins neighbouring runs of one type, and drops empty ones.
func mergedLocals(runs []wasm.Locals) (merged []wasm.Locals) {
	for _, run := range runs {
		last := len(merged) - 1
		switch {
		case last >= 0 && merged[last].Type == run.Type:
			merged[last].Count += run.Count
		case run.Count > 0:
			merged = append(merged, run)
		}
	}
	return merged
}

// appendPatched appends f's code, with what patch appends in place of the opcode
// and index of each reference.
func (f *function) appendPatched(b []byte, patch func([]byte, reference) []byte) []byte {
	done := uint32(0)
	for _, r := range f.references {
		b = append(b, f.Body.Code[done:r.offset]...)
		b = patch(b, r)
		done = r.end()
	}
	return append(b, f.Body.Code[done:]...)
}

// appendTo appends r's opcode and another index.
func (r reference) appendTo(b []byte, index uint32) []byte {
	b = binary.AppendU32(append(b, byte(r.op)), index)
	if r.isSigned() && b[len(b)-1]&signBit != 0 { // it would read as negative
		b[len(b)-1] |= moreFollows
		b = append(b, 0)
	}
	return b
}
