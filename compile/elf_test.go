package compile_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/compile"
)

// This needs no linker, so it runs on any host.
func TestELFSymbols(t *testing.T) {
	out := build(t, parse(t, `tir 1
		import func unused()
		import func used(ref)
		export data zeros align=64 { zeros 1000000 }
		const data text { "abc" }
		export const data table { address text + 1 }
		global count: i32 = 1
		export func f(%r: ref) -> ref {
			call[used] null
			return %r
		}`), compile.Options{Target: compile.AMD64})
	file := must(elf.NewFile(bytes.NewReader(out.Bytes)))
	var got strings.Builder
	for _, s := range must(file.Symbols()) {
		section := file.Sections[s.Section]
		if elf.ST_TYPE(s.Info) == elf.STT_OBJECT {
			fmt.Fprintln(&got, s.Name, elf.ST_BIND(s.Info), section.Name, s.Size, section.Addralign)
		} else if s.Name != "" {
			fmt.Fprintf(&got, "%s %v %q\n", s.Name, elf.ST_BIND(s.Info), section.Name)
		}
	}
	const want = `text STB_LOCAL .rodata 3 1
count STB_LOCAL .data 4 4
f STB_GLOBAL ".text"
zeros STB_GLOBAL .bss 1000000 64
table STB_GLOBAL .data.rel.ro 8 8
__LLVM_StackMaps STB_WEAK .llvm_stackmaps 128 8
used STB_GLOBAL ""
`
	if got.String() != want || len(out.Bytes) > 4096 {
		t.Errorf("a file of %d bytes has\n%s", len(out.Bytes), &got)
	}
}
