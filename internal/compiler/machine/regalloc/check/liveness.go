package check

import (
	"fmt"
	"math"

	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// liveness says where values are still needed. Constants have no part in it.
type liveness struct {
	home   []*ssa.Block  // by value: the block that defines it
	liveIn [][]ssa.Value // by block, without its own phis

	// The values whose mark is stamp make up a set: those given to markOnly or,
	// if scanned is not nil, those with a use in or after that block.
	mark    []uint32
	stamp   uint32
	scanned *ssa.Block
	lastUse []uint32
}

// findLiveness walks back from the uses of each value to its definition.
func (c *checker) findLiveness() error {
	values := len(c.IR.Insts)
	c.home = make([]*ssa.Block, values)
	c.mark = make([]uint32, values)
	c.lastUse = make([]uint32, values)
	users := make([][]*ssa.Block, values)
	for _, b := range c.IR.Blocks {
		for _, phi := range c.IR.Phis(b) {
			c.home[phi] = b
			for i, arg := range c.IR.Args(phi) {
				users[arg] = append(users[arg], b.Preds[i].Block)
			}
		}
		for i := c.Code[b.ID].Start; i < c.Code[b.ID].End; i++ {
			for _, o := range c.OperandsOf(&c.Insts[i]) {
				switch {
				case o.Value == ssa.None:
				case o.Role == mach.Use:
					users[o.Value] = append(users[o.Value], b)
				case c.home[o.Value] != nil || c.isConstant(o.Value):
					return atInst(b, i, fmt.Errorf("v%d is defined again", o.Value))
				default:
					c.home[o.Value] = b
				}
			}
		}
	}
	c.liveIn = make([][]ssa.Value, len(c.IR.Blocks))
	latest := make([]ssa.Value, len(c.IR.Blocks))
	for i, work := range users {
		v := ssa.Value(i)
		for len(work) > 0 && !c.isConstant(v) {
			b := container.Pop(&work)
			if b == c.home[v] || latest[b.ID] == v {
				continue
			}
			latest[b.ID] = v
			c.liveIn[b.ID] = append(c.liveIn[b.ID], v)
			for _, e := range b.Preds {
				work = append(work, e.Block)
			}
		}
	}
	return nil
}

func (l *liveness) markOnly(values []ssa.Value) {
	l.stamp, l.scanned = l.stamp+1, nil
	for _, v := range values {
		l.mark[v] = l.stamp
	}
}

func (l *liveness) isMarked(v ssa.Value) bool { return l.mark[v] == l.stamp }

// isLiveAfter reports whether v has a use after instruction i of b.
func (c *checker) isLiveAfter(b *ssa.Block, i uint32, v ssa.Value) bool {
	if c.scanned != b {
		c.scanUses(b)
	}
	return c.isMarked(v) && c.lastUse[v] > i
}

func (c *checker) scanUses(b *ssa.Block) {
	const beyond = math.MaxUint32
	c.stamp, c.scanned = c.stamp+1, b
	use := func(v ssa.Value, at uint32) { c.mark[v], c.lastUse[v] = c.stamp, at }
	for i := c.Code[b.ID].Start; i < c.Code[b.ID].End; i++ {
		for _, o := range c.OperandsOf(&c.Insts[i]) {
			if o.Role == mach.Use {
				use(o.Value, i)
			}
		}
	}
	for _, e := range b.Succs {
		for _, v := range c.liveIn[e.Block.ID] {
			use(v, beyond)
		}
		for _, phi := range c.IR.Phis(e.Block) {
			use(c.IR.Args(phi)[e.Index], beyond)
		}
	}
}
