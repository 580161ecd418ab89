package binary

import "github.com/tamarack/tamarack/internal/format/wasm"

const (
	magic          = "\x00asm"
	version        = "\x01\x00\x00\x00"
	componentLayer = "\x01\x00" // the upper half of a component's version field
)

var sectionNames = [wasm.NumSections]string{
	"custom", "type", "import", "function", "table", "memory", "global",
	"export", "start", "element", "code", "data", "data count", "tag",
}

// The codes of types, besides those that a wasm.ValType holds.
const (
	codeEmptyBlock = 0x40
	codeTableInit  = 0x40
	codeRec        = 0x4e
	codeSubFinal   = 0x4f
	codeSub        = 0x50
	codeArray      = 0x5e
	codeStruct     = 0x5f
	codeFunc       = 0x60
	codeRefNull    = 0x63
	codeRef        = 0x64
)

// The flags of limits.
const (
	limitsMax = 1 << iota
	limitsShared
	limits64
	limitsPageSize
)

// The flags of an element segment; a data segment has the first two.
const (
	segmentInactive = 1 << iota
	segmentExplicit // an active segment gives its index; an inactive one is declarative
	segmentExprs
)

// The flags of a catch clause.
const (
	catchRef = 1 << iota
	catchAll
)

// The flags of br_on_cast.
const (
	castFromNull = 1 << iota
	castToNull
)

// memArgIndexed is set in an alignment that a memory index follows.
const memArgIndexed = 1 << 6
