package wat_test

import (
	"fmt"
	"testing"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
)

func TestLocate(t *testing.T) {
	src := []byte("\ufeff(module (rec (type (struct)) (type (array i8)))\r\n" +
		"  (memory (export \"m\") (data \"x\"))\r\n" +
		"  (global i32 (i32.const 1))\r\n" +
		"  (func (type 2))\r\n" +
		"  (func (param f32) (local i32)\r\n" +
		"    (i32.add (i32.const 300)\r\n" +
		"      (;λ;) (local.get 0))\r\n" +
		"  ) (start 0))")
	m := must(binary.Decode(encoded(t, src)))
	body := m.Funcs[1].Body.Offset
	for _, c := range []struct {
		what   string
		offset uint32
		want   string
	}{
		{"type in a group", m.Offsets[wasm.SectionType][1], "1:30"},
		{"implicit type", m.Offsets[wasm.SectionType][2], "5:9"},
		{"memory", m.Offsets[wasm.SectionMemory][0], "2:3"},
		{"inline export", m.Offsets[wasm.SectionExport][0], "2:11"},
		{"inline data", m.Offsets[wasm.SectionData][0], "2:24"},
		{"its implied offset", m.Datas[0].Offset.Offset, "2:24"},
		{"initializer", m.Globals[0].Init.Offset, "3:16"},
		{"function's type", m.Offsets[wasm.SectionFunc][0], "4:3"},
		{"locals", m.Funcs[1].Offset, "5:3"},
		{"first operand", body, "6:15"},
		{"its immediate", body + 2, "6:15"},
		{"second operand", body + 3, "7:14"},
		{"folded operator", body + 5, "6:6"},
		{"final end", body + 6, "8:3"},
		{"start", m.Offsets[wasm.SectionStart][0], "8:5"},
	} {
		line, column, ok := wat.Locate(src, c.offset)
		if got := fmt.Sprintf("%d:%d", line, column); !ok || got != c.want {
			t.Errorf("%s: got %s, want %s", c.what, got, c.want)
		}
	}
	for _, offset := range []uint32{0, 1 << 20} {
		if _, _, ok := wat.Locate(src, offset); ok {
			t.Errorf("located offset %d, which is in no field", offset)
		}
	}
	if _, _, ok := wat.Locate([]byte("(func"), 12); ok {
		t.Error("located an offset in malformed text")
	}
}
