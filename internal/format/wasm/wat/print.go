package wat

import (
	"io"
	"strconv"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// Print writes m in the text format. The module need not be valid, but a
// malformed expression stops the output with a *binary.Error.
//
// Parse reads the result as the same module, but for what the text format
// cannot say: padded integers, how locals are grouped, a data count that no
// instruction needs, and branch hints that precede no branch.
func Print(w io.Writer, m *wasm.Module) error {
	p := printer{w: w, module: m}
	if err := p.findHints(); err != nil {
		return err
	}
	p.findNames()
	p.text("(module")
	if name := p.names.Module; name != "" {
		p.bind(identifier{id: string(lex.AppendID(nil, name))})
	}
	p.depth++
	p.types()
	p.imports()
	p.definitions()
	p.exports()
	p.elems()
	p.functions()
	p.datas()
	p.customs()
	p.closeBlock()
	p.text("\n")
	p.flush()
	return p.err
}

// A printer writes one module. It collects text in a buffer, and keeps its first error for the
// end, so that its methods need not return one.
type printer struct {
	w     io.Writer
	out   []byte // text that is not yet written to w
	err   error  // once it is set, nothing more is written
	depth int    // of indentation

	module *wasm.Module
	hints  map[uint32]bool // whether a branch is likely, by its offset in the module
	// defined counts the entries of each space that have been printed.
	defined [numSpaces]uint32

	names      *binary.Names
	ids        [numSpaces]identifiers
	fieldIDs   map[uint32]identifiers // for the fields of each struct type, by type index
	namesBound int                    // how many entries of names the text has given so far

	blocks []openBlock
	instr  wasm.Instr
	// beforeInstruction is set only for a listing, and is told the offset of each instruction.
	beforeInstruction func(offset uint32)
}

const (
	flushSize = 64 << 10
	// indentation is the most that a line gets, so that the size of the output
	// stays linear in the depth of nesting.
	indentation = "                                                                "
	indentWidth = 2
)

func (p *printer) flush() {
	if p.err == nil {
		_, p.err = p.w.Write(p.out)
	}
	p.out = p.out[:0]
}

// fail writes out the text so far, which shows where the fault is, and then stops the output.
func (p *printer) fail(err error) {
	p.flush()
	if p.err == nil {
		p.err = err
	}
}

func (p *printer) text(s string) { p.out = append(p.out, s...) }

// word writes a space and s.
func (p *printer) word(s string) { p.out = append(append(p.out, ' '), s...) }

// number writes a prefix and n.
func (p *printer) number(prefix string, n uint64) {
	p.out = strconv.AppendUint(append(p.out, prefix...), n, 10)
}

// name writes a space and s in quotes.
func (p *printer) name(s string) { p.out = lex.AppendName(append(p.out, ' '), s) }

// line starts a line with s.
func (p *printer) line(s string) {
	if len(p.out) >= flushSize {
		p.flush()
	}
	width := min(p.depth*indentWidth, len(indentation))
	out := append(p.out, '\n')
	out = append(out, indentation[:width]...)
	p.out = append(out, s...)
}

// open starts a list within a line.
func (p *printer) open(keyword string) { p.out = append(append(p.out, " ("...), keyword...) }

func (p *printer) close() { p.out = append(p.out, ')') }

// closeBlock ends a list whose members have lines of their own.
func (p *printer) closeBlock() {
	p.depth--
	p.line(")")
}

// bytes writes data as strings, on lines of their own if it is long.
func (p *printer) bytes(data []byte) {
	const perLine = 48
	if len(data) <= perLine {
		p.out = lex.AppendBytes(append(p.out, ' '), data)
		return
	}
	p.depth++
	for len(data) > 0 {
		n := min(len(data), perLine)
		p.line("")
		p.out = lex.AppendBytes(p.out, data[:n])
		data = data[n:]
	}
	p.depth--
}
