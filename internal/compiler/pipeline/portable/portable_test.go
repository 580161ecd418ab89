package portable

import (
	"bytes"
	"debug/elf"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/object"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/tir"
)

// The tests of the package compile run what this package makes. These look at its parts.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(source string) *ssa.Module { return must(tir.ParseModule([]byte("tir 1\n" + source))) }

const program = `
import func log(ptr)
data zeros { zeros 100 }
const data text { "abc" }
const data table { address text + 1 }
data unused { "unused" }
func dead() {
  return
}
export func main() -> i32 {
  %table = symbol_address[table]
  call[log] %table
  %zeros = symbol_address[zeros]
  call[log] %zeros
  return 0
}`

func TestLinkedModuleHoldsOnlyWhatExportsNeed(t *testing.T) {
	file := must(WasmModule(t.Context(), parse(program), WasmOptions{Ptr: ssa.I32, Verify: true}))
	m := must(binary.Decode(file))
	var names []string
	for _, name := range binary.FuncNames(m) {
		names = append(names, name)
	}
	slices.Sort(names)
	if want := []string{"_start", "log", "main", "proc_exit"}; !slices.Equal(names, want) {
		t.Errorf("the functions are %q, want %q", names, want)
	}
	// text is at 1024, and table holds 1025 without the zeros at its end.
	if len(m.Datas) != 1 || string(m.Datas[0].Bytes) != "abc\x00\x01\x04" {
		t.Errorf("the data is %+v", m.Datas)
	}
}

func TestWasmObjectKeepsEveryDefinition(t *testing.T) {
	file := must(WasmObject(t.Context(), parse(program), WasmOptions{Ptr: ssa.I64, Verify: true}))
	customs := map[string]string{}
	for _, custom := range must(binary.Decode(file)).Customs {
		customs[custom.Name] = string(custom.Bytes)
	}
	for _, name := range []string{".bss.zeros", ".rodata.text", ".data.unused", "dead", "__main_void"} {
		if !strings.Contains(customs[object.LinkingSection], name) {
			t.Errorf("the linking section lacks %s", name)
		}
	}
	if customs["reloc.CODE"] == "" || customs["reloc.DATA"] == "" {
		t.Error("relocations are missing")
	}
	if !strings.Contains(customs["target_features"], "memory64") {
		t.Errorf("the features are %q", customs["target_features"])
	}
}

func TestNativeObjectLeavesTheModuleAsItIs(t *testing.T) {
	for arch, machine := range Machines {
		m := parse(program)
		before := tir.PrintModule(m)
		encoded, _, err := NativeObject(t.Context(), m, NativeOptions{Machine: machine, Verify: true})
		file := must(elf.NewFile(bytes.NewReader(must(encoded, err))))
		for _, name := range []string{".rela.text", ".rela.eh_frame", ".bss", ".rodata", ".rela.data.rel.ro", ".data"} {
			if file.Section(name) == nil {
				t.Errorf("%s: there is no section %s", arch, name)
			}
		}
		if after := tir.PrintModule(m); after != before {
			t.Errorf("%s: the module has become\n%s", arch, after)
		}
	}
}

func TestDataLayout(t *testing.T) {
	m := parse(`data d { "a", address d + 2, zeros 5 }`)
	for ptr, size := range map[ssa.Type]uint64{ssa.I32: 4, ssa.I64: 8} {
		im := must(layOutData(m, ptr)).images[0]
		if im.size != 2*size+5 || im.omitted() != 5 {
			t.Errorf("%v: the size is %d, of which %d are left out", ptr, im.size, im.omitted())
		}
		if im.align != size || !slices.Equal(im.addresses, []address{{offset: size, addend: 2}}) {
			t.Errorf("%v: the alignment is %d, and the addresses are %v", ptr, im.align, im.addresses)
		}
	}
}

func TestShortTextCannotAskForAHugeFile(t *testing.T) {
	_, err := layOutData(parse(`data d { zeros 100000000, "a" }`), ssa.I64)
	if err == nil || !strings.Contains(err.Error(), "zeros and padding") {
		t.Errorf("got %v", err)
	}
}
