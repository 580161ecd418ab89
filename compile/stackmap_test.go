package compile_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/compile"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

const annotated = `tir 1
	import func collect()
	func plain() {
		call[collect]
		return
	}
	export func fixed(%kept: ref, %used: ref, %dead: ref, %n: i32, %v: v128) -> ref {
		%slot = stack.slot[size=8]
		stack_map[0xffffffffffffffff] -1, %kept, i64 0x100000000, %slot, %n, ref null, %v, f64 1, i64 0x100000000
		call[collect]
		call[collect]
		return %used
	}
	export func dynamic(%r: ref, %size: ptr) {
		%p = stack.alloc %size
		stack_map[0] %p
		call[collect]
		keep_alive %r
		return
	}`

func TestStackMaps(t *testing.T) {
	var got strings.Builder
	for _, f := range build(t, parse(t, annotated), compile.Options{Target: compile.AMD64}).StackMaps {
		for _, call := range f.Calls {
			fmt.Fprintf(&got, "%s %t %#x %v %v\n", f.Func, f.Dynamic, call.ID, call.Extra, call.Refs)
		}
	}
	const want = `fixed false 0xffffffffffffffff [-1 4294967296 rsp [rsp]:4 [rsp]:16 4607182418800017408 4294967296] [[rsp]:8 [rsp]:8]
fixed false 0xabcdef0f [] [[rsp]:8]
dynamic true 0x0 [[rbp]:8] [[rbp]:8]
`
	if got := regexp.MustCompile(`p[+-]\d+`).ReplaceAllString(got.String(), "p"); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

// LLVM reads from the section what the API says.
func TestSectionWithLLVM(t *testing.T) {
	out := build(t, parse(t, annotated), compile.Options{Target: compile.AMD64})
	listing := string(must(exec.Command(testenv.Tool(t, "llvm-readobj-19"), "--stackmap", tempFile(t, "maps.o", out.Bytes)).Output()))
	listing = regexp.MustCompile(`ConstantIndex #\d+ \((\d+)\)`).ReplaceAllString(listing, "Constant $1")

	want := []string{"LLVM StackMap Version: 3", "Num Functions: 2"}
	for _, f := range out.StackMaps {
		size := uint64(f.FrameSize)
		if f.Dynamic {
			size = 1<<64 - 1
		}
		want = append(want, fmt.Sprintf("stack size: %d, callsite record count: %d", size, len(f.Calls)))
	}
	want = append(want, "Num Constants: 2", "Num Records: 3")
	for _, f := range out.StackMaps {
		for _, call := range f.Calls {
			none := compile.Location{Kind: compile.Constant, Size: 8}
			locations := append([]compile.Location{none, none, {Kind: compile.Constant, Size: 8, Value: int64(len(call.Extra))}}, call.Extra...)
			for _, ref := range call.Refs {
				locations = append(locations, ref, ref)
			}
			want = append(want, fmt.Sprintf("Record ID: %d, instruction offset: %d", call.ID, call.Offset), fmt.Sprint(len(locations), " locations"))
			for i, l := range locations {
				if l.Value == -1 {
					l.Value = 1<<32 - 1 // as llvm-readobj prints a small constant
				}
				format := map[compile.LocationKind]string{compile.Direct: "Direct R#%d + %d", compile.Indirect: "Indirect [R#%d + %d]", compile.Constant: "Constant %[2]d"}
				want = append(want, fmt.Sprintf("#%d: %s, size: %d\n", i+1, fmt.Sprintf(format[l.Kind], l.Register, l.Value), l.Size))
			}
		}
	}
	rest := listing
	for _, line := range want {
		var found bool
		_, rest, found = strings.Cut(rest, line)
		if !found {
			t.Fatalf("%q is not at its place in\n%s", line, listing)
		}
	}
}

// A program finds the maps of each of its objects, even if the linker drops what
// nothing names.
func TestMapsOfSeveralObjects(t *testing.T) {
	other := strings.NewReplacer("fixed", "fixed2", "dynamic", "dynamic2").Replace(annotated)
	main := tempFile(t, "main.c", []byte(`
		#include <stdio.h>
		extern const struct { char version[4]; unsigned functions, constants, records; void *first; }
			*__start_tamarack_stackmaps[], *__stop_tamarack_stackmaps[];
		void fixed(void), fixed2(void);
		void collect(void) {}
		int main(void) {
			printf("%d %d %d", (int)(__stop_tamarack_stackmaps - __start_tamarack_stackmaps),
				__start_tamarack_stackmaps[0]->first == fixed, __start_tamarack_stackmaps[1]->first == fixed2);
		}`))
	program := linkNative(t, "-Wl,--gc-sections", main, object(t, parse(t, annotated), compile.AMD64), object(t, parse(t, other), compile.AMD64))
	if got := runNative(t, program); got != "2 1 1" {
		t.Errorf("got %q", got)
	}
}
