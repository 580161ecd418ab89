package binary

import (
	"errors"
	"maps"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

const (
	header  = magic + version
	oneFunc = header + "\x01\x04\x01\x60\x00\x00" + "\x03\x02\x01\x00"
)

func TestMalformed(t *testing.T) {
	for data, want := range map[string]string{
		"":                                        "at offset 0x0: unexpected end",
		"(module)":                                `magic header not detected: found "(mod"`,
		magic + "\x0d\x00\x01\x00":                "this is a WebAssembly component",
		magic + "\x02\x00\x00\x00":                "unknown binary version: found 02 00 00 00",
		header + "\x0e\x00":                       "at offset 0x8: malformed section id",
		header + "\x01\x05\x00":                   "at offset 0x9: length out of bounds",
		header + "\x01\x02\x00\x00":               "at offset 0xb: section size mismatch: the type section declares 2 bytes but holds 1",
		header + "\x06\x01\x00\x0d\x01\x00":       "the tag section may not follow the global section",
		header + "\x00\x02\x01\xff":               `malformed UTF-8 encoding in the name "\xff"`,
		header + "\x01\x05\x01\x60\x01\x78\x00":   "at offset 0xd: malformed value type: found 0x78 (in the type section",
		header + "\x04\x05\x01\x70\x03\x00\x00":   "malformed limits flags",
		header + "\x0c\x01\x01":                   "data count and data section have inconsistent lengths",
		oneFunc:                                   "1 functions, 0 bodies",
		oneFunc + "\x0a\x04\x01\x02\x00\x01":      "function 0 at offset 0x18: unexpected end of section or function: END opcode expected",
		oneFunc + "\x0a\x05\x01\x03\x00\xff\x0b!": "function 0 at offset 0x17: illegal opcode ff",
	} {
		_, err := Decode([]byte(data))
		if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("% x:\n got %v\nwant %s", data, err, want)
		}
	}
}

func TestCountAloneAllocatesLittle(t *testing.T) {
	const count = 1 << 20
	imports := append(AppendU32(nil, count), strings.Repeat("\xff", count)...)
	data := appendBytes([]byte(header+"\x02"), imports)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Decode(data)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err == nil || allocated > count {
		t.Errorf("allocated %d bytes and returned %v", allocated, err)
	}
}

func TestShortestEncodingIsKept(t *testing.T) {
	sections := []string{
		"\x00\x03\x01a!", // custom, first
		"\x01\x13\x03\x4e\x00\x60\x00\x00\x4e\x02\x50\x00\x5f\x00\x4f\x01\x01\x5f\x01\x77\x01",
		"\x02\x08\x01\x01m\x01t\x04\x00\x00",
		"\x00\x02\x01b",
		"\x03\x02\x01\x00",
		"\x04\x0b\x01\x40\x00\x64\x70\x05\x01\x02\xd2\x00\x0b",
		"\x05\x05\x01\x0b\x01\x02\x00",
		"\x08\x01\x00",
		"\x09\x1e\x05\x00\x41\x00\x0b\x01\x00\x03\x00\x00\x04\x41\x00\x0b\x00\x05\x6f\x01\xd0\x6f\x0b\x06\x00\x41\x00\x0b\x63\x00\x01\x0b",
		"\x0c\x01\x02",
		"\x0a\x06\x01\x04\x01\x03\x7e\x0b",
		"\x0b\x0a\x02\x01\x01x\x02\x01\x41\x00\x0b\x00",
	}
	data := header + strings.Join(sections, "")
	m, err := Decode([]byte(data))
	if err != nil {
		t.Fatal(err)
	}
	if got := Encode(m); string(got) != data {
		t.Errorf(" got % x\nwant % x", got, data)
	}
	if f := m.Funcs[0]; data[f.Offset:f.Body.Offset] != "\x01\x03\x7e" || cap(f.Body.Code) != 1 {
		t.Errorf("the function is %+v", f)
	}
}

func TestFuncIndicesKeepTheirSegmentType(t *testing.T) {
	m, err := Decode(Encode(&wasm.Module{Elems: []wasm.Elem{{Mode: wasm.Passive, Type: wasm.Ref(3, true), Funcs: []uint32{7}}}}))
	if err != nil {
		t.Fatal(err)
	}
	if e := m.Elems[0]; e.Type != wasm.Ref(3, true) || len(e.Exprs) != 1 || string(e.Exprs[0].Code) != "\xd2\x07\x0b" {
		t.Errorf("got %+v", e)
	}
}

func withCustom(name string, content []byte) *wasm.Module {
	return &wasm.Module{Customs: []wasm.Custom{{Name: name, Bytes: content}}}
}

func TestNames(t *testing.T) {
	one := func(name string) map[uint32]string { return map[uint32]string{1: name} }
	nested := func(name string) map[uint32]map[uint32]string { return map[uint32]map[uint32]string{2: one(name)} }
	want := &Names{
		Module: "m", Funcs: one("f"), Locals: nested("l"), Labels: nested("b"), Types: one("y"), Tables: one("t"),
		Memories: one("r"), Globals: one("g"), Elems: one("e"), Datas: one("d"), Fields: nested("i"), Tags: one("x"),
	}
	content := "\x00\x02\x01m" + "\x01\x04\x01\x01\x01f" + "\x02\x06\x01\x02\x01\x01\x01l" + "\x03\x06\x01\x02\x01\x01\x01b" +
		"\x04\x04\x01\x01\x01y" + "\x05\x04\x01\x01\x01t" + "\x06\x04\x01\x01\x01r" + "\x07\x04\x01\x01\x01g" +
		"\x08\x04\x01\x01\x01e" + "\x09\x04\x01\x01\x01d" + "\x0a\x06\x01\x02\x01\x01\x01i" + "\x0b\x04\x01\x01\x01x"
	if got := EncodeNames(want); string(got) != content {
		t.Errorf("encoded as %q", got)
	}
	m := withCustom(NameSection, []byte(content+"\x63\x01?"))
	if got := DecodeNames(m); !reflect.DeepEqual(got, want) || !maps.Equal(FuncNames(m), want.Funcs) {
		t.Errorf("decoded as %+v and %v", got, FuncNames(m))
	}
	for _, damaged := range []string{"\x01\x04\x01\x01\x01\xff", "\x01\x04\x02\x01\x01f", "\x01\x09\x01\x01\x01f", "\x00"} {
		if got := DecodeNames(withCustom(NameSection, []byte(damaged))); !reflect.DeepEqual(got, new(Names)) {
			t.Errorf("%q decoded as %+v", damaged, got)
		}
	}
}

func TestBranchHints(t *testing.T) {
	content := EncodeBranchHints(map[uint32]map[uint32]bool{1: {1: true, 3: true, 7: false, 99: true}})
	m := withCustom(BranchHintSection, content)
	m.Imports = []wasm.Import{{Kind: wasm.ExternFunc}, {Kind: wasm.ExternMemory}}
	m.Funcs = []wasm.Func{{Body: wasm.Expr{Code: []byte("\x41\x00\x04\x40\x41\x00\x0d\x00\x0b\x0b")}}}
	m, err := Decode(Encode(m))
	if err != nil {
		t.Fatal(err)
	}
	body := m.Funcs[0].Body.Offset
	if got, want := BranchHints(m), map[uint32]bool{body + 2: true, body + 6: false}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for n := range content {
		m.Customs[0].Bytes = content[:n]
		if got := BranchHints(m); len(got) > 0 {
			t.Errorf("a section cut to %d bytes gave %v", n, got)
		}
	}
}
