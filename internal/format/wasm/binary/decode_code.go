package binary

import (
	"math"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

func (d *decoder) code() {
	funcs := d.module.Funcs
	for n := d.length("the number of bodies"); d.bodies < n && d.err == nil; d.bodies++ {
		f := new(wasm.Func) // a surplus body is reported once the sections are known to be in order
		if d.bodies < len(funcs) {
			f = &funcs[d.bodies]
		}
		d.body(f)
	}
}

func (d *decoder) body(f *wasm.Func) {
	size := d.length("the size of a function")
	start := d.pos
	f.Offset = d.offset()
	f.Locals = vector(&d.cursor, d.locals)
	if total := f.NumLocals(); total > math.MaxUint32 {
		d.fail(start, "too many locals: %d, expected less than 2^32", total)
	}
	if d.err != nil {
		return
	}
	code, end := d.pos, start+size
	if code < end && wasm.Op(d.data[end-1]) == wasm.OpEnd {
		d.pos = end
		f.Body = wasm.Expr{Code: d.since(code), Offset: uint32(code)}
		return
	}
	d.expr()
	d.fail(min(d.pos, end), "section size mismatch: the function declares %d bytes but holds %d", size, d.pos-start)
	d.blame(d.err, d.bodies)
}

func (d *decoder) locals() wasm.Locals {
	return wasm.Locals{Count: d.u32("a number of locals"), Type: d.valType()}
}

// firstError returns the fault that comes first in the input. It may be in a
// body that was skipped, and be the cause of the one that stopped the decoder.
func (d *decoder) firstError() *Error {
	for i, f := range d.module.Funcs {
		if f.Body.Code == nil {
			break
		}
		c := cursor{data: d.data, pos: int(f.Body.Offset)}
		if size := len(c.expr().Code); size != len(f.Body.Code) {
			c.fail(int(f.Body.Offset), "section size mismatch: the function's code has %d bytes, expected %d", size, len(f.Body.Code))
		}
		if c.err != nil {
			d.blame(c.err, i)
			return c.err
		}
	}
	return d.err
}

// blame places err in a defined function.
func (d *decoder) blame(err *Error, defined int) {
	err.InFunc, err.Func = true, d.module.ImportedFuncs()+uint32(defined)
}
