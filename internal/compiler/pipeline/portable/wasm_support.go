package portable

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/tir"
)

// The functions that a linked module gets besides its author's, in portable IR.

const stackOverflow = `
func __stack_overflow() {
  trap
}`

const wasiImports = `
import func proc_exit(i32) from "wasi_snapshot_preview1"
import func args_sizes_get(i32, i32) -> i32 from "wasi_snapshot_preview1"
import func args_get(i32, i32) -> i32 from "wasi_snapshot_preview1"`

const exitWithStatus = `
  branch %status, failure, success
failure:
  call[proc_exit] %status
  trap
success:
  return
}`

const startWithoutArguments = wasiImports + `
import func main() -> i32
export func _start() {
  %status = call[main]` + exitWithStatus

// WASI's pointers have 32 bits on both targets, so they are widened in place, the
// last first.
const startWithArguments = wasiImports + `
import func main(i32, ptr) -> i32
export func _start() {
start:
  %sizes = stack.slot[size=8, align=4]
  %count_at = i32.wrap_ptr %sizes
  %bytes_at = i32.add %count_at, 4
  %no_sizes = call[args_sizes_get] %count_at, %bytes_at
  trap_if %no_sizes
  %argc = i32.load %sizes
  %bytes32 = i32.load[offset=4] %sizes
  %count = ptr.extend_i32_u %argc
  %bytes = ptr.extend_i32_u %bytes32
  %word = ptr.size
  %length = ptr.mul %count, %word
  %with_null = ptr.add %length, %word
  %argv = stack.alloc %with_null
  %strings = stack.alloc %bytes
  %argv32 = i32.wrap_ptr %argv
  %strings32 = i32.wrap_ptr %strings
  %no_args = call[args_get] %argv32, %strings32
  trap_if %no_args
  jump store
store:
  %i: ptr = phi start: %count, load: %before
  %argument: ptr = phi start: 0, load: %wide
  %offset = ptr.mul %i, %word
  %to = ptr.add %argv, %offset
  ptr.store %to, %argument
  %more = ptr.ne %i, 0
  branch %more, load, run
load:
  %before = ptr.sub %i, 1
  %offset32 = ptr.mul %before, 4
  %from = ptr.add %argv, %offset32
  %narrow = i32.load %from
  %wide = ptr.extend_i32_u %narrow
  jump store
run:
  %status = call[main] %argc, %argv` + exitWithStatus

// A guard is a function that stands in for an export. Its handler
// restores the stack pointer, which the host that gets the exception would not.
const guardFormat = `
import func guarded(%[1]s)%[2]s
export func guard(%[1]s)%[2]s {
  %[3]s call[guarded] %[4]s
  invoke returned, thrown
returned:
  return %[5]s
thrown:
  %%e = caught
  throw %%e
}`

// include adds the symbols in src to m, and returns the index of the last. A name in bound is
// not added, but stands for the symbol of m with that index. m has been verified already, so the
// added names may repeat its own.
func include(m *ssa.Module, src string, bound map[string]uint32) uint32 {
	part, err := tir.ParseModule([]byte("tir 1" + src))
	if err != nil {
		panic(err) // the text is ours
	}
	indices := make([]uint32, len(part.Symbols))
	for i, s := range part.Symbols {
		index, isBound := bound[s.Name]
		if !isBound {
			index = m.Add(s)
		}
		indices[i] = index
		if s.Func == nil {
			continue
		}
		for v := range instructions(s.Func) {
			if inst := s.Func.Inst(v); inst.Op.NamesSymbol() {
				inst.Aux = ssa.IndexAux(indices[inst.Index()])
			}
		}
	}
	return indices[len(indices)-1]
}

// mainOf returns the function that C would start at, and whether it has arguments.
func mainOf(m *ssa.Module) (symbol uint32, hasArguments, ok bool) {
	symbol, found := m.Find("main")
	if !found || m.Symbols[symbol].Func == nil {
		return 0, false, false
	}
	signature := m.Symbols[symbol].Signature
	hasArguments = slices.Equal(signature.Params, []ssa.Type{ssa.I32, ssa.Ptr})
	paramsFit := hasArguments || len(signature.Params) == 0
	returnsStatus := slices.Equal(signature.Results, []ssa.Type{ssa.I32})
	return symbol, hasArguments, paramsFit && returnsStatus
}

// addStart makes a module that has main a WASI command.
func addStart(m *ssa.Module) {
	main, hasArguments, ok := mainOf(m)
	if _, started := m.Find("_start"); started || !ok {
		return
	}
	src := startWithoutArguments
	if hasArguments {
		src = startWithArguments
	}
	include(m, src, map[string]uint32{"main": main})
}

// guardExports makes each exported function local, and exports a guard under its name.
func guardExports(m *ssa.Module) {
	for i, s := range m.Symbols {
		if s.Linkage != ssa.Exported || s.Func == nil {
			continue
		}
		guard := include(m, guardFor(s.Signature), map[string]uint32{"guarded": uint32(i)})
		m.Symbols[guard].Name = s.Name
		local := *s // s itself belongs to the caller's module
		local.Linkage = ssa.Local
		m.Symbols[i] = &local
	}
}

// guardFor returns the text of a guard with the given signature.
func guardFor(signature ssa.Signature) string {
	var params, args, resultTypes, results []string
	for i, t := range signature.Params {
		params = append(params, fmt.Sprintf("%%p%d: %v", i, t))
		args = append(args, fmt.Sprintf("%%p%d", i))
	}
	for i, t := range signature.Results {
		resultTypes = append(resultTypes, t.String())
		results = append(results, fmt.Sprintf("%%r%d", i))
	}
	list := func(items []string) string { return strings.Join(items, ", ") }
	var returns, assignment string
	if len(results) > 0 {
		returns = " -> " + list(resultTypes)
		assignment = list(results) + " ="
	}
	return fmt.Sprintf(guardFormat, list(params), returns, assignment, list(args), list(results))
}
