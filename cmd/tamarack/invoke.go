package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/tool/literal"
	"github.com/tamarack/tamarack/wasm"
)

// An invocation is a call of an exported function. It is checked before any of
// the guest's code runs.
type invocation struct {
	name    string
	args    []any
	results []tamarack.ValType
}

// newInvocation takes the function's arguments from words. A function without
// parameters leaves them to WASI.
func newInvocation(module *tamarack.Module, name string, words []string) (*invocation, error) {
	t, ok := exportedFunc(module, name)
	if !ok {
		return nil, fmt.Errorf("no function %q is exported%s", name, listFuncs(module))
	}
	params := t.Params()
	if len(params) > 0 && len(words) != len(params) {
		return nil, fmt.Errorf("%q takes the arguments %v, but got %q", name, params, words)
	}
	call := &invocation{name: name, results: t.Results()}
	for i, param := range params {
		arg, err := literal.Parse(words[i], param)
		if err != nil {
			return nil, fmt.Errorf("argument %d of %q: %q is no %v: %w", i+1, name, words[i], param, err)
		}
		call.args = append(call.args, arg)
	}
	return call, nil
}

// run makes the call, and prints each result on a line.
func (call *invocation) run(ctx context.Context, instance *tamarack.Instance) error {
	f, err := instance.Func(call.name)
	if err != nil {
		return err
	}
	results, err := f.Call(ctx, call.args...)
	if err != nil {
		return err
	}
	for i, result := range results {
		if _, err := fmt.Fprintln(os.Stdout, literal.Format(result, call.results[i])); err != nil {
			return err
		}
	}
	return nil
}

func exportedFunc(module *tamarack.Module, name string) (tamarack.DefType, bool) {
	for _, export := range module.Exports() {
		if export.Name == name && export.Type.Kind == wasm.ExternFunc {
			return export.Type.Func, true
		}
	}
	return tamarack.DefType{}, false
}

// listFuncs ends a message with the first few functions that --invoke can name.
func listFuncs(module *tamarack.Module) string {
	const shown = 20
	var lines []string
	for _, export := range module.Exports() {
		if export.Type.Kind == wasm.ExternFunc {
			lines = append(lines, fmt.Sprintf("\n  %.200q %v", export.Name, export.Type))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	if hidden := len(lines) - shown; hidden > 0 {
		lines = append(lines[:shown], fmt.Sprintf("\n  and %d more", hidden))
	}
	return "; --invoke can call:" + strings.Join(lines, "")
}
