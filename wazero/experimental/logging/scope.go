package logging

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/api"
)

// LogScopes is a set of groups of host functions, one bit each.
type LogScopes uint64

const (
	// LogScopeNone is the empty set.
	LogScopeNone LogScopes = 0
	// LogScopeClock is WASI's clock functions.
	LogScopeClock LogScopes = 1 << iota
	// LogScopeProc is WASI's proc_exit and AssemblyScript's abort.
	LogScopeProc
	// LogScopeFilesystem is WASI's fd and path functions.
	LogScopeFilesystem
	// LogScopeMemory is emscripten_notify_memory_growth.
	LogScopeMemory
	// LogScopePoll is WASI's poll_oneoff.
	LogScopePoll
	// LogScopeRandom is WASI's random_get and AssemblyScript's seed.
	LogScopeRandom
	// LogScopeSock is WASI's sock functions.
	LogScopeSock
	// LogScopeAll is every function, even those in no group.
	LogScopeAll = ^LogScopeNone
)

var scopeNames = map[LogScopes]string{
	LogScopeClock:      "clock",
	LogScopeProc:       "proc",
	LogScopeFilesystem: "filesystem",
	LogScopeMemory:     "memory",
	LogScopePoll:       "poll",
	LogScopeRandom:     "random",
	LogScopeSock:       "sock",
}

// IsEnabled reports whether f and scope have a group in common.
func (f LogScopes) IsEnabled(scope LogScopes) bool { return f&scope != 0 }

// String returns "all", or the names of the groups in f with "|" between them.
func (f LogScopes) String() string {
	if f == LogScopeAll {
		return "all"
	}
	var names []string
	for scope := LogScopes(1); scope != 0; scope <<= 1 {
		if !f.IsEnabled(scope) {
			continue
		}
		name, ok := scopeNames[scope]
		if !ok {
			name = fmt.Sprintf("<unknown=%d>", uint64(scope))
		}
		names = append(names, name)
	}
	return strings.Join(names, "|")
}

// includes reports whether the function is to be logged.
func (f LogScopes) includes(def api.FunctionDefinition) bool {
	return f == LogScopeAll || slices.ContainsFunc(members, func(m member) bool {
		return f.IsEnabled(m.scope) && m.matches(def)
	})
}

// A member puts functions in a scope.
type member struct {
	scope  LogScopes
	module string
	name   string // if it ends in "_", the start of the name
}

var members = []member{
	{LogScopeClock, wasiModule, "clock_"},
	{LogScopeProc, wasiModule, "proc_exit"},
	{LogScopeProc, "env", "abort"},
	{LogScopeFilesystem, wasiModule, "fd_"},
	{LogScopeFilesystem, wasiModule, "path_"},
	{LogScopeMemory, "env", "emscripten_notify_memory_growth"},
	{LogScopePoll, wasiModule, "poll_oneoff"},
	{LogScopeRandom, wasiModule, "random_get"},
	{LogScopeRandom, "env", "seed"},
	{LogScopeSock, wasiModule, "sock_"},
}

// matches looks at the function's own name and at those of its exports.
func (m member) matches(def api.FunctionDefinition) bool {
	if def.ModuleName() != m.module {
		return false
	}
	return m.matchesName(def.Name()) || slices.ContainsFunc(def.ExportNames(), m.matchesName)
}

func (m member) matchesName(name string) bool {
	if strings.HasSuffix(m.name, "_") {
		return strings.HasPrefix(name, m.name)
	}
	return name == m.name
}
