package arm64

import (
	"slices"

	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/ssa"
)

// permutes holds, for each instruction that has a fixed pattern, which of the 2n
// lanes of its operands goes to lane i.
var permutes = [...]struct {
	op   a64.Op
	lane func(i, n int) int
}{
	{a64.Vzip1, func(i, n int) int { return i/2 + i%2*n }},
	{a64.Vzip2, func(i, n int) int { return i/2 + i%2*n + n/2 }},
	{a64.Vuzp1, func(i, _ int) int { return 2 * i }},
	{a64.Vuzp2, func(i, _ int) int { return 2*i + 1 }},
	{a64.Vtrn1, func(i, n int) int { return i&^1 + i%2*n }},
	{a64.Vtrn2, func(i, n int) int { return i | 1 + i%2*n }},
}

// reversals holds, by the size of a group, the instruction that reverses its lanes.
var reversals = [...]a64.Op{2: a64.Vrev16, 4: a64.Vrev32, 8: a64.Vrev64}

// shuffle computes a shuffle. It looks for one instruction with a fixed pattern, for each size of
// lane and each order of the operands, and otherwise looks the bytes up in a table.
func (s *selector) shuffle(x, y ssa.Value, p codegen.Picks) ssa.Value {
	// If only one operand is picked from, let it be both.
	if slices.Min(p[:]) >= codegen.Second {
		x = y
	} else if slices.Max(p[:]) < codegen.Second {
		y = x
	}
	swapped := p
	for i := range p {
		swapped[i] ^= codegen.Second
		if x == y {
			p[i] %= codegen.Second
		}
	}
	for size := 8; size > 0; size /= 2 {
		if result := s.permute(x, y, p, size); result != ssa.None {
			return result
		}
		if result := s.permute(y, x, swapped, size); result != ssa.None {
			return result
		}
	}
	// For a pick of 16 or more, Vtbl gives zero and Vtbx leaves the byte alone. So Vtbl places the
	// bytes of x, and Vtbx, with the swapped picks, those of y. If y is zero, the first is enough.
	zero := s.f.Zero(ssa.V128)
	if x == zero && y != zero {
		x, y, p = y, x, swapped
	}
	first := s.binary(a64.Vtbl, 1, x, s.PicksConst(p))
	if y == x || y == zero {
		return first
	}
	return s.update(first, a64.Vtbx, 1, y, s.PicksConst(swapped), 0)
}

// permute computes the shuffle if one instruction on lanes of the given size does it, and else
// returns None.
func (s *selector) permute(x, y ssa.Value, p codegen.Picks, size int) ssa.Value {
	lanes, ok := p.Lanes(size)
	if !ok {
		return ssa.None
	}
	n, first := len(p)/size, int(lanes[0])
	distinct := 2 * n // lane numbers are compared modulo this
	if x == y {
		distinct = n
	}
	// misses returns how many lanes differ from a pattern, and the last that does.
	misses := func(lane func(i int) int) (count, last int) {
		for i := range n {
			if (int(lanes[i])-lane(i))%distinct != 0 {
				count++
				last = i
			}
		}
		return count, last
	}
	matches := func(lane func(i int) int) bool {
		count, _ := misses(lane)
		return count == 0
	}
	moved, at := misses(func(i int) int { return i })
	switch {
	case moved == 0:
		return x
	case first < n && matches(func(int) int { return first }):
		return s.compute(ssa.V128, a64.VdupLane, size, x, ssa.None, a64.Lane(first, size))
	case first < n && matches(func(i int) int { return first + i }):
		return s.compute(ssa.V128, a64.Vext, 1, x, y, a64.FromLane(first, size))
	}
	for _, permute := range permutes {
		if matches(func(i int) int { return permute.lane(i, n) }) {
			return s.binary(permute.op, size, x, y)
		}
	}
	for group := 2 * size; group <= 8; group *= 2 {
		if matches(func(i int) int { return i ^ (group/size - 1) }) {
			return s.unary(reversals[group], size, x)
		}
	}
	if moved == 1 {
		from, lane := x, int(lanes[at])
		if lane >= n {
			from = y
		}
		return s.moveLane(size, x, at, from, lane%n)
	}
	return ssa.None
}
