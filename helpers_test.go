package tamarack_test

import (
	"errors"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/testing/mode"
)

// A rig is a test with an engine. Its helpers end the test on an error.
type rig struct {
	*testing.T
	engine *tamarack.Engine
}

// eachEngine runs a test on every backend, with and without GC stress.
func eachEngine(t *testing.T, test func(rig)) {
	eachBackend(t, tamarack.Config{}, test)
	t.Run("stress", func(t *testing.T) { eachBackend(t, tamarack.Config{GCStress: true}, test) })
}

func eachBackend(t *testing.T, config tamarack.Config, test func(rig)) {
	mode.Each(t, config, func(t *testing.T, engine *tamarack.Engine) { test(rig{t, engine}) })
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

// externs are imports from the module "env".
type externs map[string]tamarack.Extern

func (e externs) imports() *tamarack.Imports {
	imports := new(tamarack.Imports)
	for name, extern := range e {
		imports.Define("env", name, extern)
	}
	return imports
}

func signature(params ...tamarack.ValType) func(results ...tamarack.ValType) tamarack.DefType {
	return func(results ...tamarack.ValType) tamarack.DefType { return tamarack.FuncType(params, results) }
}

func (r rig) compile(source string) *tamarack.Module {
	r.Helper()
	m, err := r.engine.Compile(r.Context(), []byte(source))
	if err != nil {
		r.Fatal(err)
	}
	return m
}

func (r rig) store() *tamarack.Store {
	s := r.engine.NewStore()
	r.Cleanup(func() { check(s.Close()) })
	return s
}

func (r rig) instantiate(source string, env externs) *tamarack.Instance {
	r.Helper()
	return r.instantiateIn(r.store(), source, env)
}

func (r rig) instantiateIn(s *tamarack.Store, source string, env externs) *tamarack.Instance {
	r.Helper()
	in, err := s.Instantiate(r.Context(), r.compile(source), env.imports())
	if err != nil {
		r.Fatal(err)
	}
	return in
}

// call returns a function's only result, or all of them if it has not just one.
func (r rig) call(in *tamarack.Instance, name string, args ...any) any {
	r.Helper()
	results, err := must(in.Func(name)).Call(r.Context(), args...)
	if err != nil {
		r.Fatalf("%s: %v", name, err)
	}
	if len(results) == 1 {
		return results[0]
	}
	return results
}

func (r rig) fail(in *tamarack.Instance, name string, args ...any) error {
	return errorOf(must(in.Func(name)).Call(r.Context(), args...))
}

func (r rig) equal(got, want any) {
	r.Helper()
	if !reflect.DeepEqual(got, want) {
		r.Errorf("got %#v, want %#v", got, want)
	}
}

func (r rig) is(err, want error) {
	r.Helper()
	if !errors.Is(err, want) {
		r.Errorf("got error %v, want %v", err, want)
	}
}

func (r rig) says(err error, want string) {
	r.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		r.Errorf("got error %v, want one with %q", err, want)
	}
}

func errorAs[E error](r rig, err error) E {
	r.Helper()
	e, ok := errors.AsType[E](err)
	if !ok {
		r.Fatalf("got error %v, want a %T", err, e)
	}
	return e
}

// eventually runs Go's collector until done reports true.
func (r rig) eventually(what string, done func() bool) {
	r.Helper()
	for range 2000 {
		runtime.GC()
		if done() {
			return
		}
		time.Sleep(time.Millisecond)
	}
	r.Fatalf("it never happens that %s", what)
}
