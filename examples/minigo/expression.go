package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/tamarack/tamarack/ir"
)

const (
	intSize   = 8
	maxLength = 1 << 28 // so that a size fits every target's pointer
)

var operators = map[token.Token]ir.Op{
	token.ADD: ir.Add, token.SUB: ir.Sub, token.MUL: ir.Mul, token.QUO: ir.DivS, token.REM: ir.RemS,
	token.AND: ir.And, token.OR: ir.Or, token.XOR: ir.Xor,
	token.EQL: ir.Eq, token.NEQ: ir.Ne, token.LSS: ir.LtS, token.LEQ: ir.LeS, token.GTR: ir.GtS, token.GEQ: ir.GeS,
}

func (t *translator) expressions(list []ast.Expr) (values []ir.Value) {
	for _, e := range list {
		values = append(values, t.expression(e)...)
	}
	return values
}

func (t *translator) expression(e ast.Expr) value {
	if known := t.Types[e].Value; known != nil {
		return t.constant(e, known)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return t.expression(e.X)
	case *ast.Ident:
		return t.place(e).load()
	case *ast.IndexExpr:
		if t.TypeOf(e.X).String() == "string" {
			return value{t.Access(ir.Load, ir.I8, ir.I64, t.element(e, 1), 0)}
		}
		return t.place(e).load()
	case *ast.SliceExpr:
		if e.Low == nil && e.High == nil {
			return t.expression(e.X)
		}
	case *ast.CallExpr:
		return t.call(e)
	case *ast.UnaryExpr:
		x := t.expression(e.X)[0]
		switch e.Op {
		case token.NOT:
			return value{t.Binary(ir.Eq, x, t.Int(ir.I32, 0))}
		case token.SUB:
			return value{t.Binary(ir.Sub, t.Int(ir.I64, 0), x)}
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return t.shortCircuit(e)
		}
		return value{t.arithmetic(e.X, e.Op, t.expression(e.X), t.expression(e.Y)[0])}
	}
	t.refuse(e, "such expression")
	return nil
}

func (t *translator) constant(e ast.Expr, c constant.Value) value {
	switch {
	case c.Kind() == constant.String:
		return t.text(constant.StringVal(c))
	case c.Kind() == constant.Bool && constant.BoolVal(c):
		return value{t.Int(ir.I32, 1)}
	case c.Kind() == constant.Bool:
		return value{t.Int(ir.I32, 0)}
	}
	n, exact := constant.Int64Val(c)
	if c.Kind() != constant.Int || !exact {
		t.refuse(e, "such constant")
	}
	return value{t.Int(ir.I64, n)}
}

// text returns a string constant. Equal strings share their data.
func (t *translator) text(s string) value {
	if _, known := t.strings[s]; !known {
		t.strings[s] = t.module.NewData(ir.Local, fmt.Sprint("string.", len(t.strings)), ir.Bytes(s)).ReadOnly()
	}
	return value{t.Address(t.strings[s]), t.Int(ir.I64, int64(len(s)))}
}

// arithmetic applies op to x, which is the value of left, and y. Bytes only compare.
func (t *translator) arithmetic(left ast.Expr, op token.Token, x value, y ir.Value) ir.Value {
	operation, ok := operators[op]
	compares := op.Precedence() == token.EQL.Precedence()
	suitsType := len(x) == 1 && (compares || t.TypeOf(left).String() == "int")
	if !ok || !suitsType {
		t.refuse(left, fmt.Sprintf("%v on %v", op, t.TypeOf(left)))
	}
	return t.Binary(operation, x[0], y)
}

// shortCircuit translates && and ||, which may skip their right operand.
func (t *translator) shortCircuit(e *ast.BinaryExpr) value {
	result := t.NewVar("condition", ir.I32)
	right := t.NewBlock("right")
	done := t.NewBlock("decided")
	t.Set(result, t.expression(e.X)[0])
	if e.Op == token.LAND {
		t.Branch(t.Get(result), right, done)
	} else {
		t.Branch(t.Get(result), done, right)
	}
	t.Enter(right)
	t.Set(result, t.expression(e.Y)[0])
	t.Jump(done)
	t.Enter(done)
	return value{t.Get(result)}
}

// element returns the address of an element, or traps if there is none.
func (t *translator) element(e *ast.IndexExpr, size int64) ir.Value {
	sequence := t.expression(e.X)
	start, length := sequence[0], sequence[1]
	index := t.expression(e.Index)[0]
	t.TrapIf(t.Binary(ir.GeU, index, length))
	return t.Binary(ir.Add, start, t.bytes(index, size))
}

// bytes returns the size of count elements, as a ptr.
func (t *translator) bytes(count ir.Value, size int64) ir.Value {
	return t.Binary(ir.Mul, t.Op(ir.WrapI64, ir.Ptr, count), t.Int(ir.Ptr, size))
}

// cleared fills length ints at an address with zeros, and returns them as a slice.
func (t *translator) cleared(address, length ir.Value) value {
	t.MemoryFill(address, t.Int(ir.I32, 0), t.bytes(length, intSize))
	return value{address, length}
}

func (t *translator) call(e *ast.CallExpr) value {
	name, _ := e.Fun.(*ast.Ident)
	if f, ok := t.Uses[name].(*types.Func); ok {
		return t.Call(t.funcs[f.Name()], t.expressions(e.Args)...)
	}
	switch types.ExprString(e.Fun) {
	case "int": // of a byte, which is kept as one
		return t.expression(e.Args[0])
	case "len":
		return t.expression(e.Args[0])[1:]
	case "make":
		t.parts(e, t.TypeOf(e)) // refuses all but []int
		length := t.expression(e.Args[1])[0]
		t.TrapIf(t.Binary(ir.GtU, length, t.Int(ir.I64, maxLength)))
		return t.cleared(t.StackAlloc(t.bytes(length, intSize), intSize), length)
	case "print":
		t.print(e.Args, "", "")
	case "println":
		t.print(e.Args, " ", "\n")
	default:
		t.refuse(e, "such function")
	}
	return nil
}

func (t *translator) print(args []ast.Expr, between, after string) {
	printInt, _ := t.module.LookupFunc("print_int")
	printString, _ := t.module.LookupFunc("print_string")
	var values []value
	for _, arg := range args {
		values = append(values, t.expression(arg))
	}
	for i, v := range values {
		if i > 0 && between != "" {
			t.Call(printString, t.text(between)...)
		}
		switch typ := types.Default(t.TypeOf(args[i])).String(); typ {
		case "int":
			t.Call(printInt, v...)
		case "bool":
			yes := t.text("true")
			no := t.text("false")
			t.Call(printString, t.Select(v[0], yes[0], no[0]), t.Select(v[0], yes[1], no[1]))
		case "string":
			t.Call(printString, v...)
		default:
			t.refuse(args[i], "way to print "+typ)
		}
	}
	if after != "" {
		t.Call(printString, t.text(after)...)
	}
}
