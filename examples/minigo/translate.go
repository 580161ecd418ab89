package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"

	"github.com/tamarack/tamarack/ir"
)

// A translator walks a program that go/types has checked.
type translator struct {
	types.Info
	files   *token.FileSet
	module  *ir.Module
	funcs   map[string]ir.Func
	strings map[string]ir.Data

	// For the function being built.
	*ir.Builder
	vars   map[types.Object][]ir.Var
	labels map[string]ir.Block
	loop   struct{ next, done ir.Block }
}

// A value is one of the IR's or, for a string, an array or a slice, two: an address
// and a length.
type value = []ir.Value

// A refusal unwinds the translator from what the language lacks.
type refusal struct{ error }

func (t *translator) refuse(at interface{ Pos() token.Pos }, what string) {
	panic(refusal{fmt.Errorf("%v: minigo has no %s", t.files.Position(at.Pos()), what)})
}

// translate compiles a source file to IR. With withC, it prints through the C library, not WASI.
func translate(path string, withC bool) (_ *ir.Module, err error) {
	t := &translator{files: token.NewFileSet(), funcs: map[string]ir.Func{}, strings: map[string]ir.Data{}}
	t.Types = map[ast.Expr]types.TypeAndValue{}
	t.Defs = map[*ast.Ident]types.Object{}
	t.Uses = map[*ast.Ident]types.Object{}
	file, err := parser.ParseFile(t.files, path, nil, 0)
	if err != nil {
		return nil, err
	}
	if _, err := new(types.Config).Check("main", t.files, []*ast.File{file}, &t.Info); err != nil {
		return nil, err
	}
	write := writeFromWASI
	if withC {
		write = writeFromC
	}
	t.module, err = ir.Parse([]byte(library + write))
	if err != nil {
		return nil, err
	}
	defer func() {
		cause := recover()
		if refused, ok := cause.(refusal); ok {
			err = refused.error
		} else if cause != nil {
			panic(cause)
		}
	}()
	return t.module, t.program(file)
}

func (t *translator) program(file *ast.File) error {
	var bodies []*ast.FuncDecl
	for _, decl := range file.Decls {
		if general, ok := decl.(*ast.GenDecl); ok && general.Tok == token.CONST {
			continue // go/types has folded every use of a constant
		}
		f, ok := decl.(*ast.FuncDecl)
		isPlainFunction := ok && f.Recv == nil && f.Body != nil && f.Name.Name != "init"
		if !isPlainFunction {
			t.refuse(decl, "such declaration")
		}
		t.funcs[f.Name.Name] = t.module.NewFunc(ir.Local, "main."+f.Name.Name, t.signature(f))
		bodies = append(bodies, f)
	}
	for _, f := range bodies {
		t.function(f)
	}
	main, ok := t.funcs["main"]
	if !ok {
		return errors.New("the program has no function main")
	}
	b := t.module.NewFunc(ir.Export, "main", ir.Signature{Results: []ir.Type{ir.I32}}).Build()
	b.Call(main)
	b.Return(b.Int(ir.I32, 0))
	return nil
}

// parts returns the types of the IR's values that make up one of the language's.
func (t *translator) parts(at interface{ Pos() token.Pos }, typ types.Type) []ir.Type {
	switch name := types.Default(typ).String(); {
	case name == "int":
		return []ir.Type{ir.I64}
	case name == "bool":
		return []ir.Type{ir.I32}
	case name != "string" && name != "[]int":
		t.refuse(at, "values of type "+name)
	}
	return []ir.Type{ir.Ptr, ir.I64}
}

func (t *translator) signature(f *ast.FuncDecl) (s ir.Signature) {
	declared := t.Defs[f.Name].(*types.Func).Signature()
	for param := range declared.Params().Variables() {
		s.Params = append(s.Params, t.parts(param, param.Type())...)
	}
	for result := range declared.Results().Variables() {
		if _, onStack := result.Type().(*types.Slice); onStack || result.Name() != "" {
			t.refuse(result, "results that are slices or have names")
		}
		s.Results = append(s.Results, t.parts(result, result.Type())...)
	}
	if declared.Variadic() {
		t.refuse(f, "variadic functions")
	}
	return s
}

func (t *translator) function(f *ast.FuncDecl) {
	t.Builder = t.funcs[f.Name.Name].Build()
	t.vars = map[types.Object][]ir.Var{}
	t.labels = map[string]ir.Block{}
	declared := t.Defs[f.Name].(*types.Func).Signature()
	next := 0 // the IR's next parameter
	for param := range declared.Params().Variables() {
		for _, x := range t.variable(param) {
			t.Set(x, t.Param(next))
			next++
		}
	}
	t.statement(f.Body)
	if declared.Results().Len() == 0 {
		t.Return()
	} else {
		t.Trap() // go/types has shown that control does not get here
	}
}

// variable returns the builder's variables for one of the language's.
func (t *translator) variable(x types.Object) []ir.Var {
	if t.vars[x] == nil {
		typ := x.Type()
		if array, ok := typ.(*types.Array); ok {
			typ = types.NewSlice(array.Elem())
		}
		for _, part := range t.parts(x, typ) {
			t.vars[x] = append(t.vars[x], t.NewVar(x.Name(), part))
		}
	}
	return t.vars[x]
}
