package check

import (
	"errors"
	"fmt"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/ssa"
)

// checkPinned proves that pinned slots hold something that the collector may follow at every
// call, though it need not be live.
func (c *checker) checkPinned() error {
	if !c.Pinned {
		return nil
	}
	cleared := map[mach.Loc]bool{}
	for _, slot := range c.RefSlots {
		cleared[slot] = false
	}
	for i := range c.Insts {
		if c.Insts[i].Flags&mach.Call != 0 && len(c.StackMap(uint32(i))) != len(c.RefSlots) {
			return errors.New("a stack map leaves out pinned slots")
		}
	}
	for _, m := range c.Moves {
		for offset := uint32(0); offset < mach.SlotSize(m.Type); offset += wordSize {
			if _, isPinned := cleared[m.To+mach.Loc(offset)]; isPinned && m.Type != ssa.Ref {
				return fmt.Errorf("a move to %v puts %v in a pinned slot", m.To, m.Type)
			}
		}
	}
	for i := c.Code[0].Start; i < c.Code[0].End; i++ {
		for _, m := range c.MovesBefore(i) {
			cleared[m.To] = true
		}
		if c.Insts[i].Flags&mach.Call != 0 {
			break
		}
	}
	for _, slot := range c.RefSlots {
		if !cleared[slot] {
			return fmt.Errorf("the pinned %v is not written before the first call", slot)
		}
	}
	return nil
}
