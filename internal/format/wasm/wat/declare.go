package wat

import (
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// declareModule binds the identifiers of all fields and returns their offsets.
func (p *parser) declareModule() (typeFields, otherFields []int) {
	open := p.Start
	wrapped := p.AcceptList("module")
	if wrapped {
		p.moduleName()
	}
	for p.Kind == lex.Open || p.IsAnnotation(customAnnotation) {
		p.afford(fieldBytes)
		switch start := p.Start; {
		case p.Kind == lex.Annotation:
			p.custom()
		case p.declareField():
			typeFields = append(typeFields, start)
		default:
			otherFields = append(otherFields, start)
		}
	}
	switch {
	case p.IsAnnotation(hintAnnotation):
		p.Fail("@%s annotation: not in a function", hintAnnotation)
	case wrapped && p.Kind == lex.EOF:
		p.SkipList(open) // fails, pointing at the open parenthesis
	case wrapped && p.Kind == lex.Close:
		if p.Next(); p.Kind != lex.EOF {
			p.Unexpected("the end of the input after the module")
		}
	case p.Kind != lex.EOF:
		p.Unexpected(aField)
	}
	return typeFields, otherFields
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
		for p.OpenList(keyword); p.IsList("type"); {
			p.declareList(typeSpace)
		}
		isType = true
	case "import":
		p.checkImport()
		p.OpenList(keyword)
		p.Name()
		p.Name()
		p.declareList(space(p.peekExternKind(anExtern)))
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

// declareExtern reads far enough into a field to see what else it implies.
func (p *parser) declareExtern(kind wasm.ExternKind) {
	p.enterList()
	p.bind(&p.scopes[kind], space(kind))
	for p.IsList("export") {
		p.skipRest(p.enterList())
	}
	if p.IsList("import") {
		p.checkImport()
	} else if p.firstDefinition == "" {
		p.firstDefinition = kind.String()
		if kind == wasm.ExternFunc {
			p.firstDefinition = "function"
		}
	}
	if kind != wasm.ExternTable && kind != wasm.ExternMemory {
		return
	}
	for p.Kind != lex.Close && p.Kind != lex.EOF {
		switch {
		case p.Kind != lex.Open:
			p.Next()
			continue
		case p.IsList("elem"):
			p.scopes[elemSpace].count++
		case p.IsList("data"):
			p.scopes[dataSpace].count++
		}
		open := p.Start
		p.Next()
		p.skipRest(open)
	}
}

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

// IsField reports whether a list that starts with keyword is a module field.
func IsField(keyword string) bool { return fieldKeywords[keyword] }
