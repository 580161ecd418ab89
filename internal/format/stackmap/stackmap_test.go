package stackmap

import (
	"encoding/hex"
	"strings"
	"testing"
)

var sample = []Function{{Name: "f\x1b", FrameSize: 24, Dynamic: true, Records: []Record{{
	ID: 7, Offset: 0x21,
	Extra: []Location{{Kind: Constant, Size: 8, Value: 1 << 32}, {Kind: Direct, Size: 8, Register: RSP, Value: 16}},
	Refs:  []Location{{Kind: Indirect, Size: 8, Register: RBP, Value: -8}},
}}}}

func TestSection(t *testing.T) {
	want := strings.Join(strings.Fields(`
		03 00 0000 01000000 01000000 01000000
		0000000000000000 ffffffffffffffff 0100000000000000
		0000000001000000
		0700000000000000 21000000 0000 0700
		04 00 0800 0000 0000 00000000
		04 00 0800 0000 0000 00000000
		04 00 0800 0000 0000 02000000
		05 00 0800 0000 0000 00000000
		02 00 0800 0700 0000 10000000
		03 00 0800 0600 0000 f8ffffff
		03 00 0800 0600 0000 f8ffffff
		00000000 0000 0000 00000000`), "")
	if got, err := Section(sample); err != nil || hex.EncodeToString(got) != want {
		t.Errorf("got %x, %v\nwant %s", got, err, want)
	}
	if _, err := Section([]Function{{Records: []Record{{Refs: make([]Location, 1<<15)}}}}); err == nil {
		t.Error("a record has more locations than its count can say")
	}
}

func TestText(t *testing.T) {
	const want = "function \"f\\x1b\", frame 24 or more\n  +0x21 id 7 refs [rbp-8]:8 extra 4294967296 rsp+16\n"
	if got := string(AppendText(nil, sample)); got != want {
		t.Errorf("got %q", got)
	}
}
