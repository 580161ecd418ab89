package validate

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

// checkConstant checks that e is a constant expression of type t. It reads e twice: first to
// see that every instruction is allowed, and then to check the types as in a function body.
func (c *exprChecker) checkConstant(at place, e wasm.Expr, t wasm.ValType) {
	c.place = at
	c.reader = binary.NewReader(e)
	in := &c.in
	for !c.reader.Done() {
		c.offset = c.reader.Offset()
		if err := c.reader.Next(in); err != nil {
			panic(failure{err})
		}
		switch in.Op {
		case wasm.OpGlobalGet:
			if c.global(in.X).Mutable {
				c.fail("constant expression required: global %d is mutable", in.X)
			}
			if in.X >= c.Imported[wasm.ExternGlobal] {
				c.require(wasm.ExtendedConst|wasm.GC, "the module's own global in a constant expression")
			}
		case wasm.OpI32Add, wasm.OpI32Sub, wasm.OpI32Mul, wasm.OpI64Add, wasm.OpI64Sub, wasm.OpI64Mul:
			c.require(wasm.ExtendedConst, "arithmetic in a constant expression")
		case wasm.OpRefFunc:
			c.declareFunc(in.X)
		case wasm.OpI32Const, wasm.OpI64Const, wasm.OpF32Const, wasm.OpF64Const, wasm.OpV128Const,
			wasm.OpRefNull, wasm.OpRefI31, wasm.OpAnyConvertExtern, wasm.OpExternConvertAny,
			wasm.OpStructNew, wasm.OpStructNewDefault, wasm.OpArrayNew, wasm.OpArrayNewDefault, wasm.OpArrayNewFixed,
			wasm.OpEnd:
			// These are constant.
		default:
			c.fail("constant expression required: found %s", in.Op)
		}
	}
	c.checkExpr(e, controlFrame{op: wasm.OpBlock, result: [1]wasm.ValType{t}})
}
