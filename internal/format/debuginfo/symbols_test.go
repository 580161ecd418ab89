package debuginfo_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/format/debuginfo"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// trapOf returns the trap of a module's export "run".
func trapOf(t *testing.T, backend tamarack.Backend, module []byte, args ...any) *tamarack.Trap {
	t.Helper()
	engine := must(tamarack.NewEngine(tamarack.Config{Backend: backend}))
	in := must(must(engine.Compile(t.Context(), module)).Instantiate(t.Context()))
	_, err := must(in.Func("run")).Call(t.Context(), args...)
	trap, ok := errors.AsType[*tamarack.Trap](errors.Join(err, in.Close()))
	if !ok {
		t.Fatalf("got error %v, want a trap", err)
	}
	return trap
}

func TestNamesAreDemangled(t *testing.T) {
	for name, want := range map[string]string{
		"_ZN6shapes3Box2atEi":                          "shapes::Box::at(int)",
		"_ZN4core9panicking5panic17h0123456789abcdefE": "core::panicking::panic",
		"_RNvNtCs1234_7mycrate6parser5parse":           "mycrate::parser::parse",
		"_Znot a name":                                 "_Znot a name",
		`_Z2\1b[v`:                                     `\x1b[()`,
		"_Z1f" + strings.Repeat("P", 1<<20) + "i":      "_Z1f" + strings.Repeat("P", 996),
	} {
		trap := trapOf(t, tamarack.Interpreter, fmt.Appendf(nil, `(func $"%s" (export "run") unreachable)`, name))
		if got := trap.Stack[0].Name(); got != want {
			t.Errorf("%.50s is shown as %.50q, want %.50q", name, got, want)
		}
	}
}

// withDWARF returns a module in which "run" traps on line 7 of a.c, in a function that
// was inlined on line 20. It needs no compiler.
func withDWARF() []byte {
	m := must(wat.Parse([]byte(`(func (export "run") nop unreachable)`)))
	// The function's code is at 2 to 6, and its unreachable at 4.
	const lowPC, highPC, name, address, data1, data4, str = 0x11, 0x12, 0x03, 0x01, 0x0b, 0x06, 0x08
	abbrev := []byte{
		1, 0x11, 1, lowPC, address, highPC, data1, 0x10, 0x17, 0, 0, // a unit, with its line table
		2, 0x2e, 1, lowPC, address, highPC, data1, name, str, 0, 0, // a function
		3, 0x1d, 0, lowPC, address, highPC, data1, name, str, 0x58, data1, 0x59, data1, 0, 0, // an inlined call, with file and line
		4, 0x1d, 0, lowPC, address, highPC, data4, 0, 0, // one whose end an optimizer has lost
		0,
	}
	sized := func(content string) string { return string([]byte{byte(len(content)), 0, 0, 0}) + content }
	info := sized("\x04\x00" + "\x00\x00\x00\x00" + "\x04" +
		"\x01\x02\x00\x00\x00\x04\x00\x00\x00\x00" +
		"\x02\x02\x00\x00\x00\x04outer\x00" +
		"\x03\x04\x00\x00\x00\x01_Z5innerv\x00\x01\x14" +
		"\x04\x03\x00\x00\x00\xfd\xff\xff\xff" + "\x00\x00")
	lines := sized("\x04\x00" +
		sized("\x01\x01\x01\xfb\x0e\x0d"+"\x00\x01\x01\x01\x01\x00\x00\x00\x01\x00\x00\x01"+"\x00"+"a\x1b.c\x00\x00\x00\x00"+"\x00") +
		"\x00\x05\x02\x04\x00\x00\x00" + "\x03\x06" + "\x05\x03" + "\x01" + "\x02\x02" + "\x00\x01\x01")
	m.Customs = []wasm.Custom{{Name: ".debug_abbrev", Bytes: abbrev}, {Name: ".debug_info", Bytes: []byte(info)}, {Name: ".debug_line", Bytes: []byte(lines)}}
	return binary.Encode(m)
}

func TestTraceShowsSource(t *testing.T) {
	for _, backend := range tamarack.Backends() {
		trap := trapOf(t, backend, withDWARF())
		want := fmt.Sprintf("\tat inner() (inlined) a\\x1b.c:7:3\n\tat outer (function 0, offset %#x) a\\x1b.c:20", trap.Stack[0].Offset)
		if !strings.HasSuffix(trap.Error(), want) {
			t.Errorf("%s: got\n%v\nwant\n%s", backend, trap, want)
		}
	}
}

func compileShapes(t *testing.T, flags ...string) []byte {
	out := filepath.Join(t.TempDir(), "shapes.wasm")
	for _, cmd := range []*exec.Cmd{
		exec.Command(testenv.Tool(t, "clang-19"), append(flags, "--target=wasm32", "-c", "testdata/shapes.cpp", "-o", out+".o")...),
		exec.Command(testenv.Tool(t, "wasm-ld-19"), "--no-entry", out+".o", "-o", out),
	} {
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	return must(os.ReadFile(out))
}

func TestClangsDWARF(t *testing.T) {
	source := strings.Split(string(must(os.ReadFile("testdata/shapes.cpp"))), "\n")
	expected := [][2]string{{"shapes::Box::at(int) const", "at"}, {"int shapes::twice<int>(shapes::Box const&, int)", "twice"}, {"shapes::area(shapes::Box, int)", "area"}, {"run", "run"}}
	for _, flags := range []string{"-O0 -gdwarf-4", "-O2 -gdwarf-4", "-O2 -gdwarf-5", "-O2 -gline-tables-only"} {
		module := compileShapes(t, strings.Fields(flags)...)
		for _, backend := range tamarack.Backends() {
			trap := trapOf(t, backend, module, -16, 0)
			var got []tamarack.Location
			for _, frame := range trap.Stack {
				got = append(got, frame.Source()...)
			}
			if !slices.EqualFunc(got, expected, func(l tamarack.Location, want [2]string) bool {
				named := l.Func == want[0] || strings.Contains(flags, "only") && strings.HasPrefix(l.Func, want[1])
				return named && filepath.Base(l.File) == "shapes.cpp" && l.Line > 0 && strings.HasSuffix(source[l.Line-1], "// "+want[1])
			}) {
				t.Errorf("%s, %s: got %v, want %q", flags, backend, trap, expected)
			}
		}
	}
}

func TestDamagedDWARFIsHarmless(t *testing.T) {
	damage := func(t *testing.T, intact []byte) {
		random, located := rand.New(rand.NewPCG(1, 2)), 0
		for range 2000 {
			encoded := slices.Clone(intact)
			m := must(binary.Decode(encoded))
			for range 1 + random.IntN(3) {
				if section := m.Customs[random.IntN(len(m.Customs))].Bytes; len(section) > 0 {
					section[random.IntN(len(section))] = byte(random.Int())
				}
			}
			for _, l := range debuginfo.New(m, encoded).Source(m.Funcs[0].Body.Offset + 1) {
				located++
				if strings.ContainsAny(l.Func+l.File, "\x1b\r\n") {
					t.Fatalf("%q is not safe to print", l.Func+l.File)
				}
			}
		}
		if located == 0 {
			t.Error("no damage was slight enough to leave a location")
		}
	}
	t.Run("own", func(t *testing.T) { damage(t, withDWARF()) })
	t.Run("clang", func(t *testing.T) { damage(t, compileShapes(t, "-O2", "-gdwarf-5")) })
}
