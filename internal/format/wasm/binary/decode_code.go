package binary

import (
	"math"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// code reads the code section. A body for which there is no function is read and dropped.
// checkCounts reports it later, once the sections are known to be in order.
func (d *decoder) code() {
	funcs := d.module.Funcs
	n := d.length("the number of bodies")
	for d.bodies < n && d.err == nil {
		f := new(wasm.Func)
		if d.bodies < len(funcs) {
			f = &funcs[d.bodies]
		}
		d.body(f)
		d.bodies++
	}
}

// body reads a function's locals, and skips its instructions if they seem to end where they should.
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
	// The body is malformed. Reading it finds the exact fault, if it is not just the size.
	d.expr()
	d.fail(min(d.pos, end), "section size mismatch: the function declares %d bytes but holds %d", size, d.pos-start)
	d.blame(d.err, d.bodies)
}

func (d *decoder) locals() wasm.Locals {
	count := d.u32("a number of locals")
	return wasm.Locals{Count: count, Type: d.valType()}
}

// firstError returns the fault that comes first in the input. That may be in a body that was
// skipped, and may be the cause of the fault that stopped the decoder, so it reads those bodies.
func (d *decoder) firstError() *Error {
	for i, f := range d.module.Funcs {
		if f.Body.Code == nil {
			break
		}
		c := cursor{data: d.data, pos: int(f.Body.Offset)}
		size := len(c.expr().Code)
		if size != len(f.Body.Code) {
			c.fail(int(f.Body.Offset), "section size mismatch: the function's code has %d bytes, expected %d",
				size, len(f.Body.Code))
		}
		if c.err != nil {
			d.blame(c.err, i)
			return c.err
		}
	}
	return d.err
}

// blame marks err as found in a function, given by its index among the defined ones.
func (d *decoder) blame(err *Error, defined int) {
	err.SetFunc(d.module.ImportedFuncs()+uint32(defined), "")
}
