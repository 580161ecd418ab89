package wast

import (
	"github.com/tamarack/tamarack"
)

// spectestSource is the module that every script may import from.
const spectestSource = `(module
  (func (export "print") (import "host" "print"))
  (func (export "print_i32") (import "host" "print_i32") (param i32))
  (func (export "print_i64") (import "host" "print_i64") (param i64))
  (func (export "print_f32") (import "host" "print_f32") (param f32))
  (func (export "print_f64") (import "host" "print_f64") (param f64))
  (func (export "print_i32_f32") (import "host" "print_i32_f32") (param i32 f32))
  (func (export "print_f64_f64") (import "host" "print_f64_f64") (param f64 f64))
  (global (export "global_i32") i32 (i32.const 666))
  (global (export "global_i64") i64 (i64.const 666))
  (global (export "global_f32") f32 (f32.const 666.6))
  (global (export "global_f64") f64 (f64.const 666.6))
  (table (export "table") 10 20 funcref)
  (table (export "table64") i64 10 20 funcref)
  (memory (export "memory") 1 2)
  (memory (export "shared_memory") 1 2 shared))`

func (r *runner) spectest() (*tamarack.Instance, error) {
	m, err := r.store.Engine().Compile(r.ctx, []byte(spectestSource))
	if err != nil {
		return nil, err
	}
	var imports tamarack.Imports
	for _, needed := range m.Imports() {
		imports.Define(needed.Module, needed.Name, tamarack.NewHostFunc(needed.Type.Func, printNothing))
	}
	return r.store.Instantiate(r.ctx, m, &imports)
}

// printNothing keeps the output of a run to its failures and its totals.
func printNothing(*tamarack.Caller, []any) ([]any, error) { return nil, nil }
