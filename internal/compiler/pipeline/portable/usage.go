package portable

import (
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

// survey starts from the symbols for which isRoot holds.
func survey(m *ssa.Module, isRoot func(*ssa.Symbol) bool) (u usage) {
	u.used = make([]bool, len(m.Symbols))
	pointed := make([]bool, len(m.Symbols))
	var work []*ssa.Symbol
	use := func(symbol uint32, address bool) {
		if !u.used[symbol] {
			u.used[symbol], work = true, append(work, m.Symbols[symbol])
		}
		if address && !pointed[symbol] && m.Symbols[symbol].Kind == ssa.FuncSymbol {
			pointed[symbol], u.pointees = true, append(u.pointees, symbol)
		}
	}
	for i, s := range m.Symbols {
		if isRoot(s) {
			use(uint32(i), false)
		}
	}
	for next := 0; next < len(work); next++ {
		for _, item := range work[next].Items {
			if item.Kind == ssa.AddressItem {
				use(item.Symbol, true)
			}
		}
		f := work[next].Func
		if f == nil {
			continue
		}
		u.vectors = u.vectors || len(f.Vectors) > 0
		for v, rest := range instructions(f) {
			inst := f.Inst(v)
			if inst.Op.NamesSymbol() {
				use(inst.Index(), inst.Op == ssa.SymbolAddress)
			}
			if inst.Op == ssa.CallAddress || inst.Op == ssa.ReturnCallAddress {
				u.indirect = append(u.indirect, legalize.IndirectSignature(f, v, rest))
			}
			u.ops[inst.Op], u.vectors = true, u.vectors || inst.Type == ssa.V128
			u.stack = u.stack || inst.Op == ssa.Call && m.Symbols[inst.Index()].Variadic
		}
	}
	u.stack = u.stack || u.has(ssa.StackSlot, ssa.StackFrame) || u.ops[ssa.Invoke]
	return u
}

// has reports whether any operation from first to last is used.
func (u *usage) has(first, last ssa.Op) bool {
	for op := first; op <= last; op++ {
		if u.ops[op] {
			return true
		}
	}
	return false
}

func (u *usage) needsTable() bool { return len(u.pointees)+len(u.indirect) > 0 }
