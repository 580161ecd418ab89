package compile_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tamarack/tamarack/ir"
)

var functions = flag.Int("functions", 150, "how many random functions to build")

// A random function is any graph of blocks that change variables and stack memory,
// call earlier functions, throw and catch. Fuel ends its loops.

const numCells = 6 // three variables, a slot, an over-aligned slot and an allocation

type step struct {
	kind, to, x, y int
	callee         int
	handler        int // a block, or -1
}

const (
	mix = iota
	call
	callPointer
	throwIfOdd
	numKinds
)

type randomBlock struct {
	steps []step
	on    int   // the cell that chooses
	next  []int // none for a return
}

type randomFunc []randomBlock

func newRandomFunc(r *rand.Rand, index int) randomFunc {
	f := make(randomFunc, 1+r.IntN(8))
	for i := range f {
		for range r.IntN(4) {
			s := step{max(0, r.IntN(numKinds+2)-2), r.IntN(numCells), r.IntN(numCells), r.IntN(numCells), index - 1 - r.IntN(3), r.IntN(len(f)+2) - 2}
			s.handler = max(s.handler, -1)
			if s.callee < index/4*4 && s.kind != throwIfOdd {
				s.kind = mix
			}
			f[i].steps = append(f[i].steps, s)
		}
		for f[i].on = r.IntN(numCells); r.IntN(4) != 0; {
			f[i].next = append(f[i].next, r.IntN(len(f)))
		}
	}
	return f
}

const fuel, multiplier = 9, 0x2545f4914f6cdd1d

// evaluate is the model.
func evaluate(all []randomFunc, index int, arg uint64) (result uint64, thrown bool) {
	cells := [numCells]uint64{arg, 0, 0, 3, 4, 5}
blocks:
	for at, left := 0, fuel; left > 0; left-- {
		b := all[index][at]
		for _, s := range b.steps {
			x, thrown := cells[s.x], cells[s.x]>>8&1 != 0
			switch s.kind {
			case mix:
				x, thrown = x*multiplier+cells[s.y]>>7+1, false
			case call, callPointer:
				x, thrown = evaluate(all, s.callee, x)
			}
			if thrown && s.handler < 0 {
				return x, true
			} else if thrown {
				cells[0], at = cells[0]+x, s.handler
				continue blocks
			}
			cells[s.to] = x
		}
		if b.next == nil {
			break
		}
		at = b.next[min(int(cells[b.on]>>9&3), len(b.next)-1)]
	}
	for _, cell := range cells {
		result = result*31 + cell
	}
	return result, false
}

// define fills the blocks in a random order, and leaves and enters some on the way.
func (f randomFunc) define(r *rand.Rand, b *ir.Builder, funcs []ir.Func, tag ir.Tag) {
	var vars []ir.Var
	for range 4 {
		vars = append(vars, b.NewVar("x", ir.I64))
	}
	left := vars[3]
	places := []ir.Value{b.StackSlot(8, 8), b.StackSlot(uint64(8+r.IntN(200)), 16<<r.IntN(3)), b.StackSlot(8, 8)}
	if r.IntN(2) == 0 {
		places[2] = b.StackAlloc(b.Int(ir.Ptr, 8), 8<<r.IntN(4))
	}
	get := func(cell int) ir.Value {
		if cell < 3 {
			return b.Get(vars[cell])
		}
		return b.Load(ir.I64, places[cell-3], 0)
	}
	set := func(cell int, v ir.Value) {
		if cell < 3 {
			b.Set(vars[cell], v)
		} else {
			b.Store(places[cell-3], 0, v)
		}
	}
	with := func(op ir.Op, x ir.Value, c int64) ir.Value { return b.Binary(op, x, b.Int(ir.I64, c)) }
	bits := func(x ir.Value, shift, mask int64) ir.Value {
		return b.Op(ir.WrapI64, ir.I32, with(ir.And, with(ir.ShrU, x, shift), mask))
	}

	entry, exit := b.Current(), b.NewBlock("exit")
	var blocks, handlers []ir.Block
	for range f {
		blocks, handlers = append(blocks, b.NewBlock("block")), append(handlers, b.NewBlock("handler"))
	}
	set(0, b.Param(0))
	for _, i := range r.Perm(len(f)) {
		b.Enter(handlers[i])
		set(0, b.Binary(ir.Add, get(0), b.Payload(b.Caught(), tag, 0)))
		b.Jump(blocks[i])

		body := b.NewBlock("body")
		b.Enter(blocks[i])
		b.Set(left, with(ir.Sub, b.Get(left), 1))
		b.Branch(with(ir.LtS, b.Get(left), 0), exit, body)
		b.Enter(body)
		for _, s := range f[i].steps {
			b.Catch(ir.Block{})
			if s.handler >= 0 {
				b.Catch(handlers[s.handler])
			}
			x := get(s.x)
			switch s.kind {
			case mix:
				x = with(ir.Add, b.Binary(ir.Add, with(ir.Mul, x, multiplier), with(ir.ShrU, get(s.y), 7)), 1)
			case call:
				x = b.Call(funcs[s.callee], x)[0]
			case callPointer:
				x = b.CallPointer(b.Address(funcs[s.callee]), []ir.Type{ir.I64}, x)[0]
			case throwIfOdd:
				odd, even := b.NewBlock("odd"), b.NewBlock("even")
				b.Branch(bits(x, 8, 1), odd, even)
				b.Enter(odd)
				b.Throw(b.NewException(tag, x))
				b.Enter(even)
			}
			set(s.to, x)
			if r.IntN(4) == 0 {
				here := b.Current()
				b.Enter(entry)
				b.Enter(here)
			}
		}
		targets := []ir.Block{exit}
		for n, next := range f[i].next {
			targets = append(targets[:n], blocks[next])
		}
		b.Switch(bits(get(f[i].on), 9, 3), targets[:len(targets)-1], targets[len(targets)-1])
	}
	b.Enter(exit)
	result := b.Int(ir.I64, 0)
	for cell := range numCells {
		result = b.Binary(ir.Add, with(ir.Mul, result, 31), get(cell))
	}
	b.Return(result)

	b.Enter(entry)
	for cell := 3; cell < numCells; cell++ {
		set(cell, b.Int(ir.I64, int64(cell)))
	}
	b.Set(left, b.Int(ir.I64, fuel))
	b.Jump(blocks[0])
}

func TestRandomFunctions(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	m := new(ir.Module)
	tag := m.NewTag(ir.Local, "odd", ir.I64)
	expect := m.NewFunc(ir.Import, "expect", ir.Signature{Params: []ir.Type{ir.I64, ir.I64}})
	main := m.NewFunc(ir.Export, "main", ir.Signature{Results: []ir.Type{ir.I32}}).Build()
	var all []randomFunc
	var funcs []ir.Func
	for i := range *functions {
		all = append(all, newRandomFunc(r, i))
		funcs = append(funcs, m.NewFunc(ir.Local, fmt.Sprint("f", i), ir.Signature{Params: []ir.Type{ir.I64}, Results: []ir.Type{ir.I64}}))
		all[i].define(r, funcs[i].Build(), funcs, tag)

		arg := r.Uint64()
		want, thrown := evaluate(all, i, arg)
		if thrown {
			want = ^want
		}
		got, handler, done := main.NewVar("got", ir.I64), main.NewBlock("thrown"), main.NewBlock("done")
		main.Catch(handler)
		main.Set(got, main.Call(funcs[i], main.Int(ir.I64, int64(arg)))[0])
		main.Catch(ir.Block{})
		main.Jump(done)
		main.Enter(handler)
		main.Set(got, main.Binary(ir.Xor, main.Payload(main.Caught(), tag, 0), main.Int(ir.I64, -1)))
		main.Jump(done)
		main.Enter(done)
		main.Call(expect, main.Get(got), main.Int(ir.I64, int64(want)))
	}
	main.Return(main.Int(ir.I32, 0))
	runEverywhere(t, parse(t, m.String()), *functions)
}
