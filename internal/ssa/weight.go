package ssa

import "github.com/tamarack/tamarack/internal/base/budget"

// The bytes that a function takes for each of these, by the end of the pipeline: most are
// in the tables of later passes. TestMemoryStaysWithinTheLimit in internal/testing/scale holds them to that.
const (
	instBytes    = 190
	blockBytes   = 760
	operandBytes = 12 // in a list
	caseBytes    = 96
)

// weighEvery is by how many parts a function may grow before its meter is told.
const weighEvery = 512

func (f *Func) parts() int { return len(f.Insts) + f.used + len(f.lists) + len(f.cases) }

// Weigh keeps f's meter up to date. Every loop that may make f much larger calls it.
func (f *Func) Weigh() {
	if f.parts() >= f.weighAt {
		f.weigh()
	}
}

func (f *Func) weigh() {
	f.weighAt = f.parts() + weighEvery
	f.Meter.Hold(budget.Instructions, instBytes*int64(len(f.Insts))+operandBytes*int64(len(f.lists)))
	f.Meter.Hold(budget.Blocks, blockBytes*int64(f.used)+caseBytes*int64(len(f.cases)))
}
