package translate

import (
	"context"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
)

// Options choose the optimizations that are cheapest before there is SSA form.
// With none, the IR follows the source instruction by instruction.
type Options struct {
	Inline      bool // see inline.go
	ThreadJumps bool // see dispatch.go
	// Inlines, if set, decides in place of Inline. It must not choose an import, a
	// function that makes tail calls, or all functions of a cycle.
	Inlines func(callee uint32) bool
	// FixedTable says that table 0 holds only the module's own functions, and that
	// nothing but its indirect calls can see them.
	FixedTable bool
	// Memory limits what compiling the module may use.
	Memory budget.Limit
	Semantics
}

// Semantics are the options that change what a guest can observe.
type Semantics struct {
	Fuel          bool    // see fuel.go
	Deterministic bool    // see deterministic.go
	Listen        FuncSet // the functions that report their calls; see listen.go
}

// A Module is what the translations of one module's functions share. It is
// safe for concurrent use.
type Module struct {
	*validate.Module
	Account *budget.Account // what compiling the module may spend
	options Options
	hints   map[uint32]bool // by a branch's offset, whether it is likely to be taken

	// These are set only with fuel; see fuel_claim.go.
	entries   []bool // by function, whether it may be called from outside the instance
	tailCalls bool   // some function makes a tail call
}

// NewModule prepares m for translation.
func NewModule(m *validate.Module, options Options) *Module {
	module := &Module{Module: m, options: options, hints: binary.BranchHints(m.Module)}
	module.Account = budget.NewAccount(len(m.Funcs), module.CodeSize(), options.Memory)
	if options.Fuel {
		module.findEntries()
	}
	return module
}

// CodeSize returns the bytes of all functions' instructions.
func (m *Module) CodeSize() (size uint64) {
	for i := range m.Funcs {
		size += uint64(len(m.Funcs[i].Body.Code))
	}
	return size
}

// Metered runs a job within a budget. The job translates the function of its Index into f, and
// may go on to compile it. The account is m.Account, or a Fresh copy. See budget.Meter.Run.
func (m *Module) Metered(ctx context.Context, account *budget.Account, f *ssa.Func, job budget.Job) error {
	if f.Meter == nil {
		f.Meter = new(budget.Meter)
	}
	job.Size = len(m.definition(job.Index).Body.Code)
	return f.Meter.Run(ctx, account, job)
}

// AppendTypes appends the IR types of the given wasm types.
func (m *Module) AppendTypes(to []ssa.Type, from []wasm.ValType) []ssa.Type {
	for _, t := range from {
		to = append(to, ssa.TypeOf(t, m.Types))
	}
	return to
}

// definition returns the locals and code of a function that is not imported.
func (m *Module) definition(function uint32) *wasm.Func {
	return &m.Funcs[function-m.Imported[wasm.ExternFunc]]
}
