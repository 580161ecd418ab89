package validate

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

// checkConstant checks a constant expression of type t in the item at a place.
func (c *checker) checkConstant(at place, e wasm.Expr, t wasm.ValType) {
	c.place = at
	for c.reader = binary.NewReader(e); !c.reader.Done(); {
		c.offset = c.reader.Offset()
		if err := c.reader.Next(&c.in); err != nil {
			panic(failure{err})
		}
		switch in := &c.in; in.Op {
		case wasm.OpGlobalGet:
			if c.global(in.X).Mutable {
				c.fail("constant expression required: global %d is mutable", in.X)
			}
		case wasm.OpRefFunc:
			c.declareFunc(in.X)
		case wasm.OpI32Const, wasm.OpI64Const, wasm.OpF32Const, wasm.OpF64Const, wasm.OpV128Const,
			wasm.OpI32Add, wasm.OpI32Sub, wasm.OpI32Mul, wasm.OpI64Add, wasm.OpI64Sub, wasm.OpI64Mul,
			wasm.OpRefNull, wasm.OpRefI31, wasm.OpAnyConvertExtern, wasm.OpExternConvertAny,
			wasm.OpStructNew, wasm.OpStructNewDefault, wasm.OpArrayNew, wasm.OpArrayNewDefault, wasm.OpArrayNewFixed,
			wasm.OpEnd:
		default:
			c.fail("constant expression required: found %s", in.Op)
		}
	}
	c.checkExpr(e, frame{op: wasm.OpBlock, result: [1]wasm.ValType{t}})
}
