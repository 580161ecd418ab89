// Package explore makes a web page that shows one function as WebAssembly, as IR
// after each pass, and as machine code, with the lines linked by source position.
//
// Text from the module reaches the page only as JSON, which its script puts into
// text nodes.
//
// choose.go finds the function that the user means, and explore.go makes the data of its page from
// a jit.Trace. page.html, page.css and page.js show that data.
package explore

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page.js
	pageJS string
)

// A page is what page.js shows.
type page struct {
	File     string   `json:"file"`
	Bodies   []body   `json:"bodies"` // the function, then those inlined into it
	CodeSize int      `json:"codeSize"`
	Columns  []column `json:"columns"`
}

type body struct {
	Name  string `json:"name"`
	Index uint32 `json:"index"`
	Start uint32 `json:"start"`
	Size  int    `json:"size"`
}

type column struct {
	Title string   `json:"title"`
	Kind  string   `json:"kind"` // wasm, ir or asm
	Lines []string `json:"lines"`
	// Positions holds for each line the offset of its wasm instruction, if any, and
	// then those of the calls through which that was inlined.
	Positions [][]uint32 `json:"positions"`
}

func (c *column) add(line string, position ...uint32) {
	c.Lines = append(c.Lines, line)
	c.Positions = append(c.Positions, position)
}

// WritePage writes the page for a function that the module defines. It shows file
// as the module's name.
func (m *Module) WritePage(w io.Writer, file string, function uint32) error {
	p, err := m.page(file, function)
	if err != nil {
		return err
	}
	data, err := json.Marshal(p) // which escapes every "<"
	if err != nil {
		return err
	}
	_, err = strings.NewReplacer("/*style*/", pageCSS, "/*data*/", string(data), "/*script*/", pageJS).WriteString(w, pageHTML)
	return err
}

func (m *Module) page(file string, function uint32) (*page, error) {
	trace, err := jit.TraceFunction(m.Module, function, m.names, jit.Options{Memory: m.Memory})
	if err != nil {
		return nil, err
	}
	functions := []uint32{function}
	for _, offset := range trace.Inlined {
		callee := m.firstDefined() + uint32(m.symbols.DefinitionAt(offset))
		if !slices.Contains(functions, callee) {
			functions = append(functions, callee)
		}
	}
	source, err := m.sourceColumn(functions)
	if err != nil {
		return nil, err
	}
	p := &page{File: file, CodeSize: trace.CodeSize, Columns: []column{source}}
	for _, index := range functions {
		code := m.code(index)
		p.Bodies = append(p.Bodies, body{Name: m.Name(index), Index: index, Start: code.Offset, Size: len(code.Code)})
	}
	for _, snapshot := range trace.Passes {
		p.Columns = append(p.Columns, tracedColumn(snapshot.Pass, "ir", snapshot.IR))
	}
	p.Columns = append(p.Columns, tracedColumn(trace.Arch, "asm", trace.Assembly))
	return p, nil
}

func (m *Module) sourceColumn(functions []uint32) (column, error) {
	c := column{Title: "wasm", Kind: "wasm"}
	listings, err := wat.ListFuncs(m.Module.Module, functions)
	for i, lines := range listings {
		if i > 0 {
			c.add("")
			c.add(fmt.Sprint(";; inlined: ", m.Name(functions[i])))
		}
		for _, line := range lines {
			shown := outdent(line.Text)
			if line.Offset == 0 {
				c.add(shown)
			} else {
				c.add(shown, line.Offset)
			}
		}
	}
	return c, err
}

// outdent keeps deeply nested code within a narrow column.
func outdent(line string) string {
	const maxIndent = 12
	indent := len(line) - len(strings.TrimLeft(line, " "))
	return line[max(indent-maxIndent, 0):]
}

// tracedColumn separates the lines of a jit.Trace from their positions.
func tracedColumn(title, kind, listing string) column {
	c := column{Title: title, Kind: kind}
	for line := range strings.Lines(listing) {
		line = strings.TrimSuffix(line, "\n")
		if strings.HasPrefix(line, "func ") {
			c.add(withoutParameterPositions(line))
			continue
		}
		instruction, position := cutPosition(line)
		c.add(strings.ReplaceAll(instruction, "\t", "  "), position...)
	}
	return c
}

// cutPosition takes " @12 from 34" from the end of s.
func cutPosition(s string) (rest string, offsets []uint32) {
	at := strings.LastIndex(s, " @")
	if at < 0 {
		return s, nil
	}
	for field := range strings.SplitSeq(s[at+len(" @"):], " from ") {
		offset, err := strconv.ParseUint(field, 10, 32)
		if err != nil {
			return s, nil
		}
		offsets = append(offsets, uint32(offset))
	}
	if offsets[0] == 0 { // the compiler's own code
		offsets = nil
	}
	return s[:at], offsets
}

func withoutParameterPositions(header string) string {
	start := strings.LastIndexByte(header, '(')
	end := strings.LastIndexByte(header, ')')
	parameters := strings.Split(header[start:end], ", ")
	for i := range parameters {
		parameters[i], _ = cutPosition(parameters[i])
	}
	return header[:start] + strings.Join(parameters, ", ") + header[end:]
}
