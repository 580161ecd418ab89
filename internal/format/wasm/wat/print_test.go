package wat_test

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parsed[T string | []byte](t testing.TB, src T) *wasm.Module {
	t.Helper()
	m, err := wat.Parse([]byte(src))
	if err != nil {
		t.Fatalf("%v in\n%.2000s", err, src)
	}
	return m
}

func printed(t testing.TB, m *wasm.Module) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := wat.Print(&out, m); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// roundTrip returns the text of m, having checked that it reads back as m.
func roundTrip(t testing.TB, m *wasm.Module) string {
	t.Helper()
	src := printed(t, m)
	if got, want := binary.Encode(parsed(t, src)), binary.Encode(m); !bytes.Equal(got, want) {
		t.Errorf("changed from\n%.500x to\n%.500x through\n%.2000s", want, got, src)
	}
	return string(src)
}

func samples() []string { return must(filepath.Glob("testdata/*.wat")) }

func TestGolden(t *testing.T) {
	for _, path := range samples() {
		got := roundTrip(t, parsed(t, must(os.ReadFile(path))))
		golden := strings.TrimSuffix(path, ".wat") + ".golden"
		if *update {
			if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got != string(must(os.ReadFile(golden))) {
			t.Errorf("%s differs (-update rewrites it):\n%s", golden, got)
		}
	}
}

func TestEveryInstructionRoundTrips(t *testing.T) {
	for op := range wasm.Op(wasm.NumOps) {
		in := wasm.Instr{Op: op, X: 1, Y: 2, Lane: 3, Align: 4, Value: 5, High: 6, Type: wasm.AnyRef, From: wasm.ExnRef}
		var code []byte
		switch info := op.Info(); {
		case info.Name == "", op == wasm.OpEnd:
			continue
		case op == wasm.OpElse:
			code = binary.AppendInstr(code, &wasm.Instr{Op: wasm.OpIf})
		case op.Continues(wasm.OpTry):
			code = binary.AppendInstr(code, &wasm.Instr{Op: wasm.OpTry})
		}
		depth := min(len(code), 1)
		if op.OpensBlock() {
			depth++
		} else if op == wasm.OpDelegate {
			depth--
		}
		code = append(binary.AppendInstr(code, &in), bytes.Repeat([]byte{byte(wasm.OpEnd)}, depth+1)...)
		src := printed(t, &wasm.Module{Funcs: []wasm.Func{{Body: wasm.Expr{Code: code}}}})
		if got := parsed(t, src).Funcs[0].Body.Code; !bytes.Equal(got, code) {
			t.Errorf("%s changed from %x to %x through\n%s", op, code, got, src)
		}
	}
}

func withNames(t *testing.T, src string, content []byte) *wasm.Module {
	m := parsed(t, src)
	m.Customs = append(m.Customs, wasm.Custom{Name: binary.NameSection, Bytes: content, After: wasm.SectionData})
	return m
}

func TestAnyNameStaysText(t *testing.T) {
	names := &binary.Names{Module: "a\nb", Funcs: map[uint32]string{
		0: "f", 1: "f#2", 2: "f", 3: "", 4: `") (start 0) (;`, 5: "\x1b[2J\u009b\u202e\x00",
	}}
	src := roundTrip(t, withNames(t, strings.Repeat("(func call 2 call 5)", 6), binary.EncodeNames(names)))
	if strings.Contains(src, "@custom") || strings.ContainsFunc(src, func(r rune) bool { return r != '\n' && (r < ' ' || r > '~') }) {
		t.Errorf("want the names as printable identifiers:\n%q", src)
	}
}

func TestNameSectionThatTextCannotSayIsKept(t *testing.T) {
	good := binary.EncodeNames(&binary.Names{Funcs: map[uint32]string{0: "f"}})
	for name, content := range map[string][]byte{
		"empty":              nil,
		"damaged":            good[:len(good)-1],
		"unknown subsection": append(bytes.Clone(good), 99, 1, 0),
		"no such function":   binary.EncodeNames(&binary.Names{Funcs: map[uint32]string{0: "f", 7: "g"}}),
		"no such local":      binary.EncodeNames(&binary.Names{Locals: map[uint32]map[uint32]string{0: {0: "x"}}}),
	} {
		t.Run(name, func(t *testing.T) { roundTrip(t, withNames(t, "(func call 7 local.get 0)", content)) })
	}
	early := withNames(t, "(func)", good)
	early.Customs[0].After = wasm.SectionType
	roundTrip(t, early)
}

func TestPrintReportsMalformedCode(t *testing.T) {
	for name, f := range map[string]wasm.Func{
		"no code":        {},
		"no end":         {Body: wasm.Expr{Code: []byte{0x02, 0x40, 0x0b}}},
		"early end":      {Body: wasm.Expr{Code: []byte{0x0b, 0x01, 0x0b}}},
		"stray else":     {Body: wasm.Expr{Code: []byte{0x02, 0x40, 0x05, 0x0b, 0x0b}}},
		"unknown opcode": {Body: wasm.Expr{Code: []byte{0xff, 0x0b}}},
		"endless locals": {Locals: []wasm.Locals{{Count: 1<<32 - 1, Type: wasm.I32}}, Body: wasm.Expr{Code: []byte{0x0b}}},
	} {
		m := parsed(t, `(import "" "" (func))`)
		m.Funcs = []wasm.Func{f}
		err := wat.Print(io.Discard, m)
		if fault, ok := errors.AsType[*binary.Error](err); !ok || !fault.InFunc || fault.Func != 1 {
			t.Errorf("%s: got %v, want an error in function 1", name, err)
		}
	}
}

func TestPrintReportsAFailedWrite(t *testing.T) {
	r, w := io.Pipe()
	full := errors.New("disk full")
	r.CloseWithError(full)
	if err := wat.Print(w, new(wasm.Module)); !errors.Is(err, full) {
		t.Errorf("got %v, want %v", err, full)
	}
}
