package compile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/compile"
)

// crowded needs every register across its call, and has an exit in the middle.
func crowded(allocation, call string) string {
	var loads, stores strings.Builder
	for i := range 30 {
		fmt.Fprintf(&loads, "%%x%d = i32.load[offset=%d] %%p\n", i, 4*i)
		fmt.Fprintf(&stores, "i32.store[offset=%d] %%p, %%x%d\n", 4*(29-i), i)
	}
	return `tir 1
		import func visit(ptr, i32, i32)
		export func shape(%n: i32) -> i32 {
			%size = ptr.extend_i32_u %n
			%more = ptr.add %size, 120
			%p = ` + allocation + `
			branch %n, early, late
		early:
			return 0
		late:
			` + loads.String() + call + "\n" + stores.String() + `
			return %x0
		}`
}

func TestUnwinding(t *testing.T) {
	const call = "call[visit] %p, 0, 0"
	test := func(t *testing.T, src string) {
		check := func(t *testing.T, output string, least int) {
			var walks, arrivals int
			must(fmt.Sscan(output, &walks, &arrivals))
			if walks < least || arrivals != walks {
				t.Errorf("%d of %d walks found the caller's registers", arrivals, walks)
			}
		}
		t.Run("amd64", func(t *testing.T) {
			check(t, runNative(t, linkNative(t, "-O1", "testdata/frames/unwind.c", object(t, parse(t, src), compile.AMD64))), 3)
		})
		if strings.Contains(src, "call[visit]") {
			t.Run("arm64", func(t *testing.T) {
				check(t, runARM64(t, linkARM64(t, "-O1", "testdata/frames/unwind.c", objectARM64(t, src))), 1)
			})
		}
	}
	eachFrame(t, test)
	for name, src := range map[string]string{
		"crowded":         crowded("stack.slot[size=120, align=4]", call),
		"crowded dynamic": crowded("stack.alloc %more", call),
		"crowded leaf":    crowded("stack.alloc %more", ""),
	} {
		t.Run(name, func(t *testing.T) { test(t, src) })
	}
}
