package wasm

import (
	"fmt"
	"sync"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/cfg"
)

// A Module is what the functions of one module share. Backends only read it.
type Module struct {
	// Module declares what the IR's indices name. Its bodies are not read.
	*validate.Module
	Features Features
	// Relocatable pads every number that a linker may change, and lists it in
	// Code.Relocs. Only then may the IR hold an ssa.SymbolAddress, whose Aux is
	// a symbol, Imm an addend and Type I32 or I64.
	Relocatable bool
	// NoWrap, if set, reports whether adding a constant below 2³¹ to the address base
	// can never wrap. The constant may then become the offset of an access. If base is
	// an ssa.SymbolAddress, so may the symbol itself.
	NoWrap func(f *ssa.Func, base ssa.Value) bool

	// blockTypes is filled on first use; see blocktypes.go.
	blockTypes struct {
		once      sync.Once
		byResults map[string]uint32
	}
}

// Features are the extensions that a Backend may use where the IR does not ask
// for them by name.
type Features uint8

// The features.
const (
	SignExtension Features = 1 << iota
	WideArithmetic
	// TypedReferences lets a local have a type other than the top of its hierarchy.
	// A module that has such types anywhere needs it.
	TypedReferences
)

// Code is one compiled function. Its slices are valid until its Backend is used again.
type Code struct {
	Locals []wasm.Locals
	Body   []byte // with the final end
	Relocs []Reloc
}

// A Reloc locates a number in a body that a linker may change. The number is a LEB128, padded to
// 10 bytes for a 64-bit address and to 5 otherwise.
type Reloc struct {
	Kind   RelocKind
	Offset uint32 // in Body
	Index  uint32 // in the index space that Kind names, or a symbol
	Addend int64
}

// A RelocKind says what a relocated number stands for.
type RelocKind uint8

// The kinds of relocation. An index is written in the body; an address is left zero.
const (
	RelocFunc RelocKind = iota
	RelocType
	RelocGlobal
	RelocTag
	RelocTable
	RelocConst32 // a symbol's address as a constant, signed
	RelocConst64
	RelocOffset32 // a symbol's address as the offset of an access, unsigned
	RelocOffset64
)

// A Backend compiles one function at a time, reusing its buffers. The zero
// Backend is ready for use.
type Backend struct {
	module    *Module
	signature *wasm.FuncType
	f         *ssa.Func
	graph     cfg.Graph
	forms     *ssa.Correspondence
	accesses  *accessTable

	ancestors  []ancestry  // by block
	values     []value     // by ssa.Value
	references []ssa.Value // the values that inferTypes has to find a type for

	// The state of each stage, which later stages may read.
	selection
	stackifier
	liveness
	coalescer
	colouring
	flow
	tailMerger
	dispatcher
	structurer
	encoder
}

// stages lists the steps of the back end in order. The package comment says what each does.
var stages = []func(*Backend){
	// On SSA form.
	(*Backend).analyze,
	(*Backend).inferTypes,
	(*Backend).selectOperations,
	(*Backend).shareConstants,
	(*Backend).stackify,
	(*Backend).findRanges,
	(*Backend).coalesce,
	(*Backend).colour,
	// On a graph of wasm code.
	(*Backend).buildFlow,
	(*Backend).tidyFlow,
	(*Backend).threadJumps,
	(*Backend).addDispatchers,
	(*Backend).mergeTails,
	(*Backend).tidyFlow,
	(*Backend).formSelects,
	(*Backend).dropDeadStores,
	(*Backend).structure,
	(*Backend).encode,
}

// Function compiles f, which it destroys, as the function of m with the given
// index. Values of type ssa.Ptr must have been rewritten to I32 or I64. The error
// is an Unsupported.
func (b *Backend) Function(m *Module, index uint32, f *ssa.Func) (code *Code, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case Unsupported:
			err = cause
		default:
			panic(cause)
		}
	}()
	b.module = m
	b.signature = m.Signature(index)
	b.f = f
	b.forms = ssa.WasmOps()
	b.accesses = accesses()
	for _, stage := range stages {
		f.Meter.Poll()
		stage(b)
	}
	return &b.result, nil
}

// Unsupported says why a function cannot be written in WebAssembly.
type Unsupported string

func (u Unsupported) Error() string { return string(u) }

// refuse ends the compilation of the function. Backend.Function recovers the panic.
func refuse(format string, args ...any) { panic(Unsupported(fmt.Sprintf(format, args...))) }
