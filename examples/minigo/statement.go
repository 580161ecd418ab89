package main

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/tamarack/tamarack/ir"
)

// statement leaves the builder in a block without a terminator, which after a jump
// is one that nothing leads to.
func (t *translator) statement(s ast.Stmt) {
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
	case *ast.BlockStmt:
		for _, each := range s.List {
			t.statement(each)
		}
	case *ast.ExprStmt:
		t.expression(s.X)
	case *ast.DeclStmt:
		t.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
			t.assign(s.Lhs, s.Rhs)
		} else {
			op := s.Tok - token.ADD_ASSIGN + token.ADD // += becomes +, and so on
			t.update(s.Lhs[0], op, func() ir.Value { return t.expression(s.Rhs[0])[0] })
		}
	case *ast.IncDecStmt:
		op := token.ADD
		if s.Tok == token.DEC {
			op = token.SUB
		}
		t.update(s.X, op, func() ir.Value { return t.Int(ir.I64, 1) })
	case *ast.IfStmt:
		t.conditional(s)
	case *ast.ForStmt:
		t.repetition(s)
	case *ast.LabeledStmt:
		t.Jump(t.label(s.Label))
		t.Enter(t.label(s.Label))
		t.statement(s.Stmt)
	case *ast.BranchStmt:
		t.branch(s)
	case *ast.ReturnStmt:
		t.Return(t.expressions(s.Results)...)
	default:
		t.refuse(s, "such statement")
	}
	if t.Terminated() {
		t.Enter(t.NewBlock("unreachable"))
	}
}

func (t *translator) declaration(decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		if decl.Tok != token.VAR {
			continue // go/types has seen to constants and types
		}
		spec := spec.(*ast.ValueSpec)
		var names []ast.Expr
		for _, name := range spec.Names {
			names = append(names, name)
			if spec.Values == nil {
				t.place(name).store(t.zero(name))
			}
		}
		if spec.Values != nil {
			t.assign(names, spec.Values)
		}
	}
}

// zero returns what a variable starts as. An array gets a slot in the frame.
func (t *translator) zero(name *ast.Ident) (zero value) {
	if array, ok := t.TypeOf(name).(*types.Array); ok {
		if array.Len() > maxLength {
			t.refuse(name, "arrays so long")
		}
		return t.cleared(t.StackSlot(uint64(array.Len())*intSize, intSize), t.Int(ir.I64, array.Len()))
	}
	for _, part := range t.parts(name, t.TypeOf(name)) {
		zero = append(zero, t.Const(ir.Zero(part)))
	}
	return zero
}

// A place is a variable or an element.
type place struct {
	load  func() value
	store func(value)
}

func (t *translator) place(e ast.Expr) place {
	if element, ok := e.(*ast.IndexExpr); ok {
		address := t.element(element, intSize)
		return place{
			load:  func() value { return value{t.Load(ir.I64, address, 0)} },
			store: func(v value) { t.Store(address, 0, v[0]) },
		}
	}
	name, ok := e.(*ast.Ident)
	if !ok || name.Name == "nil" {
		t.refuse(e, "such variable")
	} else if name.Name == "_" {
		return place{store: func(value) {}}
	}
	vars := t.variable(t.ObjectOf(name))
	load := func() (v value) {
		for _, x := range vars {
			v = append(v, t.Get(x))
		}
		return v
	}
	store := func(v value) {
		for i, x := range vars {
			t.Set(x, v[i])
		}
	}
	return place{load, store}
}

func (t *translator) assign(left, right []ast.Expr) {
	var places []place
	for _, e := range left {
		places = append(places, t.place(e))
	}
	values := t.expressions(right)
	for i, p := range places {
		typ := t.TypeOf(right[min(i, len(right)-1)])
		if tuple, ok := typ.(*types.Tuple); ok {
			typ = tuple.At(i).Type()
		}
		n := len(t.parts(left[i], typ))
		p.store(values[:n])
		values = values[n:]
	}
}

// update translates "e op= operand", evaluating the place e only once.
func (t *translator) update(e ast.Expr, op token.Token, operand func() ir.Value) {
	p := t.place(e)
	y := operand()
	p.store(value{t.arithmetic(e, op, p.load(), y)})
}

func (t *translator) conditional(s *ast.IfStmt) {
	then := t.NewBlock("then")
	otherwise := t.NewBlock("else")
	done := t.NewBlock("endif")
	t.statement(s.Init)
	t.Branch(t.expression(s.Cond)[0], then, otherwise)
	t.Enter(then)
	t.statement(s.Body)
	t.Jump(done)
	t.Enter(otherwise)
	t.statement(s.Else)
	t.Jump(done)
	t.Enter(done)
}

func (t *translator) repetition(s *ast.ForStmt) {
	outer := t.loop
	test := t.NewBlock("for")
	body := t.NewBlock("body")
	t.loop.next = t.NewBlock("next")
	t.loop.done = t.NewBlock("endfor")
	t.statement(s.Init)
	t.Jump(test)
	t.Enter(test)
	if s.Cond == nil {
		t.Jump(body)
	} else {
		t.Branch(t.expression(s.Cond)[0], body, t.loop.done)
	}
	t.Enter(body)
	t.statement(s.Body)
	t.Jump(t.loop.next)
	t.Enter(t.loop.next)
	t.statement(s.Post)
	t.Jump(test)
	t.Enter(t.loop.done)
	t.loop = outer
}

func (t *translator) branch(s *ast.BranchStmt) {
	switch {
	case s.Tok == token.GOTO:
		t.Jump(t.label(s.Label))
	case s.Label != nil:
		t.refuse(s, "labels on break and continue")
	case s.Tok == token.BREAK:
		t.Jump(t.loop.done)
	default:
		t.Jump(t.loop.next)
	}
}

func (t *translator) label(name *ast.Ident) ir.Block {
	if _, known := t.labels[name.Name]; !known {
		t.labels[name.Name] = t.NewBlock(name.Name)
	}
	return t.labels[name.Name]
}
