package text

import (
	"strings"

	"github.com/tamarack/tamarack/internal/wasm"
	"github.com/tamarack/tamarack/internal/wasm/binary"
	"github.com/tamarack/tamarack/internal/wasm/lex"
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
		storage[t.String()], heaps[h.String()] = t, h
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
	return isOp || storageTypes[word] != 0 || heapTypes[word] != 0 || fieldKeywords[word] || otherKeywords[word]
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

// A space is an index space. The first five are numbered as wasm.ExternKind.
type space uint8

const (
	funcSpace space = iota
	tableSpace
	memorySpace
	globalSpace
	tagSpace
	typeSpace
	elemSpace
	dataSpace
	localSpace
	labelSpace
	fieldSpace
	numSpaces
)

var spaceNouns = [numSpaces]string{
	"func", "table", "memory", "global", "tag", "type", "elem", "data", "local", "label", "field",
}

func (s space) String() string { return spaceNouns[s] }

// hasDefault reports whether an instruction may leave out index 0 of s.
func (s space) hasDefault() bool { return s == tableSpace || s == memorySpace }

// indexSpaces gives the spaces of X and Y for the immediates that are indices
// and nothing else. Where only Y has a default, the text format puts it first.
var indexSpaces = [256][]space{
	wasm.ImmLabel:        {labelSpace},
	wasm.ImmFunc:         {funcSpace},
	wasm.ImmType:         {typeSpace},
	wasm.ImmLocal:        {localSpace},
	wasm.ImmGlobal:       {globalSpace},
	wasm.ImmTable:        {tableSpace},
	wasm.ImmMemory:       {memorySpace},
	wasm.ImmTag:          {tagSpace},
	wasm.ImmData:         {dataSpace},
	wasm.ImmElem:         {elemSpace},
	wasm.ImmElemTable:    {elemSpace, tableSpace},
	wasm.ImmDataMemory:   {dataSpace, memorySpace},
	wasm.ImmTableTable:   {tableSpace, tableSpace},
	wasm.ImmMemoryMemory: {memorySpace, memorySpace},
	wasm.ImmTypeType:     {typeSpace, typeSpace},
	wasm.ImmTypeData:     {typeSpace, dataSpace},
	wasm.ImmTypeElem:     {typeSpace, elemSpace},
}

// opensBlock reports whether op starts a block, and so binds a label.
func opensBlock(op wasm.Op) bool {
	immediates := op.Info().Immediates
	return immediates == wasm.ImmBlock || immediates == wasm.ImmTryTable
}

// isClause reports whether op divides or ends a block.
func isClause(op wasm.Op) bool {
	return op == wasm.OpEnd || op == wasm.OpElse || op == wasm.OpCatch || op == wasm.OpCatchAll || op == wasm.OpDelegate
}

// endsBlock reports whether op is a block's last clause.
func endsBlock(op wasm.Op) bool { return op == wasm.OpEnd || op == wasm.OpDelegate }
