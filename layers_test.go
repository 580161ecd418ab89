package tamarack_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers lists the packages from the bottom up. A package imports only from
// lower layers and from its own entry, which covers the folders below it that
// have no entry of their own.
var layers = [][]string{
	{"internal/pressure", "internal/goabi"},
	{"wasm", "internal/budget", "internal/container", "internal/parallel", "internal/cstruct", "internal/sys", "internal/trap", "internal/atomicfile", "internal/mapfile", "internal/testenv", "internal/golden"},
	{"internal/layout", "internal/cache", "internal/wasi"},
	{"internal/wasm", "internal/heap"},
	{"internal/ir", "internal/precompiled", "internal/symbols"},
	{"internal/cfg", "internal/numeric", "internal/object", "internal/stackmap", "internal/store"},
	{"internal/ir/verify"},
	{"internal/translate", "internal/opt", "internal/lower", "internal/target", "internal/mach", "internal/arities", "internal/wasmgen"},
	{"internal/regalloc", "internal/asm", "internal/interp"},
	{"internal/backend"},
	{"internal/compile", "internal/shrink", "internal/native", "internal/build", "ir"},
	{"."},
	{"compile", "wasi", "emscripten", "profile", "internal/wast", "internal/difftest", "internal/scale", "internal/producers", "internal/explore", "internal/testenv/mode"},
	{"cmd", "examples"},
}

var (
	// The compiler and the runtime meet only at the packages below both, and
	// where native reads the calling convention.
	compilerSide = []string{
		"internal/translate", "internal/opt", "internal/lower", "internal/mach",
		"internal/regalloc", "internal/asm", "internal/backend", "internal/compile",
		"internal/target", "internal/build", "ir",
	}
	runtimeSide = []string{"internal/sys", "internal/heap", "internal/store", "internal/native"}
	convention  = []string{"internal/mach", "internal/backend"}

	mayUseUnsafe = []string{"internal/goabi", "internal/sys", "internal/native", "internal/interp/atomics"}
)

// entryOf returns the entry of layers that covers a package, and its layer.
func entryOf(pkg string) (entry string, layer int) {
	for entry = pkg; entry != "." || pkg == "."; entry = path.Dir(entry) {
		if layer = slices.IndexFunc(layers, func(l []string) bool { return slices.Contains(l, entry) }); layer >= 0 {
			return entry, layer
		}
	}
	return "", -1
}

// objection says what is wrong with an import by the package in a folder.
func objection(pkg, imported string) string {
	from, fromLayer := entryOf(pkg)
	inside, ours := strings.CutPrefix(imported, "github.com/tamarack/tamarack")
	to, toLayer := entryOf(path.Clean("." + inside))
	spans := func(a, b []string) bool { return slices.Contains(a, from) && slices.Contains(b, to) }
	switch {
	case fromLayer < 0:
		return "the package has no layer"
	case imported == "C":
		return "there is to be no cgo"
	case imported == "unsafe" && !slices.Contains(mayUseUnsafe, pkg):
		return "the package may not use it"
	case !ours || from == to:
		return ""
	case toLayer >= fromLayer:
		return "it is not in a lower layer"
	case spans([]string{"internal/native"}, convention):
		return ""
	case spans(compilerSide, runtimeSide) || spans(runtimeSide, compilerSide):
		return "it joins the compiler and the runtime"
	case from == "examples" && strings.HasPrefix(to, "internal/"):
		return "an example has only the public API"
	}
	return ""
}

func isOutsideModule(folder string) bool {
	return folder[0] == '.' || folder[0] == '_' || slices.Contains([]string{"bench", "testdata", "vendor"}, folder)
}

// TestLayers reads every file but the tests, whatever its build tags.
func TestLayers(t *testing.T) {
	check(fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && isOutsideModule(entry.Name()):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		for _, spec := range must(parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)).Imports {
			if why := objection(path.Dir(name), must(strconv.Unquote(spec.Path.Value))); why != "" {
				t.Errorf("%s imports %s: %s", name, spec.Path.Value, why)
			}
		}
		return nil
	}))
}

func TestLayersObject(t *testing.T) {
	const module = "github.com/tamarack/tamarack"
	for pkg, imported := range map[string]string{
		"internal/new":       "fmt",
		"internal/sys":       "C",
		"internal/ir":        "unsafe",
		"internal/wasm/text": module,
		"internal/opt":       module + "/internal/lower",
		"internal/compile":   module + "/internal/store",
		"examples/hostfuncs": module + "/internal/ir",
	} {
		if objection(pkg, imported) == "" {
			t.Errorf("%s may import %s", pkg, imported)
		}
	}
}
