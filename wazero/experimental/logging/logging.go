// Package logging has listeners that write a line when a function is entered and another
// when it returns, indented by depth. Guest functions get thin arrows, host functions thick ones:
//
//	--> guest.roll(sides=6)
//		==> wasi_snapshot_preview1.random_get(buf=0,buf_len=4)
//		<== errno=ESUCCESS
//	<-- 4
//
// Reads and writes of the standard streams are left out. Characters that could control a
// terminal or forge a line are escaped.
package logging

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// Writer receives the log, a line at a time. If it has a method Flush() error, that is called
// after each line.
type Writer interface {
	io.Writer
	io.StringWriter
}

// NewLoggingListenerFactory returns a factory whose listeners log every function to w.
func NewLoggingListenerFactory(w Writer) experimental.FunctionListenerFactory {
	return &log{out: w, scopes: LogScopeAll, guestInternals: true}
}

// NewHostLoggingListenerFactory returns a factory whose listeners log to w the host functions
// in scopes. With [LogScopeAll] they log the guest's exported functions too.
func NewHostLoggingListenerFactory(w Writer, scopes LogScopes) experimental.FunctionListenerFactory {
	return &log{out: w, scopes: scopes}
}

// A log is the state that one factory's listeners share. Concurrent calls write whole lines,
// but share one depth.
type log struct {
	scopes         LogScopes
	guestInternals bool // whether to log a guest's functions that are not exported

	mu     sync.Mutex // guards the rest
	out    Writer
	line   []byte // kept for its capacity
	open   []openCall
	indent int // how many of open are shown
}

// An openCall has been entered and has not ended.
type openCall struct {
	listener *listener
	module   api.Module
	shown    bool
	params   []uint64 // only if the line for its return needs them
}

func (l *log) NewFunctionListener(def api.FunctionDefinition) experimental.FunctionListener {
	isHost := def.GoFunction() != nil
	isInternal := !isHost && len(def.ExportNames()) == 0
	if isInternal && !l.guestInternals || !l.scopes.includes(def) {
		return nil
	}
	entering, leaving := "--> ", "<--"
	if isHost {
		entering, leaving = "==> ", "<=="
	}
	return &listener{log: l, layout: layoutOf(def), entering: entering + printable(def.DebugName()), leaving: leaving}
}

// startLine returns a line with its indentation and then text.
func (l *log) startLine(text string) []byte {
	line := l.line[:0]
	for range l.indent {
		line = append(line, '\t')
	}
	return append(line, text...)
}

// writeLine ends the line and writes it. A log that cannot be written must not stop the guest.
func (l *log) writeLine(line []byte) {
	l.line = append(line, '\n')
	_, _ = l.out.Write(l.line)
	if buffered, ok := l.out.(interface{ Flush() error }); ok {
		_ = buffered.Flush()
	}
}

// end removes and returns the latest open call of a function, or the zero openCall. That is
// the last of all, unless calls are concurrent.
func (l *log) end(function *listener, mod api.Module) openCall {
	for i, call := range slices.Backward(l.open) {
		if call.listener == function && call.module == mod {
			l.open = slices.Delete(l.open, i, i+1)
			if call.shown {
				l.indent--
			}
			return call
		}
	}
	return openCall{}
}

// A listener logs one function.
type listener struct {
	log               *log
	layout            layout
	entering, leaving string // how its two lines start
}

func (f *listener) Before(_ context.Context, mod api.Module, _ api.FunctionDefinition, params []uint64, _ experimental.StackIterator) {
	call := openCall{listener: f, module: mod, shown: f.layout.shows(params)}
	if call.shown && len(f.layout.outputs) > 0 {
		call.params = slices.Clone(params)
	}
	l := f.log
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open = append(l.open, call)
	if call.shown {
		line := l.startLine(f.entering)
		l.indent++
		l.writeLine(f.layout.appendParams(line, mod, params))
	}
}

func (f *listener) After(_ context.Context, mod api.Module, _ api.FunctionDefinition, results []uint64) {
	l := f.log
	l.mu.Lock()
	defer l.mu.Unlock()
	if call := l.end(f, mod); call.shown {
		line := l.startLine(f.leaving)
		l.writeLine(f.layout.appendResults(line, mod, call.params, results))
	}
}

func (f *listener) Abort(_ context.Context, mod api.Module, _ api.FunctionDefinition, _ error) {
	f.log.mu.Lock()
	defer f.log.mu.Unlock()
	f.log.end(f, mod)
}
