package wat_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
)

func encoded[T string | []byte](t testing.TB, src T) []byte {
	t.Helper()
	return binary.Encode(parsed(t, src))
}

// The bytes follow the specification's binary format, so that a fault shared
// by the parser and the printer cannot hide.
func TestEncoding(t *testing.T) {
	for body, want := range map[string]string{
		"(i32.sub (i32.const 1) (i32.const 0xffffffff))":     "41 01 41 7f 6b",
		"call_indirect 1 (type 0)":                           "11 00 01",
		"table.init 1 2 table.init 2 table.copy 1 2":         "fc 0c 02 01 fc 0c 02 00 fc 0e 01 02",
		"memory.init 1 2 memory.copy memory.fill 3":          "fc 08 02 01 fc 0a 00 00 fc 0b 03",
		"i64.load i64.load 1 offset=2 align=4":               "29 03 00 29 42 01 02",
		"v128.load8_lane 1 v128.load8_lane 1 2":              "fd 54 00 00 01 fd 54 40 01 00 02",
		"v128.load8_lane 1 offset=3 2":                       "fd 54 40 01 03 02",
		"select select (result i64)":                         "1b 1c 01 7e",
		"ref.test (ref eq) ref.cast eqref":                   "fb 14 6d fb 17 6d",
		"br_on_cast 0 anyref (ref 5)":                        "fb 18 01 00 6e 05",
		"block $l block $l br $l end br $l end":              "02 40 02 40 0c 00 0b 0c 00 0b",
		"(block $l (if $l (br $l) (then (br $l)) (else)))":   "02 40 0c 00 04 40 0c 00 05 0b 0b",
		"(block $l (try_table $l (catch_ref 3 $l)))":         "02 40 1f 40 01 01 03 00 0b 0b",
		"try $l try delegate $l catch $l 1 catch_all $l end": "06 40 06 40 18 00 07 01 19 0b",
	} {
		code := parsed(t, "(func "+body+")").Funcs[0].Body.Code
		if got := fmt.Sprintf("% x", code); got != want+" 0b" {
			t.Errorf("%s: got %s, want %s 0b", body, got, want)
		}
	}
}

func TestTypeUsedBeforeItsImplicitDefinition(t *testing.T) {
	m := parsed(t, "(func (type 0) (local $x i32) local.get $x) (func (type 0) (param i64 i64)) (func (param i64 i64))")
	if got := m.Funcs[0].Body.Code; !bytes.Equal(got, []byte{0x20, 2, 0x0b}) || len(m.Types) != 1 {
		t.Errorf("got code %x and %d types, want local 2 and one type", got, len(m.Types))
	}
}

func TestNames(t *testing.T) {
	got := binary.DecodeNames(parsed(t, `(module $m (@name "module")
		(type $t (struct (field i32) (field $f i32)))
		(func $"a b" (param i32) (param $p i32) (local $l (@name "local") i32) block end loop $again end)
		(global $g i32 block $not_of_a_function end))`))
	want := &binary.Names{
		Module:  "module",
		Types:   map[uint32]string{0: "t"},
		Fields:  map[uint32]map[uint32]string{0: {1: "f"}},
		Funcs:   map[uint32]string{0: "a b"},
		Locals:  map[uint32]map[uint32]string{0: {1: "p", 2: "local"}},
		Labels:  map[uint32]map[uint32]string{0: {1: "again"}},
		Globals: map[uint32]string{0: "g"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCustomSectionOrder(t *testing.T) {
	m := must(binary.Decode(encoded(t, `(@custom "h") (@custom "g" (after data)) (@custom "e" (before code))
		(@custom "c" (before import)) (@custom "d" (before import)) (@custom "b" (after type))
		(@custom "a" (before first)) (func $f (@metadata.code.branch_hint "\01") br_if 0)`)))
	var got []string
	for _, custom := range m.Customs {
		got = append(got, custom.Name)
	}
	if want := "a b c d metadata.code.branch_hint e g name h"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
	roundTrip(t, m)
}

func TestBranchHintFollowsAFoldedInstruction(t *testing.T) {
	m := must(binary.Decode(encoded(t, `(import "" "" (func))
		(func (local i64) (@metadata.code.branch_hint "\01") (if (i32.const 0) (then)))`)))
	want := map[uint32]bool{m.Funcs[0].Body.Offset + 2: true}
	if got := binary.BranchHints(m); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestErrors(t *testing.T) {
	for src, want := range map[string]string{
		"(component)":                "1:1: this is a component, expected a core module",
		"(module\n  (func nop\n)":    "1:1: unclosed parenthesis, expected ) before",
		"(module\n  (func (nop":      "2:3: unclosed parenthesis",
		"(module) (module)":          "1:11: unexpected token (module, expected the end of the input",
		"(fun)":                      "1:2: unknown operator fun, expected a module field",
		"(func\r\n\tget_local 0)":    "2:2: unknown operator get_local, expected an instruction",
		"\ufeff(func (;é;) call $g)": "1:18: unknown func $g",
		"(func block)":               "1:12: unexpected token ), expected end",
		"(func end)":                 "1:7: unexpected token end, expected an instruction",
		"(func (if (nop)))":          "1:16: unexpected token ), expected (then ...)",
		"(func (drop i32.const 0))":  "1:13: unexpected token i32.const, expected a folded instruction or )",
		"(func block $a end $b)":     "1:20: mismatching label $b",
		"(func block $a end br $a)":  "1:23: unknown label $a",
		"(func (param $x i32)) (global i32 local.get $x)": "1:45: unknown local $x",
		"(func local.get)":                              "1:16: unexpected token ), expected the local's index or identifier",
		"(func i32.const 4294967296)":                   "1:17: i32 constant out of range: 4294967296",
		"(func v128.const i64x2 1)":                     "1:24: wrong number of lane literals: 1, expected 2",
		"(func i32.load align=3)":                       "1:16: alignment must be a power of two",
		"(func (result i32) (param i32))":               "1:21: unexpected token (param, expected (type ...), (param ...) and (result ...) in that order",
		"(func (param i8))":                             "1:14: unexpected token i8, expected a value type",
		"(func $f) (func $f)":                           "1:17: duplicate func $f",
		`(tag) (import "" "" (func))`:                   "1:7: import after tag definition",
		"(type (func)) (func (type 0) (param i32))":     "1:21: inline function type does not match type 0, expected (func)",
		"(func call $\"\\1b[2J\u202e\")":                `1:12: unknown func $\u{1b}[2J\u{202e}`,
		`(func (@custom "x"))`:                          "1:7: misplaced @custom annotation",
		`(func (@metadata.code.branch_hint "\00") nop)`: "1:42: @metadata.code.branch_hint annotation: invalid target nop",
		"\x00asm\x01\x00\x00\x00":                       "1:1: illegal character U+0000",
	} {
		_, err := wat.Parse([]byte(src))
		if fault, ok := errors.AsType[*wat.Error](err); !ok || !strings.HasPrefix(fault.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", src, err, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, path := range samples() {
		clean := string(must(os.ReadFile(path)))
		saved := "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n") + ";; no final newline"
		if !bytes.Equal(encoded(t, saved), encoded(t, clean)) {
			t.Errorf("%s reads differently with a byte-order mark and CRLF", path)
		}
	}
}

func TestDeepNesting(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 20))
	const depth = 50_000
	for _, level := range [][2]string{
		{"(block (br $top) ", ")"},
		{"loop $same br $top ", "end "},
		{"(i32.eqz ", ")"},
		{"(if ", "(then))"},
		{"(try (do ", ") (catch_all))"},
		{"(@skipped ", ")"},
		{"(; ", ";)"},
	} {
		src := "(func (block $top " + strings.Repeat(level[0], depth) + strings.Repeat(level[1], depth) + "))"
		if size := len(roundTrip(t, parsed(t, src))); size > 300*depth {
			t.Errorf("%s: %d levels print as %d bytes", level[0], depth, size)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, path := range samples() {
		src := must(os.ReadFile(path))
		f.Add(src)
		for line := range bytes.Lines(src) {
			f.Add(line)
			f.Add(fmt.Appendf(nil, "(func %s)", line))
		}
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		m, err := wat.Parse(src)
		if err != nil {
			if fault, ok := errors.AsType[*wat.Error](err); !ok || fault.Line < 1 || fault.Column < 1 {
				t.Fatalf("error without a place: %v", err)
			}
			return
		}
		if _, err := binary.Decode(binary.Encode(m)); err != nil {
			t.Fatalf("parsed to a malformed binary: %v", err)
		}
		wat.Locate(src, uint32(len(src)/4))
		if !bytes.Contains(src, []byte(`"`+binary.BranchHintSection)) { // given as bytes, hints may be idle
			roundTrip(t, m)
		}
	})
}

func FuzzPrint(f *testing.F) {
	for _, path := range samples() {
		f.Add(encoded(f, must(os.ReadFile(path))))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := binary.Decode(data); err == nil && wat.Print(io.Discard, m) == nil {
			parsed(t, printed(t, m))
		}
	})
}
