package wasm

import "strings"

// A FuncType is the signature of a function, a tag or a block.
type FuncType struct {
	Params, Results []ValType
}

// A FieldType describes a struct's field or an array's elements.
type FieldType struct {
	Type    ValType
	Mutable bool
}

// A DefType is one entry of a module's type index space.
type DefType struct {
	Kind   TypeKind
	Final  bool
	Supers []uint32    // a valid type has at most one
	Func   FuncType    // for FuncKind
	Fields []FieldType // for StructKind; an array has exactly one
}

// A TableType describes a table.
type TableType struct {
	Limits
	Elem ValType
}

// A GlobalType describes a global.
type GlobalType struct {
	Type    ValType
	Mutable bool
}

// String returns t as the text format spells it: (func (param i32) (result i64)).
func (t FuncType) String() string {
	return "(func" + clause("param", t.Params) + clause("result", t.Results) + ")"
}

func clause(keyword string, types []ValType) string {
	if len(types) == 0 {
		return ""
	}
	words := []string{keyword}
	for _, t := range types {
		words = append(words, t.String())
	}
	return " (" + strings.Join(words, " ") + ")"
}

// String returns t as the text format spells it: i8 or (mut i8).
func (t FieldType) String() string {
	if t.Mutable {
		return "(mut " + t.Type.String() + ")"
	}
	return t.Type.String()
}

// String returns t as the text format spells it: i32 or (mut i32).
func (t GlobalType) String() string { return FieldType(t).String() }

// String returns t as the text format spells it: 1 2 funcref.
func (t TableType) String() string { return t.Limits.String() + " " + t.Elem.String() }
