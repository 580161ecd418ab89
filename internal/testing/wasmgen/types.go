package wasmgen

import "strings"

// A valType is a type as the text format spells it.
type valType string

const (
	// statement is the type of code that leaves the stack as it was.
	statement valType = "void"

	i8        valType = "i8"
	i16       valType = "i16"
	i32       valType = "i32"
	i64       valType = "i64"
	f32       valType = "f32"
	f64       valType = "f64"
	v128      valType = "v128"
	anyRef    valType = "(ref null any)"
	externRef valType = "(ref null extern)"
	funcRef   valType = "(ref null func)"
	exnRef    valType = "(ref null exn)"
)

func refTo(heap string) valType { return valType("(ref null " + heap + ")") }

func (t valType) isRef() bool { return t[0] == '(' }

func (t valType) isInt() bool { return t == i32 || t == i64 }

// heap returns the heap type of a reference type.
func (t valType) heap() string { return string(t[len("(ref null ") : len(t)-1]) }

// size returns the bytes in a number.
func (t valType) size() int {
	switch t {
	case i32, f32:
		return 4
	case i64, f64:
		return 8
	}
	return 16
}

// unpacked returns the type in which a field of type t is read.
func (t valType) unpacked() valType {
	if t == i8 || t == i16 {
		return i32
	}
	return t
}

func (t valType) zero() string {
	switch {
	case t.isRef():
		return "(ref.null " + t.heap() + ")"
	case t == v128:
		return "(v128.const i64x2 0 0)"
	}
	return "(" + string(t) + ".const 0)"
}

// clause spells a list of parameters or results, with a space before it.
func clause(keyword string, types []valType) string {
	if len(types) == 0 {
		return ""
	}
	var s strings.Builder
	for _, t := range types {
		s.WriteString(" " + string(t))
	}
	return " (" + keyword + s.String() + ")"
}

type signature struct{ params, results []valType }

func (s signature) String() string { return clause("param", s.params) + clause("result", s.results) }

// A variable is a local or a global.
type variable struct {
	name string
	typ  valType
}

// typeList returns up to n types, now and then all the same to fill one class of registers.
func (g *generator) typeList(n int, from []valType) []valType {
	if g.oneIn(4) {
		from = []valType{pick(g, from)}
	}
	types := make([]valType, g.IntN(n+1))
	for i := range types {
		types[i] = pick(g, from)
	}
	return types
}

func (g *generator) signature(from []valType) signature {
	params := g.typeList(pick(g, []int{2, 4, 4, 20}), from)
	results := g.typeList(pick(g, []int{1, 1, 2, 3, 14}), from)
	return signature{params, results}
}
