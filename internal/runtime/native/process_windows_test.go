package native_test

import (
	"io"
	"runtime/pprof"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/tamarack/tamarack"
)

func TestTheHostsProfilerMayStopAGuestAnywhere(t *testing.T) {
	identity := tamarack.HostFunc1(func(_ *tamarack.Caller, x int32) (int32, error) { return x, nil })
	half := tamarack.HostFunc1(func(_ *tamarack.Caller, x float64) (float64, error) { return x / 2, nil })
	in := start(t, `(import "env" "identity" (func $identity (param i32) (result i32))) (import "env" "half" (func $half (param f64) (result f64)))
		(func (export "run") (param i32) (result f64)
			(loop (br_if 0 (local.tee 0 (call $identity (i32.sub (local.get 0) (i32.const 1))))))
			(call $half (f64.const 3)))`, externs{"identity": identity, "half": half})
	run := must(tamarack.Func1[int32, float64](in, "run"))
	check(pprof.StartCPUProfile(io.Discard))
	defer pprof.StopCPUProfile()
	for end := time.Now().Add(2 * time.Second); time.Now().Before(end); {
		for range 1000 {
			if got := must(run(t.Context(), 2)); got != 1.5 {
				t.Fatalf("got %v", got)
			}
		}
	}
}

func committedBytes() (total uintptr) {
	var info windows.MemoryBasicInformation
	for at := uintptr(0x10000); windows.VirtualQuery(at, &info, unsafe.Sizeof(info)) == nil; at = info.BaseAddress + info.RegionSize {
		if info.State == windows.MEM_COMMIT {
			total += info.RegionSize
		}
	}
	return total
}

func TestAStoreCommitsOnlyItsStack(t *testing.T) {
	const stores, stack, slack = 200, 64 << 10, 128 << 10
	m := compile(tamarack.Config{Limits: tamarack.Limits{Stack: stack}}, `(func (export "f"))`)
	before := committedBytes()
	for range stores {
		must(call(t.Context(), instantiate(t, m, nil), "f"))
	}
	if after := committedBytes(); after > before+stores*(stack+slack) {
		t.Errorf("each store commits %d KiB", (after-before)/stores>>10)
	}
}
