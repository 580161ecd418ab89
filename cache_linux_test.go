package tamarack_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/testenv/mode"
)

func TestLargeCachedCodeRunsFromItsFile(t *testing.T) {
	dir := t.TempDir()
	engine := mode.Guarded.Engine(t, tamarack.Config{CacheDir: dir})
	source := []byte(strings.Repeat(`(func (result i64) (i64.const 0x123456789))`, 70_000) +
		`(func (export "last") (result i32) (i32.const 7))`)
	must(engine.Compile(t.Context(), source))
	instance := must(must(engine.Compile(t.Context(), source)).Instantiate(t.Context()))
	defer instance.Close()

	if !regexp.MustCompile(`r-xs .*` + regexp.QuoteMeta(dir)).Match(must(os.ReadFile("/proc/self/maps"))) {
		t.Error("no file of the cache is mapped as code")
	}
	check(os.RemoveAll(dir))
	if got := must(must(tamarack.Func0[int32](instance, "last"))(t.Context())); got != 7 {
		t.Errorf("after the cache is deleted, the function gives %d", got)
	}
}
