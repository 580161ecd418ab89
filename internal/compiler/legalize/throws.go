package legalize

import "github.com/tamarack/tamarack/internal/ssa"

// MayThrow returns Native.Throws for m. A function may throw if it has a throw, if it is imported
// or calls through a pointer, since what happens then cannot be seen, or if it calls one that may.
func MayThrow(m *ssa.Module) []bool {
	if !usesExceptions(m) {
		return nil
	}
	throws := make([]bool, len(m.Symbols))
	var queue []int // the throwers, whose callers throw too
	mark := func(symbol int) {
		if !throws[symbol] {
			throws[symbol] = true
			queue = append(queue, symbol)
		}
	}
	callers := make([][]int, len(m.Symbols))
	for i, s := range m.Symbols {
		if s.Func == nil {
			mark(i)
			continue
		}
		for _, inst := range s.Func.Insts {
			switch inst.Op {
			case ssa.Call, ssa.ReturnCall:
				callers[inst.Index()] = append(callers[inst.Index()], i)
			case ssa.CallAddress, ssa.ReturnCallAddress, ssa.Throw:
				mark(i)
			}
		}
	}
	for next := 0; next < len(queue); next++ {
		for _, caller := range callers[queue[next]] {
			mark(caller)
		}
	}
	return throws
}

func usesExceptions(m *ssa.Module) bool {
	for _, s := range m.Symbols {
		if s.Kind == ssa.TagSymbol {
			return true
		}
		if s.Func == nil {
			continue
		}
		for i := range s.Func.Insts {
			if s.Func.Insts[i].Type == ssa.Exn {
				return true
			}
		}
	}
	return false
}
