package wat

import (
	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// An Error is a fault in a source text, with its Line and Column.
type Error = lex.Error

// Is reports whether source is text rather than binary. The binary format starts with a zero byte
// and no text does. An empty file counts as binary, since it has more likely been cut short than
// meant as an empty module.
func Is(source []byte) bool { return len(source) > 0 && source[0] != 0 }

// Parse reads a module, with or without (module ...) around its fields. Its
// error is an *Error, or a *budget.Error for a module that exceeds the default limit.
// Identifiers and @name annotations become a name section,
// unless the text gives one with @custom. The module is not validated, and it
// shares no memory with src.
func Parse(src []byte) (*wasm.Module, error) { return ParseWithin(src, budget.DefaultLimit) }

// ParseWithin is Parse with another limit on memory.
func ParseWithin(src []byte, limit budget.Limit) (*wasm.Module, error) {
	p, err := parse(src, false, limit)
	if err != nil {
		return nil, err
	}
	return p.module, nil
}

// A parser is the state of one attempt to parse a module.
type parser struct {
	lex.Lexer
	module     *wasm.Module
	memoryLeft int64 // the bytes that fields and nesting may still take
	deepest    int   // the depth of nesting that memoryLeft has been charged for

	scopes      [numSpaces]scope
	fieldScopes map[uint32]*scope // the fields of each struct type, by type index
	names       binary.Names
	// firstDefinition is the noun for the module's first function, table, memory, global or tag
	// that is not imported. No import may follow it.
	firstDefinition string
	// defined counts the entries of each space that the third pass has reached.
	defined [numSpaces]uint32

	signatures    map[string]uint32 // the type index that an inline signature stands for, by its key
	signatureKey  []byte            // the key of the signature that was looked up last
	needsRetry    bool              // a type index was used that may be that of a later implicit type
	typesComplete bool              // this is the second attempt, so module.Types has every implicit type

	exprState
	customs   []placedCustom
	hints     map[uint32]map[uint32]bool // by function index, then by offset in the function
	sourceMap *sourceMap                 // nil except for Locate
}

// parse parses src in one attempt or two, and returns the parser of the last.
func parse(src []byte, mapSource bool, limit budget.Limit) (*parser, error) {
	var previous *parser
	for {
		p := &parser{
			module:      new(wasm.Module),
			memoryLeft:  limit.Declarations(),
			fieldScopes: map[uint32]*scope{},
			signatures:  map[string]uint32{},
		}
		if mapSource {
			p.sourceMap = new(sourceMap)
		}
		err := lex.Catch(func() { p.runPasses(src, previous) })
		if p.memoryLeft < 0 {
			return nil, limit.Exceeded(-1, "fields and nested instructions")
		}
		if err != nil {
			return nil, err
		}
		if !p.needsRetry {
			return p, nil
		}
		previous = p
	}
}

// A few characters can make a field, an expression or a level of nesting, which take about this
// many bytes. Nothing else needs counting, as it takes at most a few times the size of its text.
const (
	fieldBytes     = 192
	exprBytes      = 48
	constructBytes = 160
)

// spendMemory counts bytes against the limit. If that is exceeded it stops the parser, and parse
// replaces the error with a *budget.Error.
func (p *parser) spendMemory(bytes int64) {
	p.memoryLeft -= bytes
	if p.memoryLeft < 0 {
		p.Fail("no room is left")
	}
}

// runPasses parses all of src. In a second attempt, previous is the parser of the first.
func (p *parser) runPasses(src []byte, previous *parser) {
	p.Lexer = lex.New(src, &vocabulary)
	if p.IsList("component") {
		p.Fail("this is a component, expected a core module")
	}
	typeFields, otherFields := p.declareModule()
	for _, start := range typeFields {
		p.Seek(start)
		p.recGroup()
	}
	if previous != nil {
		p.adoptTypes(previous)
	}
	for _, start := range otherFields {
		p.Seek(start)
		p.field()
	}
	p.placeCustoms()
}
