package cache

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

const victimVariable = "TAMARACK_TEST_KILLED_WRITER"

// A stalledWrite gets half way, says so, and waits for the end of standard input.
type stalledWrite struct{}

func (stalledWrite) WriteTo(w io.Writer) (int64, error) {
	_, err := io.WriteString(w, "half of the n")
	fmt.Println("half way")
	_, _ = io.Copy(io.Discard, os.Stdin)
	return 0, errors.Join(err, errors.New("nobody killed this process"))
}

func killWriter(t *testing.T, c Cache) {
	victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), victimVariable+"="+c.Dir)
	_, inErr := victim.StdinPipe()
	out, outErr := victim.StdoutPipe()
	if err := errors.Join(inErr, outErr, victim.Start()); err != nil {
		t.Fatal(err)
	}
	line, err := bufio.NewReader(out).ReadString('\n')
	err = errors.Join(err, victim.Process.Kill())
	if err != nil || victim.Wait() == nil || line != "half way\n" {
		t.Fatalf("the writer said %q: %v", line, err)
	}
}

func TestKilledWriterLeavesTheOldEntryOrNone(t *testing.T) {
	if dir := os.Getenv(victimVariable); dir != "" {
		t.Fatal(Cache{Dir: dir, Limit: 100}.Put(key("entry"), stalledWrite{}, 20))
	}
	if runtime.GOARCH == "wasm" {
		t.Skip("skipped: needs processes")
	}
	c := Cache{Dir: t.TempDir(), Limit: 100}
	killWriter(t, c)
	if content, err := get(c, "entry"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %q, %v", content, err)
	}
	put(t, c, "entry", "old")
	killWriter(t, c)
	if content, err := get(c, "entry"); err != nil || string(content) != "old" {
		t.Errorf("got %q, %v", content, err)
	}

	abandoned, _ := filepath.Glob(filepath.Join(c.Dir, ".tamarack-*"))
	for _, path := range abandoned {
		age(t, path, time.Hour)
	}
	put(t, c, "entry", "new")
	if files, _ := os.ReadDir(c.Dir); len(abandoned) != 2 || len(files) != 1 {
		t.Errorf("of %q, the folder still holds %v", abandoned, files)
	}
}
