package repo

import (
	"go/ast"
	"go/parser"
	"go/token"
	"testing"
)

// hidesAStep reports whether the statement in the header of an if or a switch does anything
// but declare something that the header goes on to test.
func hidesAStep(init ast.Stmt, tested ...ast.Node) bool {
	if init == nil {
		return false
	}
	assignment, ok := init.(*ast.AssignStmt)
	if !ok || assignment.Tok != token.DEFINE {
		return true
	}
	for _, declared := range assignment.Lhs {
		for _, node := range tested {
			if mentions(node, declared.(*ast.Ident).Name) {
				return false
			}
		}
	}
	return true
}

func mentions(node ast.Node, name string) bool {
	for n := range ast.Preorder(node) {
		if ident, ok := n.(*ast.Ident); ok && ident.Name == name {
			return true
		}
	}
	return false
}

// testedBy returns the expressions that choose a switch's case.
func testedBy(s *ast.SwitchStmt) (tested []ast.Node) {
	if s.Tag != nil {
		return []ast.Node{s.Tag}
	}
	for _, clause := range s.Body.List {
		for _, condition := range clause.(*ast.CaseClause).List {
			tested = append(tested, condition)
		}
	}
	return tested
}

// hiddenSteps returns the places of the headers in a file that hide one. The source may be nil.
func hiddenSteps(file string, source any) (places []token.Position) {
	positions := token.NewFileSet()
	for node := range ast.Preorder(must(parser.ParseFile(positions, file, source, parser.SkipObjectResolution))) {
		var hides bool
		switch s := node.(type) {
		case *ast.IfStmt:
			hides = hidesAStep(s.Init, s.Cond)
		case *ast.SwitchStmt:
			hides = hidesAStep(s.Init, testedBy(s)...)
		case *ast.TypeSwitchStmt:
			hides = hidesAStep(s.Init, s.Assign)
		}
		if hides {
			places = append(places, positions.Position(node.Pos()))
		}
	}
	return places
}

func TestHiddenStepsAreFound(t *testing.T) {
	for statement, want := range map[string]int{
		"if err := f(); err != nil {}":    0,
		"switch x := f(); { case x > 0:}": 0,
		"if err = f(); err != nil {}":     1,
		"if f(); done {}":                 1,
		"if x := f(); done { g(x) }":      1,
		"switch n++; n {}":                1,
	} {
		if got := len(hiddenSteps("f.go", "package p; func f() {"+statement+"}")); got != want {
			t.Errorf("%s: got %d hidden steps, want %d", statement, got, want)
		}
	}
}

func TestNoHeaderHidesAStep(t *testing.T) {
	for _, file := range goFiles() {
		for _, place := range hiddenSteps(file, nil) {
			t.Errorf("%v: give the header's first statement a line of its own, unless it declares only what is tested", place)
		}
	}
}
