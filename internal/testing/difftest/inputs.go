package difftest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/format/wasm"
)

// hosts returns the functions that a module imports. Each records its call and returns random values.
func (r *run) hosts(module *tamarack.Module) *tamarack.Imports {
	imports := new(tamarack.Imports)
	for _, im := range module.Imports() {
		t := im.Type.Func
		if im.Type.Kind != wasm.ExternFunc {
			continue
		}
		body := func(c *tamarack.Caller, args []any) ([]any, error) {
			fuel, _ := c.Store().Fuel(c.Context()) // zero if there is no metering
			r.note(Event{Kind: HostCall, Name: im.Name, Args: slices.Clone(args), Values: []any{fuel}})
			return r.values(t.Results()), nil
		}
		imports.Define(im.Module, im.Name, tamarack.NewHostFunc(t, body))
	}
	return imports
}

// relay returns stand-ins for some of a module's imports. Each calls the host from
// another instance, so that calls cross between two memories and back.
func relay(ctx context.Context, store *tamarack.Store, module *tamarack.Module,
	hosts *tamarack.Imports) (*tamarack.Imports, error) {
	var imports, funcs strings.Builder
	for _, im := range module.Imports() {
		if im.Type.Kind != wasm.ExternFunc {
			continue
		}
		params := im.Type.Func.Params()
		results := im.Type.Func.Results()
		// The number of parameters chooses between no relay, a call and a tail call.
		call := [...]string{"", "call", "return_call"}[len(params)%3]
		if call == "" {
			continue
		}
		signature := strings.NewReplacer("[", "", "]", "").Replace(fmt.Sprintf("(param %v) (result %v)", params, results))
		fmt.Fprintf(&imports, "(import %q %q (func $%[2]s %s))", im.Module, im.Name, signature)
		fmt.Fprintf(&funcs, "(func (export %q) %s (i64.store (i32.const 8) (i64.const -1))", im.Name, signature)
		for i := range params {
			fmt.Fprintf(&funcs, " local.get %d", i)
		}
		fmt.Fprintf(&funcs, " %s $%s)", call, im.Name)
	}
	relays := new(tamarack.Imports)
	if funcs.Len() == 0 {
		return relays, nil
	}
	compiled, err := store.Engine().Compile(ctx, []byte("(module "+imports.String()+" (memory 1) "+funcs.String()+")"))
	if err != nil {
		return nil, err
	}
	instance, err := store.Instantiate(ctx, compiled, hosts)
	if err == nil {
		relays.DefineInstance("host", instance)
	}
	return relays, err
}

func (r *run) values(types []tamarack.ValType) (values []any) {
	for _, t := range types {
		values = append(values, r.value(t))
	}
	return values
}

// value returns a random number of type t, often a small one or a power of two.
func (r *run) value(t tamarack.ValType) any {
	candidates := [...]uint64{
		r.inputs.Uint64(),
		r.inputs.Uint64N(4),
		-r.inputs.Uint64N(200),
		1 << r.inputs.IntN(64),
		1<<31 - 1,
	}
	x := candidates[r.inputs.IntN(len(candidates))]
	switch t {
	case tamarack.I32:
		return int32(x)
	case tamarack.I64:
		return int64(x)
	case tamarack.F32:
		return float32(int64(x)) / 4
	case tamarack.F64:
		return float64(int64(x)) / 4
	}
	var v [16]byte
	for i := range v {
		v[i] = byte(r.inputs.Uint32())
	}
	return v
}
