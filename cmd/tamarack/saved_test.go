package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	sampleWat = `;; Größe
(func (export "add") (param i32) (result i32) ;; adds one
  (i32.add (local.get 0) (i32.const 1)))
(func (export "trap")
  unreachable) ;; the end
`
	sampleWast = "(module\n" + sampleWat + `)
(assert_return (invoke "add" (i32.const 1)) (i32.const 2))
(assert_return (invoke "add" (i32.const 1)) (i32.const 3)) ;; fails
`
	sampleTir = `; Größe
tir 1
export func twice(%x: i64) -> i64 {
  %y = i64.add %x, %x ; a comment
  return %y
}
`
)

// savings are the ways in which people save a text, each under a name of another kind.
var savings = map[string]func(string) string{
	"with space.TXT":   func(s string) string { return "\ufeff" + s },
	"no-extension":     func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"-dash.WAT":        func(s string) string { return strings.TrimSuffix(s, "\n") },
	"größe 模块.v1.Wast": func(s string) string { return "\ufeff" + strings.TrimSpace(strings.ReplaceAll(s, "\n", "\r\n")) },
}

// runOn returns all that a command prints, with FILE in place of the file's name.
func runOn(t *testing.T, command, name, content string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	args := strings.Fields(command)
	i := slices.Index(args, "FILE")
	cmd := exec.Command("tamarack", slices.Replace(args, i, i+1, "--", name)...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(out), name, "FILE") + cmd.ProcessState.String()
}

func TestSavedTextReadsLikeCleanText(t *testing.T) {
	for _, c := range []struct{ command, text, want string }{
		{"run --no-cache --invoke add FILE 2", sampleWat, "3\n"},
		{"run --no-cache --invoke trap FILE", sampleWat, "FILE:5:3: trap"},
		{"validate FILE", strings.Replace(sampleWat, "i32.add", "i64.add", 1), "FILE:3:4: invalid"},
		{"validate FILE", "(func nope)\n", "FILE:1:7: unknown"},
		{"parse FILE", sampleWat, "\x00asm"},
		{"print FILE", sampleWat, "i32.add"},
		{"opt -o - FILE", sampleWat, "\x00asm"},
		{"compile --emit ir FILE", sampleWat, "i32.add"},
		{"explore -o - FILE", sampleWat, `"file":"FILE"`},
		{"wast FILE", sampleWast, "FILE:9: assert_return"},
		{"run --no-cache --invoke twice FILE 4", sampleTir, "8\n"},
		{"validate FILE", strings.Replace(sampleTir, "i64.add", "i32.add", 1), "FILE:4:"},
		{"build --target amd64 -o - FILE", sampleTir, "\x7fELF"},
		{"compile --emit ir FILE", sampleTir, "func twice"},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			clean := runOn(t, c.command, "clean.text", c.text)
			if !strings.Contains(clean, c.want) {
				t.Fatalf("got %q, want %q in it", clean, c.want)
			}
			for name, save := range savings {
				if got := runOn(t, c.command, name, save(c.text)); got != clean {
					t.Errorf("%s: got %q, want %q", name, got, clean)
				}
			}
		})
	}
}

func TestOtherFormatsAreNamedAsSuch(t *testing.T) {
	for _, content := range []string{"\xff\xfe(\x00)\x00", "\x7fELF\x02", "\x1f\x8b\x08"} {
		if got := runOn(t, "validate FILE", "m.wasm", content); !strings.HasPrefix(got, "FILE: this is neither") {
			t.Errorf("%q: got %q", content, got)
		}
	}
}
