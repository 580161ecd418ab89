package wat

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// declareModule is the first pass. It binds the identifiers of all fields and returns the offsets
// at which the fields start. Custom sections refer to nothing, so it parses them at once.
func (p *parser) declareModule() (typeFields, otherFields []int) {
	open := p.Start
	wrapped := p.AcceptList("module")
	if wrapped {
		p.moduleName()
	}
	for p.Kind == lex.Open || p.IsAnnotation(customAnnotation) {
		p.spendMemory(fieldBytes)
		if p.Kind == lex.Annotation {
			p.custom()
			continue
		}
		start := p.Start
		isType := p.declareField()
		if isType {
			typeFields = append(typeFields, start)
		} else {
			otherFields = append(otherFields, start)
		}
	}
	p.endModule(wrapped, open)
	return typeFields, otherFields
}

// endModule checks what follows the last field. If the fields are wrapped in (module ...), open is
// the offset of that list.
func (p *parser) endModule(wrapped bool, open int) {
	switch {
	case p.IsAnnotation(hintAnnotation):
		p.Fail("@%s annotation: not in a function", hintAnnotation)
	case wrapped && p.Kind == lex.EOF:
		p.SkipList(open) // fails, pointing at the open parenthesis
	case wrapped && p.Kind == lex.Close:
		p.Next()
		if p.Kind != lex.EOF {
			p.Unexpected("the end of the input after the module")
		}
	case p.Kind != lex.EOF:
		p.Unexpected(aField)
	}
}

func (p *parser) moduleName() {
	p.names.Module = p.binding().name
	if p.IsAnnotation(nameAnnotation) {
		p.Fail("@name annotation: multiple module names")
	}
}

// What errors say was expected.
const (
	aField   = "a module field such as (func ...)"
	anExtern = "(func ...), (table ...), (memory ...), (global ...) or (tag ...)"
)

// declareField passes over one field and reports whether it defines types.
func (p *parser) declareField() (isType bool) {
	open := p.Start
	switch keyword := string(p.Head()); keyword {
	case "type":
		p.declareList(typeSpace)
		return true
	case "elem":
		p.declareList(elemSpace)
		return false
	case "data":
		p.declareList(dataSpace)
		return false
	case "rec":
		p.OpenList(keyword)
		for p.IsList("type") {
			p.declareList(typeSpace)
		}
		isType = true
	case "import":
		p.checkImport()
		p.OpenList(keyword)
		p.Name() // of the module
		p.Name() // of the item
		kind := p.peekExternKind(anExtern)
		p.declareList(space(kind))
	case "export", "start":
		p.OpenList(keyword)
	default:
		p.declareExtern(p.peekExternKind(aField))
	}
	p.skipRest(open)
	return isType
}

// declareList passes over a list that adds one entry to a space.
func (p *parser) declareList(s space) {
	open := p.enterList()
	p.bind(&p.scopes[s], s)
	p.skipRest(open)
}

// declareExtern reads the head of a function, table, memory, global or tag.
func (p *parser) declareExtern(kind wasm.ExternKind) {
	p.enterList()
	p.bind(&p.scopes[kind], space(kind))
	for p.IsList("export") {
		open := p.enterList()
		p.skipRest(open)
	}
	if p.IsList("import") {
		p.checkImport()
	} else if p.firstDefinition == "" {
		p.firstDefinition = kind.String()
		if kind == wasm.ExternFunc {
			p.firstDefinition = "function"
		}
	}
	if kind == wasm.ExternTable || kind == wasm.ExternMemory {
		p.declareInlineSegments()
	}
}

// declareInlineSegments reads the rest of a table or a memory. An (elem ...) or a (data ...) in it
// has no identifier, but takes an index, which shifts those of later segments.
func (p *parser) declareInlineSegments() {
	for p.Kind != lex.Close && p.Kind != lex.EOF {
		if p.Kind != lex.Open {
			p.Next()
			continue
		}
		if p.IsList("elem") {
			p.scopes[elemSpace].count++
		} else if p.IsList("data") {
			p.scopes[dataSpace].count++
		}
		open := p.Start
		p.Next()
		p.skipRest(open)
	}
}

// checkImport checks that an import may come here.
func (p *parser) checkImport() {
	if p.firstDefinition != "" {
		p.Fail("import after %s definition, expected all imports first", p.firstDefinition)
	}
}

// enterList consumes a ( and its keyword, and returns the offset of the (.
func (p *parser) enterList() int {
	open := p.Start
	p.Next()
	p.Next()
	return open
}

// skipRest consumes what remains of the list that opened at the offset open.
func (p *parser) skipRest(open int) {
	p.SkipList(open)
	p.Next()
}

// peekExternKind returns the kind that the coming list's keyword names.
func (p *parser) peekExternKind(expected string) wasm.ExternKind {
	head := p.Head()
	for kind := range wasm.ExternTag + 1 {
		if string(head) == kind.String() {
			return kind
		}
	}
	p.Unexpected(expected)
	return 0
}
