package wat

import (
	"strings"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/lex"
)

// The annotations that have a meaning. A branch hint has its section's name.
const (
	customAnnotation = "custom"
	nameAnnotation   = "name"
	hintAnnotation   = binary.BranchHintSection
)

var vocabulary = lex.Vocabulary{
	Annotations: []string{customAnnotation, nameAnnotation, hintAnnotation},
	IsKeyword:   isKeyword,
}

// ops finds an instruction by name. Where two share a name it holds the first,
// and the immediates decide.
var ops = func() map[string]wasm.Op {
	byName := make(map[string]wasm.Op, wasm.NumOps)
	for op := range wasm.Op(wasm.NumOps) {
		name := op.Info().Name
		if _, taken := byName[name]; name != "" && !taken {
			byName[name] = op
		}
	}
	return byName
}()

// storageTypes holds the types that are one word, and heapTypes the abstract ones.
var storageTypes, heapTypes = func() (map[string]wasm.ValType, map[string]wasm.HeapType) {
	storage, heaps := map[string]wasm.ValType{}, map[string]wasm.HeapType{}
	for _, t := range []wasm.ValType{wasm.I32, wasm.I64, wasm.F32, wasm.F64, wasm.V128, wasm.I8, wasm.I16} {
		storage[t.String()] = t
	}
	for h := wasm.HeapExn; h <= wasm.HeapNoExn; h++ {
		t := wasm.Ref(h, true)
		storage[t.String()] = t
		heaps[h.String()] = h
	}
	return storage, heaps
}()

var (
	fieldKeywords = wordSet("type rec import func table memory global tag export start elem data")
	otherKeywords = wordSet(`module sub final field mut ref null param result local offset item declare
		shared pagesize then do catch_ref catch_all_ref nan:canonical nan:arithmetic`)
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func isKeyword(word string) bool {
	for _, shape := range lex.Shapes {
		if word == shape.Name {
			return true
		}
	}
	_, isOp := ops[word]
	isType := storageTypes[word] != 0 || heapTypes[word] != 0
	return isOp || isType || fieldKeywords[word] || otherKeywords[word]
}

// catchKeyword names a clause of try_table.
func catchKeyword(c wasm.Catch) string {
	switch {
	case c.All && c.Ref:
		return "catch_all_ref"
	case c.All:
		return "catch_all"
	case c.Ref:
		return "catch_ref"
	}
	return "catch"
}

// placeKeywords names, by wasm.SectionRank, what a custom section can be placed next to.
var placeKeywords = strings.Fields("first type import func table memory tag global export start elem datacount code data")

// IsField reports whether a list that starts with keyword is a module field.
func IsField(keyword string) bool { return fieldKeywords[keyword] }
