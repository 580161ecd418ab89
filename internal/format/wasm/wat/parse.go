// Package wat parses and prints the WebAssembly text format.
//
// A field may refer to any other, so parsing takes three walks: one over the
// heads of all fields to bind identifiers, one over the type definitions, and
// one over the rest, which encodes instructions as it reads them.
package wat

import (
	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// An Error is a fault in a source text, with its Line and Column.
type Error = lex.Error

// Is tells the formats apart. No text starts with a zero byte, and an empty file is
// more likely cut short than meant as an empty module.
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

type parser struct {
	lex.Lexer
	module  *wasm.Module
	room    int64 // the bytes that fields and nesting may still take
	deepest int   // the most frames that room has paid for

	scopes      [numSpaces]scope
	fieldScopes map[uint32]*scope // by struct type
	names       binary.Names
	// firstDefinition is the noun for the first definition that bars imports.
	firstDefinition string
	// defined counts the entries of each space that the last walk has passed.
	defined [numSpaces]uint32

	signatures map[string]uint32 // the type that an inline signature stands for
	key        []byte            // scratch for signatures
	// typesComplete says that module.Types already has every implicit type;
	// typesNeeded, that a type was used ahead of its implicit definition.
	typesComplete, typesNeeded bool

	body
	customs []placedCustom
	hints   map[uint32]map[uint32]bool // by function, then offset
	trace   *trace                     // nil unless locating
}

// parse starts over in the rare case that a type is used by number before the
// inline signature that defines it.
func parse(src []byte, traced bool, limit budget.Limit) (*parser, error) {
	var first *parser
	for {
		p := &parser{module: new(wasm.Module), room: limit.Declarations(), fieldScopes: map[uint32]*scope{}, signatures: map[string]uint32{}}
		if traced {
			p.trace = new(trace)
		}
		err := lex.Catch(func() { p.source(src, first) })
		if p.room < 0 {
			return nil, limit.Exceeded(-1, "fields and nested instructions")
		}
		if err != nil {
			return nil, err
		}
		if !p.typesNeeded {
			return p, nil
		}
		first = p
	}
}

// The bytes that the parser takes for what a few characters can make. All else takes no
// more than a few times its text.
const (
	fieldBytes = 192
	exprBytes  = 48
	frameBytes = 160
)

// afford takes room, or stops the parsing.
func (p *parser) afford(bytes int64) {
	p.room -= bytes
	if p.room < 0 {
		p.Fail("no room is left")
	}
}

// source parses all of src. If this is a second attempt, first is the first.
func (p *parser) source(src []byte, first *parser) {
	p.Lexer = lex.New(src, &vocabulary)
	if p.IsList("component") {
		p.Fail("this is a component, expected a core module")
	}
	typeFields, otherFields := p.declareModule()
	for _, start := range typeFields {
		p.Seek(start)
		p.recGroup()
	}
	if first != nil {
		p.adoptTypes(first)
	}
	for _, start := range otherFields {
		p.Seek(start)
		p.field()
	}
	p.placeCustoms()
}
