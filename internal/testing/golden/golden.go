// Package golden runs tests from files that hold an input and, below it, the
// output that is expected. The flag -update rewrites the outputs.
package golden

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the expected output in golden files")

// separator is a comment in both wasm's text format and the IR's.
const separator = ";; ---- expected ----\n"

// Run checks that transform turns the input of each file that matches pattern into
// its expected output.
func Run(t *testing.T, pattern string, transform func(t *testing.T, input string) string) {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			content, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			text := strings.ReplaceAll(string(content), "\r\n", "\n")
			input, want, _ := strings.Cut(text, separator)
			got := transform(t, input)
			switch {
			case got == want:
			case *update:
				if err := os.WriteFile(path, []byte(input+separator+got), 0o666); err != nil {
					t.Fatal(err)
				}
			default:
				t.Errorf("the output differs; if that is right, run the test with -update\n%s", firstDifference(got, want))
			}
		})
	}
}

// firstDifference shows a few lines of each text, from just before they part.
func firstDifference(got, want string) string {
	const before, after = 4, 8
	gotLines := strings.SplitAfter(got, "\n")
	wantLines := strings.SplitAfter(want, "\n")
	at := 0
	for at < min(len(gotLines), len(wantLines)) && gotLines[at] == wantLines[at] {
		at++
	}
	excerpt := func(lines []string) string {
		return strings.Join(lines[max(at-before, 0):min(at+after, len(lines))], "")
	}
	return "got:\n" + excerpt(gotLines) + "want:\n" + excerpt(wantLines)
}
