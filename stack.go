package tamarack

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/tamarack/tamarack/internal/store"
	"github.com/tamarack/tamarack/internal/wasm/binary"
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
	s = slices.Clone(s)
	for _, frame := range frames[:min(len(frames), max(0, maxFrames-len(s)))] {
		m := frame.Instance.Module
		following := sort.Search(len(m.Funcs), func(i int) bool { return m.Funcs[i].Offset > frame.Offset })
		index := m.Imported[wasm.ExternFunc] + uint32(max(following-1, 0))
		s = append(s, Frame{m.Owner.(*Module), index, frame.Offset})
	}
	return s
}

// String gives each frame an indented line.
func (s Stack) String() string {
	lines := make([]string, len(s))
	for i, frame := range s {
		lines[i] = "\tat " + frame.String()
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
// made safe to print. It is empty if there is none.
func (f Frame) Name() string { return printable(f.Module.funcNames()[f.Func]) }

// String returns the function's name, its index and the offset.
func (f Frame) String() string {
	if name := f.Name(); name != "" {
		return fmt.Sprintf("%s (function %d, offset %#x)", name, f.Func, f.Offset)
	}
	return fmt.Sprintf("function %d, offset %#x", f.Func, f.Offset)
}

func funcNames(m *wasm.Module) map[uint32]string {
	names := binary.FuncNames(m)
	if names == nil {
		names = map[uint32]string{}
	}
	for _, export := range m.Exports {
		if export.Kind == wasm.ExternFunc && names[export.Index] == "" {
			names[export.Index] = export.Name
		}
	}
	return names
}

// printable cuts a guest's name to a sane length, and escapes whatever a
// terminal would act on.
func printable(name string) string {
	quoted := strconv.Quote(fmt.Sprintf("%.1000s", name))
	return quoted[1 : len(quoted)-1]
}
