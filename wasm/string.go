package wasm

import (
	"fmt"
	"strconv"
)

// heapNames holds, by its negated number, each abstract heap type's name and
// the short name of its nullable reference.
var heapNames = [...]struct{ heap, ref string }{
	-HeapNoExn:    {"noexn", "nullexnref"},
	-HeapNoFunc:   {"nofunc", "nullfuncref"},
	-HeapNoExtern: {"noextern", "nullexternref"},
	-HeapNone:     {"none", "nullref"},
	-HeapFunc:     {"func", "funcref"},
	-HeapExtern:   {"extern", "externref"},
	-HeapAny:      {"any", "anyref"},
	-HeapEq:       {"eq", "eqref"},
	-HeapI31:      {"i31", "i31ref"},
	-HeapStruct:   {"struct", "structref"},
	-HeapArray:    {"array", "arrayref"},
	-HeapExn:      {"exn", "exnref"},
}

func (h HeapType) hasName() bool { return HeapExn <= h && h <= HeapNoExn }

// String returns h as the text format spells it.
func (h HeapType) String() string {
	if h.hasName() {
		return heapNames[-h].heap
	}
	return strconv.FormatInt(int64(h), 10)
}

// String returns t as the text format spells it, in short where it can.
func (t ValType) String() string {
	switch t {
	case I32:
		return "i32"
	case I64:
		return "i64"
	case F32:
		return "f32"
	case F64:
		return "f64"
	case V128:
		return "v128"
	case I8:
		return "i8"
	case I16:
		return "i16"
	}
	switch h := t.Heap(); {
	case !t.IsRef():
		return fmt.Sprintf("ValType(%#x)", int64(t))
	case !t.Nullable():
		return "(ref " + h.String() + ")"
	case h.hasName():
		return heapNames[-h].ref
	default:
		return "(ref null " + h.String() + ")"
	}
}

// String returns l as the text format spells it: 1, 1 2 or i64 1 2.
func (l Limits) String() string {
	s := strconv.FormatUint(l.Min, 10)
	if l.Is64 {
		s = "i64 " + s
	}
	if l.HasMax {
		s += " " + strconv.FormatUint(l.Max, 10)
	}
	return s
}

// String returns t as the text format spells it: 1 2 shared (pagesize 1).
func (t MemoryType) String() string {
	s := t.Limits.String()
	if t.Shared {
		s += " shared"
	}
	if t.HasPageSize {
		s += fmt.Sprintf(" (pagesize %d)", uint64(1)<<t.PageSizeLog2)
	}
	return s
}

// String returns k's keyword in the text format.
func (k TypeKind) String() string { return keyword(k, "func", "struct", "array") }

// String returns k's keyword in the text format.
func (k ExternKind) String() string { return keyword(k, "func", "table", "memory", "global", "tag") }

func keyword[K ~uint8](k K, keywords ...string) string {
	if int(k) < len(keywords) {
		return keywords[k]
	}
	return strconv.Itoa(int(k))
}
