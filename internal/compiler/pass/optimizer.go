package pass

import (
	"github.com/tamarack/tamarack/internal/compiler/opt"
	"github.com/tamarack/tamarack/internal/ssa"
)

// optimizations is the optimizer: its passes, in order. A pass of package opt that has a row
// here runs in every pipeline whose goal and level the row names, and gets a column in the
// page that "tamarack explore" writes.
//
//	pipeline                   goal   level
//	jit, native objects        Speed  Native
//	wasm modules and objects   Speed  Wasm
//	shrink                     Size   Wasm
var optimizations = []optimization{
	{name: "simplify", goals: Speed | Size, levels: ssa.AnyLevel, run: simplify, unfinished: true},
	{name: "merge blocks", goals: Speed | Size, levels: ssa.AnyLevel, run: method((*opt.Optimizer).MergeBlocks)},
	{name: "fold offsets", goals: Size, levels: ssa.Wasm, run: method((*opt.Optimizer).FoldProvenOffsets)},
	{name: "overwritten globals", goals: Size, levels: ssa.Wasm, run: method((*opt.Optimizer).DropOverwrittenGlobals)},
	{name: "dead code", goals: Speed | Size, levels: ssa.AnyLevel, run: method((*opt.Optimizer).RemoveDeadCode)},
	// Threading can give a loop a second entry, which wasm can express only with extra code.
	{name: "thread jumps", goals: Speed, levels: ssa.Native, run: method((*opt.Optimizer).ThreadJumps)},
	{name: "sink", goals: Size, levels: ssa.Wasm, run: method((*opt.Optimizer).Sink)},
}

// A Goal is what a pipeline optimizes for.
type Goal uint8

// The goals.
const (
	Speed Goal = 1 << iota
	Size
)

// An optimization is a pass that leaves a function at the level at which it found it.
type optimization struct {
	name       string
	goals      Goal      // it runs for any of these
	levels     ssa.Level // and at any of these
	run        func(*State)
	unfinished bool // see Pass
}

// method adapts a method of the Optimizer that needs nothing but the function.
func method(run func(*opt.Optimizer, *ssa.Func)) func(*State) {
	return func(s *State) {
		s.Optimizer.Func = &s.Func // whose methods the Optimizer has too
		run(&s.Optimizer, &s.Func)
	}
}

func simplify(s *State) {
	switches := opt.Fold | opt.Number | opt.Forward
	if s.goal == Speed {
		switches |= opt.Hoist
	}
	if s.Func.Level == ssa.Native {
		switches |= opt.Expand
	} else {
		switches |= opt.Size // which suits wasm output, whatever the goal
	}
	s.Optimizer.Simplify(&s.Func, switches&^s.Settings.Without)
}

// optimize runs the rows of the table that suit the goal and the function's level.
func (s *State) optimize(goal Goal) error {
	s.goal = goal
	level := s.Func.Level
	for i := range optimizations {
		row := &optimizations[i]
		if row.goals&goal == 0 || row.levels&level == 0 {
			continue
		}
		p := Pass[*State]{Name: row.name, Run: row.run, Leaves: level, Unfinished: row.unfinished}
		if err := p.run(s, s); err != nil {
			return err
		}
	}
	return nil
}
