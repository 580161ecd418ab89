package native_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/runtime/native/code"
	"github.com/tamarack/tamarack/internal/testing/mode"
)

func TestPerfMapNamesAnonymousCode(t *testing.T) {
	mode.Need(t, mode.Guarded)
	path := fmt.Sprintf("/tmp/perf-%d.map", os.Getpid())
	check(code.OpenPerfMap())
	if _, err := os.Stat(path); err != nil {
		t.Skip("skipped: an earlier run in this process has removed its only map")
	}
	t.Cleanup(func() { check(os.Remove(path)) })
	holdBackground(t)
	m := compile(tamarack.Config{PerfMap: true, Lazy: true}, `(import "env" "f" (func))
		(func $_Z3fooi (export "run") (call 2) (call 3)) (func $"two\nlines"`+bulky+`) (func`+bulky+`) (func $unused)`)
	must(call(t.Context(), instantiate(t, m, externs{"f": tamarack.HostProc0(func(*tamarack.Caller) error { return nil })}), "run"))
	check(m.Wait(t.Context()))

	hex := func(s string) uint64 { return must(strconv.ParseUint(s, 16, 64)) }
	anonymous := regexp.MustCompile(`(?m)^(\w+)-(\w+) r-xp \w+ 00:00 0 *$`).FindAllStringSubmatch(string(must(os.ReadFile("/proc/self/maps"))), -1)
	counts := map[string]int{}
	for line := range strings.Lines(string(must(os.ReadFile(path)))) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		for _, mapping := range anonymous {
			if start, size := hex(fields[0]), hex(fields[1]); size > 0 && hex(mapping[1]) <= start && start+size <= hex(mapping[2]) {
				counts[fields[2]]++
			}
		}
	}
	// What has run is there twice: alone, and in the whole module.
	for name, want := range map[string]int{"foo(int)": 2, `two\nlines`: 2, "function 3": 2, "unused": 1} {
		if counts[name] != want {
			t.Errorf("%s is named %d times, want %d", name, counts[name], want)
		}
	}
}
