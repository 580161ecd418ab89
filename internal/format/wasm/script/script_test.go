package script

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/format/wasm/wat"
)

func parse(t *testing.T, src string) []Command {
	t.Helper()
	commands, err := Parse([]byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return commands
}

func describe(c Command) string {
	s := fmt.Sprintf("%d %s", c.Line, c.Kind)
	for _, part := range [][2]string{{"name", c.Name}, {"of", c.Definition}, {"text", c.Text}} {
		if part[1] != "" {
			s += " " + part[0] + "=" + part[1]
		}
	}
	if c.Module != nil {
		encoded, err := c.Module.Binary()
		s += fmt.Sprintf(" bytes=%d", len(encoded))
		if err != nil {
			s += " " + strings.Split(err.Error(), ",")[0]
		}
	}
	if c.Action != nil {
		s += fmt.Sprintf(" %v %v", *c.Action, c.Results)
	}
	return s
}

const sample = "\ufeff;; a comment\r\n" + `(module $a (memory 1))
(module definition $"b c"
  (memory 1))
(module instance $i $"b c")
(module binary "\00asm" "\01\00\00\00")
(register "m" $a) (invoke $a "f" (i32.const -1) (ref.extern 2))
(assert_return (get "g") (f32.const 0.5) (ref.null))
(assert_trap (invoke "f") "unreachable")
(assert_trap (module) "unreachable")
(assert_exhaustion (invoke "f") "call stack")
(assert_exception (invoke "f"))
(assert_malformed (module quote "(func" " oops)") "unknown")
(assert_invalid (module (func oops)) "type")
(assert_unlinkable (module
  (oops)) "import")
(assert_malformed_custom (module quote "(@custom)") "name")
(assert_invalid_custom (module) "target")`

func TestCommands(t *testing.T) {
	var got []string
	for _, c := range parse(t, sample) {
		got = append(got, describe(c))
	}
	want := `2 module name=a bytes=24
3 module definition name=b c bytes=26
5 module instance name=i of=b c
6 module bytes=8
7 register name=a text=m
7 action {false a f [(i32.const -1) (ref.extern 2)]} []
8 assert_return {true  g []} [(f32.const 0.5) (ref.null)]
9 assert_trap text=unreachable {false  f []} []
10 assert_trap text=unreachable bytes=8
11 assert_exhaustion text=call stack {false  f []} []
12 assert_exception {false  f []} []
13 assert_malformed text=unknown bytes=0 in the quoted text at 1:7: unknown operator oops
14 assert_invalid text=type bytes=0 14:31: unknown operator oops
15 assert_unlinkable text=import bytes=0 16:4: unknown operator oops
17 assert_malformed_custom text=name bytes=0 in the quoted text at 1:9: @custom annotation: missing section name
18 assert_invalid_custom text=target bytes=8`
	if got := strings.Join(got, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestInlineModule(t *testing.T) {
	if commands := parse(t, "(memory 1) (memory 1)"); len(commands) != 1 || describe(commands[0]) != "1 module bytes=15" {
		t.Errorf("got %+v, want one module", commands)
	}
}

func result(t *testing.T, src string) Value {
	t.Helper()
	return parse(t, `(assert_return (invoke "") `+src+")")[0].Results[0]
}

func TestValuesPrintAsWritten(t *testing.T) {
	for _, src := range []string{
		"(i64.const -1)", "(f64.const -nan:0x1)", "(f32.const nan:canonical)",
		"(v128.const i16x8 -1 0 1 2 3 4 5 -32768)", "(v128.const f32x4 1 nan:arithmetic -0 nan:canonical)",
		"(ref.null)", "(ref.null noexn)", "(ref.extern 0)", "(ref.host 3)", "(ref)", "(ref.extern)", "(ref.func)",
		"(ref.i31)", "(ref.struct)", "(either (i32.const 1) (ref.eq))",
	} {
		if got := result(t, src).String(); got != src {
			t.Errorf("got %s, want %s", got, src)
		}
	}
}

func TestMatchesBits(t *testing.T) {
	for _, c := range []struct {
		src       string
		low, high uint64
		want      bool
	}{
		{"(i32.const -1)", 0x1234_ffff_ffff, 9, true},
		{"(i64.const -1)", 0xffff_ffff, 0, false},
		{"(f32.const 0)", 0x8000_0000, 0, false},
		{"(f32.const nan:canonical)", 0xffc0_0000, 0, true},
		{"(f32.const nan:canonical)", 0x7fc0_0001, 0, false},
		{"(f32.const nan:arithmetic)", 0x7fc0_0001, 0, true},
		{"(f64.const nan:arithmetic)", 0x7ff4 << 48, 0, false},
		{"(v128.const f64x2 0 nan:canonical)", 0, 0xfff8 << 48, true},
		{"(v128.const f64x2 0 nan:canonical)", 1, 0xfff8 << 48, false},
		{"(v128.const i8x16 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 -1)", 1, 0xff << 56, true},
		{"(v128.const i8x16 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 -1)", 1, 0, false},
		{"(either (i32.const 1) (either (i32.const 2)))", 2, 0, true},
		{"(either (i32.const 1) (i32.const 2))", 3, 0, false},
		{"(ref.null)", 0, 0, false},
	} {
		if got := result(t, c.src).MatchesBits(c.low, c.high); got != c.want {
			t.Errorf("%s with %#x, %#x: got %t", c.src, c.low, c.high, got)
		}
	}
}

func TestErrors(t *testing.T) {
	for src, want := range map[string]string{
		"(module)\n(assert_true)":                   "2:2: unexpected token (assert_true, expected a command",
		"(module)\n(module (func)":                  "2:1: unclosed parenthesis",
		`(invoke "f" (ref.func))`:                   "1:13: unexpected pattern (ref.func)",
		`(invoke "f" (f32.const nan:canonical))`:    "1:13: unexpected pattern",
		`(assert_return (invoke "f") (either))`:     "1:36: unexpected token ), expected a value",
		`(assert_trap (invoke "f"))`:                "1:26: unexpected token ), expected a string",
		`(assert_invalid (module instance $a) "x")`: "1:17: unexpected (module instance ...)",
	} {
		if _, err := Parse([]byte(src)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", src, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, src []byte) {
		commands, err := Parse(src)
		if _, placed := errors.AsType[*wat.Error](err); err != nil && !placed {
			t.Fatalf("error without a place: %v", err)
		}
		for _, c := range commands {
			if c.Line < 1 {
				t.Errorf("command without a line: %s", describe(c))
			}
		}
	})
}
