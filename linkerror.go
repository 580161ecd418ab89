package tamarack

import (
	"fmt"
	"strings"
)

// A LinkError lists all imports of a module that cannot be satisfied.
type LinkError struct {
	Imports []BadImport

	advice string
}

// A BadImport is an import that cannot be satisfied.
type BadImport struct {
	Import
	Given *ExternType // what has the import's name, if that is of the wrong type
	Err   error       // why what has its name cannot be used, if it is not the type
}

func (e *LinkError) Error() string {
	var b strings.Builder
	b.WriteString("cannot link the module:")
	for _, bad := range e.Imports {
		b.WriteString("\n\t" + bad.String())
	}
	if e.advice != "" {
		b.WriteString("\n" + e.advice)
	}
	return b.String()
}

// Unwrap returns each import's Err, where it has one.
func (e *LinkError) Unwrap() (errs []error) {
	for _, bad := range e.Imports {
		if bad.Err != nil {
			errs = append(errs, bad.Err)
		}
	}
	return errs
}

// String says in one line what is wrong.
func (b BadImport) String() string {
	name := fmt.Sprintf("%.200q %.200q", b.Module, b.Name)
	switch {
	case b.Err != nil:
		return fmt.Sprintf("unusable import %s: %v", name, b.Err)
	case b.Given == nil:
		return fmt.Sprintf("unknown import %s: expected %v", name, b.Type)
	}
	given := b.Given.String()
	if given == b.Type.String() {
		given += ", which is defined in another way or recursion group"
	}
	return fmt.Sprintf("incompatible import type for %s: expected %v, given %s", name, b.Type, given)
}

// systems are the import modules of well-known system interfaces, each with a
// function that it is sure to have.
var systems = map[string]struct{ function, advice string }{
	"wasi_snapshot_preview1": {"proc_exit", "the module uses WASI: instantiate or fork it through package wasi"},
	"wasi_unstable":          {"proc_exit", "the module uses WASI preview 0: build it for preview 1"},
	"gojs":                   {"runtime.wasmExit", "the module was built with GOOS=js: build it with GOOS=wasip1"},
}

// advise says what to do about a system interface that is missing altogether.
func advise(bad []BadImport, sets []*Imports) string {
	for _, b := range bad {
		if system, ok := systems[b.Module]; ok && b.Given == nil && b.Err == nil && lookup(sets, b.Module, system.function) == nil {
			return system.advice
		}
	}
	return ""
}
