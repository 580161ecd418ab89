package binary

import "github.com/tamarack/tamarack/internal/format/wasm"

// BranchHintSection is the name of the custom section that holds branch hints.
const BranchHintSection = "metadata.code.branch_hint"

// BranchHints returns, by the module offset of an if or a br_if, whether its
// condition is likely to hold. The module must come from Decode. A damaged
// section gives no hints, and a hint for any other opcode is left out.
func BranchHints(m *wasm.Module) map[uint32]bool {
	c := customSection(m, BranchHintSection)
	if c.remaining() == 0 {
		return nil
	}
	hints := map[uint32]bool{}
	imported := m.ImportedFuncs()
	for funcs := c.length("a count"); funcs > 0 && c.err == nil; funcs-- {
		defined := c.u32("a function index") - imported
		if uint64(defined) >= uint64(len(m.Funcs)) {
			return nil
		}
		f := &m.Funcs[defined]
		for n := c.length("a count"); n > 0 && c.err == nil; n-- {
			offset := f.Offset + c.u32("an offset")
			hint := c.bytes("the size of a hint")
			if len(hint) != 1 || hint[0] > 1 {
				return nil
			}
			if isConditional(f.Body, offset) {
				hints[offset] = hint[0] == 1
			}
		}
	}
	if c.err != nil || c.remaining() > 0 {
		return nil
	}
	return hints
}

func isConditional(body wasm.Expr, offset uint32) bool {
	pos := offset - body.Offset
	if uint64(pos) >= uint64(len(body.Code)) {
		return false
	}
	op := wasm.Op(body.Code[pos])
	return op == wasm.OpIf || op == wasm.OpBrIf
}

// EncodeBranchHints returns the content of a branch hint section. The hints are
// by function index, then by offset from the function's local declarations.
func EncodeBranchHints(hints map[uint32]map[uint32]bool) []byte {
	return appendIndexMap(nil, hints, func(b []byte, hints map[uint32]bool) []byte {
		return appendIndexMap(b, hints, func(b []byte, likely bool) []byte {
			const hintSize = 1
			return append(b, hintSize, flagIf(likely, 1))
		})
	})
}
