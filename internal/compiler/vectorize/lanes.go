package vectorize

import (
	"math/bits"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/ssa"
)

// All values of a loop get lanes of one size, the least that will do. C promotes bytes to 32 bits, so
// that is often less than their type's. A node's demand is the number of its low bits that matter,
// and only those of its lanes are right. Most operations pass their demand on to their operands. One
// that needs the whole of an operand, as a comparison does, demands a whole lane, and needs the
// operand's interval to fit in that.
//
// A 32-bit value in a lane of 64 is the lower half. A loop on V128 has lanes of 16 bytes.

func (z *Vectorizer) laneBits() uint64 { return 8 * uint64(z.lane) }

// holds reports whether a lane has room for all of a t.
func (z *Vectorizer) holds(t ssa.Type) bool { return t.Size() <= z.lane }

func (z *Vectorizer) fitsSigned(x id) bool { return z.facts[x].within(signedOf(z.laneBits())) }

func (z *Vectorizer) fitsUnsigned(x id) bool { return z.facts[x].within(unsignedOf(z.laneBits())) }

// chooseLanes tries each size, and takes a refusal to mean only that this one is too small.
func (z *Vectorizer) chooseLanes() {
	for z.lane = 1; z.lane <= ssa.V128.Size() && z.lane < z.options.Vector.Size(); z.lane *= 2 {
		z.refused = false
		z.findDemands()
		if !z.refused {
			z.require(z.partsFor(z.options.Vector) <= maxParts)
			return
		}
	}
}

// findDemands refuses lanes that are too small.
func (z *Vectorizer) findDemands() {
	z.demands = container.Zeroed(z.demands, len(z.nodes))
	for _, r := range z.roots {
		if r.isStore() {
			z.demand(r.value, 8*uint64(r.size))
			z.require(int(r.size) <= z.lane && (z.nodes[r.value].typ == ssa.V128) == (r.size == blockSize))
		} else {
			z.demandTerm(r)
		}
	}
	for x := id(len(z.nodes) - 1); x > none && !z.refused; x-- {
		n := &z.nodes[x]
		switch {
		case z.demands[x] == 0:
		case (n.typ == ssa.V128) != (z.lane == ssa.V128.Size()):
			z.refuse()
		case !z.facts[x].varies:
		case n.kind == load:
			z.require(z.holds(n.shape) && (n.typ == ssa.V128) == (n.shape == ssa.V128))
		case n.kind == counter:
			z.require(n.step%z.copies == 0)
		case n.typ == ssa.V128:
			z.demandBlocks(n)
		default:
			z.demandOperands(x, n)
		}
	}
}

func (z *Vectorizer) demand(x id, width uint64) {
	width = max(1, min(width, z.nodes[x].typ.Bits()))
	z.require(width <= z.laneBits())
	z.demands[x] = max(z.demands[x], uint8(width))
}

// demandLane demands as much of x as a lane holds.
func (z *Vectorizer) demandLane(x id) { z.demand(x, z.laneBits()) }

// demandAll demands all of each operand.
func (z *Vectorizer) demandAll(n *node) {
	z.require(z.holds(n.typ))
	for _, arg := range n.args[:n.op.Info().Arity] {
		z.demand(arg, z.nodes[arg].typ.Bits())
	}
}

func (z *Vectorizer) demandOperands(self id, n *node) {
	x, y := n.args[0], n.args[1]
	demand := uint64(z.demands[self])
	c, byConst := z.numberOf(y)
	count := uint64(c) % n.typ.Bits()
	switch op := n.op; {
	case op == ssa.Select:
		z.require(z.facts[x].isCondition)
		z.demand(x, 1)
		z.demand(y, demand)
		z.demand(n.args[2], demand)
	case op == ssa.Reinterpret, op == ssa.WrapI64, op == ssa.ExtendI32U:
		z.demand(x, demand)
	case extendedBits[op] != 0:
		z.demand(x, min(demand, extendedBits[op]))
	case op.Class() == ssa.ClassConversion:
		z.require(z.canConvert(n))
		z.demandAll(n)
	case n.shape.IsFloat():
		z.demandAll(n)
	case op.IsComparison(), op == ssa.MinS, op == ssa.MinU, op == ssa.MaxS, op == ssa.MaxU:
		z.require(z.inLanes(op, x, y) != ssa.Invalid)
		z.demandLane(x)
		z.demandLane(y)
	case op == ssa.Abs:
		z.require(z.holds(n.typ) || z.fitsSigned(x))
		z.demandLane(x)
	case op == ssa.And && byConst:
		z.demand(x, min(demand, uint64(bits.Len64(uint64(c)))))
		z.demand(y, demand)
	case op == ssa.Add, op == ssa.Sub, op == ssa.And, op == ssa.Or, op == ssa.Xor, op == ssa.Mul && z.lane > 1:
		z.demand(x, demand)
		z.demand(y, demand)
	case op == ssa.Shl && byConst:
		z.demand(x, demand-min(demand, count))
	case (op == ssa.ShrS || op == ssa.ShrU) && byConst:
		z.require(z.shiftInLanes(self) != ssa.Invalid)
		z.demand(x, min(demand+count, z.laneBits()))
	case op.Has(ssa.Shifts) && !z.facts[y].varies, op == ssa.ByteSwap, op == ssa.MulHighU && n.typ == ssa.I32:
		z.require(z.holds(n.typ))
		z.demandLane(x)
	default:
		z.refuse()
	}
}

var unsignedForms = [ssa.NumOps]ssa.Op{
	ssa.Eq: ssa.Eq, ssa.Ne: ssa.Ne,
	ssa.LtS: ssa.LtU, ssa.LeS: ssa.LeU, ssa.GtS: ssa.GtU, ssa.GeS: ssa.GeU, ssa.MinS: ssa.MinU, ssa.MaxS: ssa.MaxU,
	ssa.LtU: ssa.LtU, ssa.LeU: ssa.LeU, ssa.GtU: ssa.GtU, ssa.GeU: ssa.GeU, ssa.MinU: ssa.MinU, ssa.MaxU: ssa.MaxU,
}

var signedForms = [ssa.NumOps]ssa.Op{ssa.LtU: ssa.LtS, ssa.LeU: ssa.LeS, ssa.GtU: ssa.GtS, ssa.GeU: ssa.GeS}

// inLanes returns the operation on lanes that orders the integers x and y as op does, or Invalid.
// Extending the sign keeps the unsigned order too.
func (z *Vectorizer) inLanes(op ssa.Op, x, y id) ssa.Op {
	both := z.facts[x].union(z.facts[y].interval)
	width := min(z.laneBits(), z.nodes[x].typ.Bits())
	switch {
	case both.within(unsignedOf(width-1)) && signedForms[op] != ssa.Invalid:
		return signedForms[op] // which amd64 has
	case both.within(signedOf(width)):
		return op
	case both.within(unsignedOf(width)):
		return unsignedForms[op]
	}
	return ssa.Invalid
}

// shiftInLanes returns the shift of lanes that serves for a right shift by a constant, or Invalid.
func (z *Vectorizer) shiftInLanes(shift id) ssa.Op {
	n := &z.nodes[shift]
	c, _ := z.numberOf(n.args[1])
	reach := uint64(z.demands[shift]) + uint64(c)%n.typ.Bits()
	switch {
	case z.holds(n.typ):
		return n.op
	case reach <= z.laneBits(), z.fitsUnsigned(n.args[0]):
		return ssa.ShrU
	case z.fitsSigned(n.args[0]) && (n.op == ssa.ShrS || reach <= n.typ.Bits()):
		return ssa.ShrS
	}
	return ssa.Invalid
}

// staysNarrow holds the operations on V128 that have no form for wide vectors.
var staysNarrow = [ssa.NumOps]bool{
	ssa.Select: true, ssa.Splat: true, ssa.ReplaceLane: true, ssa.ConvertLowS: true, ssa.ConvertLowU: true,
	ssa.PromoteLow: true, ssa.DemoteZero: true, ssa.TruncSatSZero: true, ssa.TruncSatUZero: true,
}

// demandBlocks is demandOperands for an operation on V128.
func (z *Vectorizer) demandBlocks(n *node) {
	z.require(!staysNarrow[n.op] && !n.op.Has(ssa.Relaxed) && (n.op != ssa.Abs || n.shape != ssa.I64x2))
	for _, arg := range n.args[:n.op.Info().Arity] {
		if z.nodes[arg].typ == ssa.V128 {
			z.demandLane(arg)
		} else {
			z.require(!z.facts[arg].varies)
		}
	}
}
