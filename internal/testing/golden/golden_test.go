package golden

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// runOn runs a transform that makes its input upper case on one file, and returns the file's content afterwards.
func runOn(t *testing.T, content string, updating bool) string {
	before := *update
	*update = updating
	defer func() { *update = before }()
	path := filepath.Join(t.TempDir(), "case.txt")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	Run(t, path, func(_ *testing.T, input string) string { return strings.ToUpper(input) })
	after, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(after)
}

func TestUpdateReplacesOnlyTheOutput(t *testing.T) {
	const want = "input\n" + separator + "INPUT\n"
	for _, content := range []string{"input\n", "input\n" + separator + "stale\n"} {
		if got := runOn(t, content, true); got != want {
			t.Errorf("%q becomes %q", content, got)
		}
	}
}

func TestWindowsLineEndingsMatch(t *testing.T) {
	content := strings.ReplaceAll("input\n"+separator+"INPUT\n", "\n", "\r\n")
	if got := runOn(t, content, false); got != content {
		t.Errorf("the file has changed to %q", got)
	}
}

func TestDifferenceIsShownWithItsContext(t *testing.T) {
	same := "far\n1\n2\n3\n4\n"
	const want = "got:\n1\n2\n3\n4\nnew\nwant:\n1\n2\n3\n4\n"
	if got := firstDifference(same+"new\n", same); got != want {
		t.Errorf("got %q", got)
	}
}
