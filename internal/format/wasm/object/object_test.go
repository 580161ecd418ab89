package object

import (
	"testing"

	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// customsOf returns the custom sections of a module with the metadata.
func customsOf(m *Metadata) map[string]string {
	const source = `(import "env" "g" (func)) (memory 1) (func) (func nop call 0) (data (i32.const 0) "ab") (data (i32.const 4) "cdef")`
	file := binary.Encode(must(wat.Parse([]byte(source))))
	file = m.AppendTo(file, must(binary.Decode(file)))
	customs := map[string]string{}
	for _, custom := range must(binary.Decode(file)).Customs {
		customs[custom.Name] = string(custom.Bytes)
	}
	return customs
}

func TestSections(t *testing.T) {
	got := customsOf(&Metadata{
		Symbols: []Symbol{
			{Kind: Function, Flags: Undefined, Name: "unused"},
			{Kind: Function, Flags: Undefined | ExplicitName, Name: "g"},
			{Kind: Function, Flags: Local, Name: "f", Index: 2},
			{Kind: Data, Name: "d", Index: 1, Size: 4},
			{Kind: Data, Flags: Undefined, Name: "e"},
		},
		Segments:   []Segment{{"a", 1}, {"b", 16}},
		CodeRelocs: []Reloc{{Type: FunctionIndexLEB, Within: 1, Offset: 2, Symbol: 1}},
		DataRelocs: []Reloc{{Type: TableIndexI32, Offset: 1, Symbol: 2}, {Type: MemoryAddrI32, Within: 1, Symbol: 3, Addend: -2}},
		Features:   []string{"simd128"},
	})
	const symbols = "\x05" + "\x00\x10\x00" + "\x00\x50\x00\x01g" + "\x00\x02\x02\x01f" + "\x01\x00\x01d\x01\x00\x04" + "\x01\x10\x01e"
	for name, want := range map[string]string{
		"linking":         "\x02" + "\x08\x19" + symbols + "\x05\x09\x02" + "\x01a\x00\x00" + "\x01b\x04\x00",
		"reloc.CODE":      "\x04\x01" + "\x00\x08\x01",
		"reloc.DATA":      "\x05\x02" + "\x02\x07\x02" + "\x05\x0d\x03\x7e",
		"target_features": "\x01+\x07simd128",
	} {
		if got[name] != want {
			t.Errorf("%s:\n got % x\nwant % x", name, got[name], want)
		}
	}
}

func TestNoSectionForNoRelocations(t *testing.T) {
	if got := customsOf(new(Metadata)); len(got) != 2 {
		t.Errorf("the sections are %q", got)
	}
}
