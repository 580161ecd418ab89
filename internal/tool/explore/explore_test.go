package explore

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(t *testing.T, source string) *Module {
	decoded := must(binary.Decode(binary.Encode(must(wat.Parse([]byte(source))))))
	return New(must(validate.Validate(t.Context(), decoded)))
}

const nested = `(module
  (import "env" "log" (func $log (param i32)))
  (func $inner (param i32 i32) (result i32) (i32.div_u (local.get 0) (local.get 1)))
  (func $middle (param i32 i32) (result i32) (call $inner (local.get 0) (local.get 1)))
  (func $empty)
  (func $outer (param i32 i32) (result i32)
    (call $empty)
    (call $log (local.get 0))
    (i32.xor (call $middle (local.get 0) (local.get 1)) (local.get 0))))`

func TestLinesLeadToTheirSource(t *testing.T) {
	m := load(t, nested)
	p := must(m.page("nested.wat", must(m.Choose("outer"))))
	source := map[uint32]string{}
	for i, position := range p.Columns[0].Positions {
		if position != nil {
			source[position[0]] = strings.TrimSpace(p.Columns[0].Lines[i])
		}
	}
	for _, c := range p.Columns[1:] {
		origins := map[string][]string{} // the lines, by what they come from
		for i, position := range c.Positions {
			var chain []string
			for _, offset := range position {
				chain = append(chain, source[offset])
				if source[offset] == "" {
					t.Errorf("%s: %q is at %d, where the page has no wasm", c.Title, c.Lines[i], offset)
				}
			}
			key := strings.Join(chain, " < ")
			origins[key] = append(origins[key], c.Lines[i])
		}
		for origin, words := range map[string][]string{
			"i32.div_u < call $inner < call $middle": {"div"},
			"i32.xor":                                {"xor", "eor"},
			"call $log":                              {"call", "blr"},
		} {
			lines := strings.Join(origins[origin], "\n")
			if !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lines, word) }) {
				t.Errorf("%s: from %s comes %q, with no %s", c.Title, origin, lines, words)
			}
		}
	}
}

func TestShowsTheCodeThatRuns(t *testing.T) {
	m := load(t, nested)
	for stage, fromEnd := range map[jit.Form]int{jit.FormIR: 2, jit.FormAsm: 1} {
		columns := must(m.page("", must(m.Choose("outer")))).Columns
		var dump strings.Builder
		if err := jit.Dump(t.Context(), &dump, m.Module, stage, jit.Options{}); err != nil {
			t.Fatal(err)
		}
		shown := strings.Join(columns[len(columns)-fromEnd].Lines, "\n")
		if !strings.HasSuffix(strings.ReplaceAll(dump.String(), "\t", "  "), "\n"+shown+"\n\n") {
			t.Errorf("the page has\n%s\nbut the compiler makes\n%s", shown, &dump)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const name = `</script><!--<img src=x onerror=alert(1)> /*script*/ (a @1) @2`
	m := load(t, fmt.Sprintf(`(module (func $%[1]q (param i32) (call $%[1]q (local.get 0)) (call 1)) (func $"\1b[2J\n\u{202e}"))`, name))
	var out strings.Builder
	if err := m.WritePage(&out, name, 0); err != nil {
		t.Fatal(err)
	}
	_, data, _ := strings.Cut(out.String(), `type="application/json">`)
	data, _, _ = strings.Cut(data, "<")
	var got page
	if err := json.Unmarshal([]byte(data), &got); err != nil || !reflect.DeepEqual(&got, must(m.page(name, 0))) || got.Bodies[0].Name != name {
		t.Fatalf("up to its first <, the data is %s (%v)", data, err)
	}
	if strings.Contains(out.String(), "<img") {
		t.Error("the name became markup")
	}
	for _, c := range got.Columns {
		if all := strings.Join(c.Lines, ""); !strings.Contains(all, name) || strings.ContainsAny(all, "\x1b\n\u202e") {
			t.Errorf("%s lacks the name, or has control characters: %q", c.Title, c.Lines)
		}
	}
}

func TestChoose(t *testing.T) {
	const library = `(import "env" "log" (func)) (func $parse_line nop nop nop) (func $print (export "show") nop) (func (export "7"))
		(func (@name "twin")) (func (@name "twin")) (func $"bell\07")`
	for _, c := range []struct{ module, choice, want string }{
		{library, "", "2"},
		{library + `(func $main) (func $__original_main)`, "", "8"},
		{`(import "env" "main" (func $main)) (export "e" (func 0)) (func) (func nop) (func)`, "", "2"},
		{library, "parse_line", "1"},
		{library, "show", "2"},
		{library + `(func $_ZN3box4openEi)`, "box::open(int)", "7"},
		{library + `(func $_ZN3box4openEi)`, "_ZN3box4openEi", "7"},
		{library, "4", "4"},
		{library, "7", "3"},
		{library, "9", "there is no function 9; the module defines 1 to 6"},
		{library, "0", "function 0 (env.log) is imported, and has no code here"},
		{library, "twin", `several functions are named "twin"; choose by index: 4 twin 5 twin`},
		{library, "Prase_line", `no function is named "Prase_line"; the nearest are: 1 parse_line 2 print`},
		{library, "bel", `no function is named "bel"; the nearest are: 6 bell\a`},
		{`(func) (func)`, "f", `no function is named "f"; the module names none, so choose an index from 0 to 1`},
		{`(memory 1)`, "", "the module defines no function"},
	} {
		index, err := load(t, c.module).Choose(c.choice)
		got := fmt.Sprint(index)
		if err != nil {
			got = strings.Join(strings.Fields(err.Error()), " ")
		}
		if !strings.HasPrefix(got+" ", c.want+" ") {
			t.Errorf("choosing %q gives %s, want %s", c.choice, got, c.want)
		}
	}
}
