package tamarack

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/wasm"
)

// A Stack holds a guest's innermost frames, up to 100, from the innermost out.
type Stack []Frame

// A Frame is one guest function in a [Stack].
type Frame struct {
	Module *Module
	Func   uint32 // its index in the module
	Offset uint32 // of the running instruction, in the module's binary
}

const (
	maxFrames     = 100
	printedFrames = 20 // in an error's message
)

// with returns s followed by frames.
func (s Stack) with(frames []store.Frame) Stack {
	frames = frames[:min(len(frames), max(0, maxFrames-len(s)))]
	s = append(make(Stack, 0, len(s)+len(frames)), s...)
	for _, frame := range frames {
		m := frame.Instance.Module
		module := m.Owner.(*Module)
		index := m.Imported[wasm.ExternFunc] + uint32(module.symbols.DefinitionAt(frame.Offset))
		s = append(s, Frame{module, index, frame.Offset})
	}
	return s
}

// String gives each frame an indented line, and each call that was inlined into it another.
func (s Stack) String() string {
	lines := make([]string, len(s))
	for i, frame := range s {
		lines[i] = "\tat " + strings.Join(frame.lines(), "\n\tat ")
	}
	return strings.Join(lines, "\n")
}

func (s Stack) suffix() string {
	switch {
	case len(s) == 0:
		return ""
	case len(s) > printedFrames:
		return "\n" + s[:printedFrames].String() + "\n\t..."
	}
	return "\n" + s.String()
}

// Name returns the function's name from the name section, or else from an export,
// demangled and made safe to print. It is empty if there is none.
func (f Frame) Name() string { return f.Module.symbols.Name(f.Func) }

// A Location is a place in a guest's source code. Its text is safe to print.
type Location struct {
	Func, File   string // empty if unknown
	Line, Column int    // 0 if unknown
}

// Source returns the place of the running instruction, then that of each call which
// the guest's compiler inlined on the way there. The last is in the frame's own
// function. It is empty unless the module has DWARF, which is read on first use.
func (f Frame) Source() []Location {
	var all []Location
	for _, l := range f.Module.symbols.Source(f.Offset) {
		all = append(all, Location(l))
	}
	if last := len(all) - 1; last >= 0 {
		all[last].Func = cmp.Or(all[last].Func, f.Name())
	}
	return all
}

// String returns the function's name, its index, the offset and the place in that
// function's source.
func (f Frame) String() string {
	lines := f.lines()
	return lines[len(lines)-1]
}

func (f Frame) lines() (lines []string) {
	source := f.Source()
	if len(source) == 0 {
		source = []Location{{Func: f.Name()}}
	}
	for i, l := range source {
		detail := "inlined"
		if i == len(source)-1 {
			detail = fmt.Sprintf("function %d, offset %#x", f.Func, f.Offset)
		}
		lines = append(lines, l.describe(detail))
	}
	return lines
}

func (l Location) describe(detail string) string {
	if l.Func != "" {
		detail = l.Func + " (" + detail + ")"
	}
	switch {
	case l.File == "":
		return detail
	case l.Line == 0:
		return detail + " " + l.File
	case l.Column == 0:
		return fmt.Sprintf("%s %s:%d", detail, l.File, l.Line)
	}
	return fmt.Sprintf("%s %s:%d:%d", detail, l.File, l.Line, l.Column)
}
