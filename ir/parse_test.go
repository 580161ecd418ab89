package ir_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/ir"
)

func TestParseErrors(t *testing.T) {
	body := func(lines string) string {
		return "tir 1|import func g(i32, ...) -> i64|tag t(i32)|func f(%x: i32) {|" + lines + "|return|}"
	}
	for src, want := range map[string]string{
		"":                                        `1:1: expected "tir 1", with which a module starts, found the end of the text`,
		"func f() { return }":                     `1:1: expected "tir 1"`,
		"; newer|tir 2":                           "2:5: the text has version 2 of the format, and this release of Tamarack reads version 1",
		"tir 1|fn f()":                            "2:1: expected func, data, global or tag, found fn",
		"tir 1|tag t()|data t {}":                 "3:6: the symbol t is defined twice",
		"tir 1|func f() {|return|func g() {|}":    `2:10: this "{" is not closed`,
		"tir 1|func f(...) { return }":            "2:6: only an import can be variadic",
		"tir 1|import func f() { return }":        "2:17: expected the end of the line, found {",
		"tir 1|import func f(funcref)":            "2:15: expected a type such as i32, found funcref",
		"tir 1|import func f(exn)":                `2:1: function "f": it cannot have the type exn`,
		`tir 1|import data d from "m"`:            "only an imported function, global or tag",
		`tir 1|tag ""()`:                          "a name must be UTF-8",
		"tir 1|global g: i32 = f32 1":             "2:17: the constant is f32, not i32",
		"tir 1|global g: ref = 8":                 "2:17: the only ref constant is null",
		"tir 1|data d { i8 256 }":                 "2:13: i8 constant out of range",
		"tir 1|data d { 1 }":                      "2:10: expected a string, zeros, address, or a type and numbers, found 1",
		"tir 1|data d align=3 { }":                "its alignment is not a power of two",
		"tir 1|data d { address e }":              "2:18: the symbol e is not defined",
		"tir 1|tag t()|data d { address t }":      `3:1: data "d": the tag "t" has no address`,
		"tir 1|data d { \"caf\xe9\" }":            "2:10: the string is not UTF-8",
		`tir 1|data d { "\0" }`:                   "2:10: malformed string",
		"tir 1|func f() {|%x: i32 = phi|return|}": "3:14: expected the label of a predecessor",
		body("jump a likely|a:"):                  "5:8: only one label of a branch or switch can be likely",
		body("branch 1, a likely, a unlikely|a:"): "only one label of a branch or switch can be unlikely",
		body("%y = i32.eqz %x"):                   "unknown instruction i32.eqz; compare with 0",
		body("%y = i32.load8_u 0"):                "as in i8.load",
		body("%y = f32.reinterpret_i32 %x"):       "; write f32.reinterpret",
		body("br_if 0"):                           "; write jump, branch or switch",
		body("call[h]"):                           "5:6: the symbol h is not defined",
		body("call[t]"):                           `5:1: call needs a function, not the tag "t"`,
		body("%a, %b = call[g] 1"):                "5:10: the callee has 1 results, not 2",
		body("%a: i32 = call[g] 1"):               "the callee returns [i64], not [i32]",
		body("call[g] 1, f32 1"):                  "operand 1 is f32, which C cannot take as a variadic argument",
		body("return_call[g] 1|a:"):               "a tail call cannot be variadic",
		body("%s = struct.new[0]"):                "5:6: struct.new is internal to the runtime",
		body("%y = i32.load[memory=1] 0"):         `5:15: expected "offset", found memory`,
		body("%y = ptr.add %x, 1"):                "5:1: function \"f\", block b0, `%y = ptr.add %x, 1`: operand 0 is i32, not ptr",
		body("stack_map[1]"):                      "a call must follow it directly",
		body("%e = exn.new[t] 1|call[g] 1, %e"):   "operand 1 is exn",
		body("call[g] 1|invoke a, b|b: trap|a:"):  "its handler, b, must start with caught",
	} {
		if _, err := ir.Parse([]byte(strings.ReplaceAll(src, "|", "\n"))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", src, err, want)
		}
	}
}

// A text of this version must always read as it does now.
func TestVersion1(t *testing.T) {
	const src = `tir 1

import func "odd name"(ptr, ...) -> i32, f64 from "a b" "c"
import const global g: ref from "env" "g"
import const data imported
export tag größe(v128)
export global counter: f32 = -1.5
const data d align=64 { "\xff\n", i8 1 2, ptr -1, f64 nan:0x1, i32x4 0x1 0x2 0x3 0x4, zeros 9, address d -4, address "odd name" }

func f(%p: ptr, i32) -> ptr {
start:
  %slot = stack.slot[size=8, align=4]
  %more = stack.alloc[align=16] %p
  %a, %b = call["odd name"] 0, i64 1
  memory.copy %slot, %more, 8
  trap_if %a
  branch %a, done likely, rare
rare: cold
  trap
done:
  return %slot
}
`
	want := strings.Replace(src, "%a, %b", "%a: i32, %b: f64", 1)
	for _, saved := range []string{src, "\ufeff" + strings.ReplaceAll(src, "\n", " \r\n")} {
		if m, err := ir.Parse([]byte(saved)); err != nil || m.String() != want {
			t.Errorf("got %v and\n%v", err, m)
		}
	}
}

// Whatever verifies prints as a text that prints as itself, and compiles.
func FuzzParse(f *testing.F) {
	paths, _ := filepath.Glob("../compile/testdata/programs/*.tir")
	for _, path := range append(paths, "../examples/ir/stackmaps.tir") {
		src, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for cut := 0; cut < len(src); cut += 41 {
			f.Add(append(src[:cut:cut], src[cut+1:]...))
		}
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		m, err := ir.Parse(src)
		if err != nil {
			return
		}
		if again, err := ir.Parse([]byte(m.String())); err != nil || again.String() != m.String() {
			t.Fatalf("%v\nbecame %v\n%v", m, err, again)
		}
		compileEverywhere(t, m)
	})
}
