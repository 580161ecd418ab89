package failure

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/definition"
)

// maxFrames bounds the functions in a trace.
const maxFrames = 30

// trace prints the host function, unless it is nil, and then the guest's frames.
func trace(host api.FunctionDefinition, stack tamarack.Stack, debugInfo bool) string {
	var lines []string
	room := maxFrames
	if host != nil {
		lines = append(lines, signature(host.DebugName(), host.ParamTypes(), host.ResultTypes()))
		room--
	}
	for _, frame := range stack[:min(len(stack), room)] {
		lines = append(lines, frameSignature(frame))
		if debugInfo {
			lines = append(lines, sourceLines(frame)...)
		}
	}
	if len(stack) >= room {
		lines = append(lines, "... maybe followed by omitted frames")
	}
	return "wasm stack trace:\n\t" + strings.Join(lines, "\n\t")
}

func frameSignature(frame tamarack.Frame) string {
	names := frame.Module.Names()
	name := definition.DebugName(names.Module(), names.Func(frame.Func), frame.Func)
	t := frame.Module.FuncType(frame.Func)
	return signature(name, definition.ValueTypes(t.Params()), definition.ValueTypes(t.Results()))
}

// signature prints a function as in "math.divide(i32,i32) (i32,i32)".
func signature(name string, params, results []api.ValueType) string {
	head := printable(name) + "(" + typeList(params) + ")"
	switch len(results) {
	case 0:
		return head
	case 1:
		return head + " " + typeList(results)
	}
	return head + " (" + typeList(results) + ")"
}

func typeList(types []api.ValueType) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = api.ValueTypeName(t)
	}
	return strings.Join(names, ",")
}

// sourceLines prints the frame's address and its place in the source, and below that the place
// of each call that was inlined on the way there.
func sourceLines(frame tamarack.Frame) []string {
	locations := frame.Source()
	margin := fmt.Sprintf("%#x: ", frame.CodeOffset())
	var lines []string
	for i, l := range locations {
		if l.File == "" {
			break
		}
		line := "\t" + margin + unescapeHarmless.Replace(l.File)
		if l.Line != 0 {
			line += ":" + strconv.Itoa(l.Line)
		}
		if l.Line != 0 && l.Column != 0 {
			line += ":" + strconv.Itoa(l.Column)
		}
		if i < len(locations)-1 {
			line += " (inlined)"
		}
		lines = append(lines, line)
		margin = strings.Repeat(" ", len(margin))
	}
	return lines
}

// unescapeHarmless undoes the two escapes of a Go string that a terminal does not need, so
// that a Windows path or a quoted name reads as it does in wazero.
var unescapeHarmless = strings.NewReplacer(`\\`, `\`, `\"`, `"`)

// printable cuts a guest's text to a sane length, and escapes whatever a terminal would act on.
func printable(text string) string {
	quoted := fmt.Sprintf("%.1000q", text)
	return unescapeHarmless.Replace(quoted[1 : len(quoted)-1])
}
