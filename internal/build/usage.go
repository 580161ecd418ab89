package build

import (
	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/target"
)

// A usage is what some symbols of a module need, directly or not.
type usage struct {
	used     []bool         // by symbol
	pointees []uint32       // the functions whose address is taken
	indirect []ir.Signature // of the calls through pointers
	stack    bool           // something needs the shadow stack
	ops      [ir.NumOps]bool
	vectors  bool
}

// survey starts from the symbols for which isRoot holds.
func survey(m *ir.Module, isRoot func(*ir.Symbol) bool) (u usage) {
	u.used = make([]bool, len(m.Symbols))
	pointed := make([]bool, len(m.Symbols))
	var work []*ir.Symbol
	use := func(symbol uint32, address bool) {
		if !u.used[symbol] {
			u.used[symbol], work = true, append(work, m.Symbols[symbol])
		}
		if address && !pointed[symbol] && m.Symbols[symbol].Kind == ir.FuncSymbol {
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
			if item.Kind == ir.AddressItem {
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
				use(inst.Index(), inst.Op == ir.SymbolAddress)
			}
			if inst.Op == ir.CallAddress || inst.Op == ir.ReturnCallAddress {
				u.indirect = append(u.indirect, target.IndirectSignature(f, v, rest))
			}
			u.ops[inst.Op], u.vectors = true, u.vectors || inst.Type == ir.V128
			u.stack = u.stack || inst.Op == ir.Call && m.Symbols[inst.Index()].Variadic
		}
	}
	u.stack = u.stack || u.has(ir.StackSlot, ir.StackFrame) || u.ops[ir.Invoke]
	return u
}

// has reports whether any operation from first to last is used.
func (u *usage) has(first, last ir.Op) bool {
	for op := first; op <= last; op++ {
		if u.ops[op] {
			return true
		}
	}
	return false
}

func (u *usage) needsTable() bool { return len(u.pointees)+len(u.indirect) > 0 }
