package portable

import (
	"slices"

	"github.com/tamarack/tamarack/internal/compiler/legalize"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A usage is what some symbols of a module need, directly or not.
type usage struct {
	used     []bool          // by symbol
	pointees []uint32        // the functions whose address is taken
	indirect []ssa.Signature // of the calls through pointers
	stack    bool            // something needs the shadow stack
	ops      [ssa.NumOps]bool
	vectors  bool
}

// A surveyor walks from the roots of a module to all that they refer to.
type surveyor struct {
	usage
	module    *ssa.Module
	isPointee []bool // by symbol
	queue     []*ssa.Symbol
}

// survey returns the usage of the symbols for which isRoot holds.
func survey(m *ssa.Module, isRoot func(*ssa.Symbol) bool) usage {
	s := surveyor{module: m, isPointee: make([]bool, len(m.Symbols))}
	s.used = make([]bool, len(m.Symbols))
	for i, symbol := range m.Symbols {
		if isRoot(symbol) {
			s.use(uint32(i))
		}
	}
	for next := 0; next < len(s.queue); next++ {
		symbol := s.queue[next]
		for _, item := range symbol.Items {
			if item.Kind == ssa.AddressItem {
				s.takeAddress(item.Symbol)
			}
		}
		if symbol.Func != nil {
			s.visit(symbol.Func)
		}
	}
	if s.has(ssa.StackSlot, ssa.StackAlloc, ssa.StackSave, ssa.StackRestore, ssa.StackFrame, ssa.Invoke) {
		s.stack = true
	}
	return s.usage
}

func (s *surveyor) use(symbol uint32) {
	if !s.used[symbol] {
		s.used[symbol] = true
		s.queue = append(s.queue, s.module.Symbols[symbol])
	}
}

func (s *surveyor) takeAddress(symbol uint32) {
	s.use(symbol)
	if s.module.Symbols[symbol].Kind == ssa.FuncSymbol && !s.isPointee[symbol] {
		s.isPointee[symbol] = true
		s.pointees = append(s.pointees, symbol)
	}
}

func (s *surveyor) visit(f *ssa.Func) {
	if len(f.Vectors) > 0 {
		s.vectors = true
	}
	for v, rest := range instructions(f) {
		inst := f.Inst(v)
		s.ops[inst.Op] = true
		if inst.Type == ssa.V128 {
			s.vectors = true
		}
		if inst.Op.NamesSymbol() {
			s.use(inst.Index())
		}
		switch inst.Op {
		case ssa.SymbolAddress:
			s.takeAddress(inst.Index())
		case ssa.CallAddress, ssa.ReturnCallAddress:
			s.indirect = append(s.indirect, legalize.IndirectSignature(f, v, rest))
		case ssa.Call:
			if s.module.Symbols[inst.Index()].Variadic { // its extra arguments go on the stack
				s.stack = true
			}
		}
	}
}

// has reports whether any of the operations is used.
func (u *usage) has(ops ...ssa.Op) bool {
	return slices.ContainsFunc(ops, func(op ssa.Op) bool { return u.ops[op] })
}

// hasWith reports whether some operation that is used has all of the given properties.
func (u *usage) hasWith(flags ssa.Flags) bool {
	for op := range ssa.NumOps {
		if u.ops[op] && op.Info().Flags&flags == flags {
			return true
		}
	}
	return false
}

func (u *usage) needsTable() bool { return len(u.pointees)+len(u.indirect) > 0 }
