package wat

import (
	"errors"
	"fmt"
	"math"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
)

func (p *printer) functions() {
	for i := 0; i < len(p.module.Funcs) && p.err == nil; i++ {
		p.function(&p.module.Funcs[i])
	}
	p.ids[localSpace], p.ids[labelSpace] = nil, nil
}

// maxLocals keeps a few bytes of declarations from becoming gigabytes of text.
const maxLocals = 1 << 20

func (p *printer) function(f *wasm.Func) {
	index := p.field(funcSpace)
	numParams := uint64(len(p.funcType(f.Type).Params))
	numLocals := f.NumLocals()
	p.ids[localSpace] = makeIdentifiers(p.names.Locals[index], numParams+numLocals)
	p.ids[labelSpace] = makeIdentifiers(p.names.Labels[index], math.MaxUint32)
	p.defined[labelSpace] = 0
	p.typeUse(f.Type, p.ids[localSpace])
	if numLocals == 0 && string(f.Body.Code) == emptyExpr {
		p.close()
		return
	}
	p.depth++
	err := p.body(f, uint32(numParams))
	if malformed, ok := errors.AsType[*binary.Error](err); ok {
		malformed.SetFunc(index, p.names.Funcs[index])
		p.fail(err)
	}
	p.closeBlock()
}

// body writes a function's locals and instructions.
func (p *printer) body(f *wasm.Func, numParams uint32) error {
	if n := f.NumLocals(); n > maxLocals {
		message := fmt.Sprintf("too many locals to print: %d, expected at most %d", n, maxLocals)
		return &binary.Error{Offset: f.Offset, Message: message}
	}
	p.locals(f.Locals, numParams)
	return p.instructions(f.Body, true)
}

// locals writes the declared locals, of which the first has the given index. A local with an
// identifier needs a list of its own. The others share lists of up to itemsPerLine.
func (p *printer) locals(runs []wasm.Locals, index uint32) {
	isOpen := false
	room := 0 // for more types in the open list
	for _, run := range runs {
		for range run.Count {
			id, named := p.ids[localSpace][index]
			if named || room == 0 {
				if isOpen {
					p.close()
				}
				p.line("(local")
				isOpen = true
				room = itemsPerLine
			}
			if named {
				p.bind(id)
				room = 1
			}
			p.valType(run.Type)
			index++
			room--
		}
	}
	if isOpen {
		p.close()
	}
}
