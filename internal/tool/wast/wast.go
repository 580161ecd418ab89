// Package wast runs .wast scripts, the format of the official test suite,
// through the public API.
//
// wast.go runs a script, runner.go each of its commands, and assert.go the assertions
// among them. values.go converts and compares values, and spectest.go has the module
// that the scripts import from.
package wast

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/format/wasm/script"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
)

// Options adjust a run.
type Options struct {
	// Reload, if set, gives the module to use in place of each one compiled.
	Reload func(*tamarack.Module) (*tamarack.Module, error)
	// Rewrite, if set, gives the binary to use in place of each valid one.
	Rewrite func([]byte) ([]byte, error)
	// Imports, if set, gives a further set for each instance, which may be nil.
	Imports func() *tamarack.Imports
}

// SaveAndLoad is a Reload that takes a module through a compiled file.
func SaveAndLoad(m *tamarack.Module) (*tamarack.Module, error) {
	var file bytes.Buffer
	if err := m.Save(&file); err != nil {
		return nil, err
	}
	return m.Engine().Load(file.Bytes())
}

// A Report is the outcome of a script. Each assertion has passed or failed; one
// that could not be run has failed. Other commands count only if they fail, and
// a script that cannot be parsed is one failure.
type Report struct {
	Passed, Failed int
	Failures       []Failure // one for each that failed, in order
}

// A Failure is a command that did not do what the script expects.
type Failure struct {
	Name    string // of the script
	Line    int
	Column  int    // 0 unless a place in the text is at fault, not a whole command
	Message string // safe to show on a terminal
}

func (f Failure) Error() string {
	if f.Column > 0 {
		return fmt.Sprintf("%s:%d:%d: %s", f.Name, f.Line, f.Column, f.Message)
	}
	return fmt.Sprintf("%s:%d: %s", f.Name, f.Line, f.Message)
}

// failureOf describes the error of a command. One that is itself a *wat.Error has
// a place in the script.
func failureOf(name string, c *script.Command, err error) Failure {
	if fault, ok := err.(*wat.Error); ok {
		return failureAt(name, fault)
	}
	return Failure{Name: name, Line: c.Line, Message: fmt.Sprintf("%v: %v", c.Kind, err)}
}

func failureAt(name string, fault *wat.Error) Failure {
	return Failure{Name: name, Line: fault.Line, Column: fault.Column, Message: fault.Message}
}

// Run runs the script src in a store of its own. Once ctx is done, the commands
// that remain fail.
func Run(ctx context.Context, engine *tamarack.Engine, name string, src []byte, options Options) Report {
	commands, err := script.Parse(src)
	if fault, ok := errors.AsType[*wat.Error](err); ok {
		return Report{Failed: 1, Failures: []Failure{failureAt(name, fault)}}
	}
	var report Report
	r := newRunner(ctx, engine, options)
	defer r.store.Close()
	for i := range commands {
		command := &commands[i]
		err := ctx.Err()
		if err == nil {
			err = r.run(command)
		}
		if err != nil {
			report.Failed++
			report.Failures = append(report.Failures, failureOf(name, command, err))
		} else if command.Kind.IsAssertion() {
			report.Passed++
		}
	}
	return report
}
