package repo

import (
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	module       = "github.com/tamarack/tamarack"
	dropInModule = "github.com/tetratelabs/wazero" // the module in the folder wazero
)

// layers lists the areas of the tree from the bottom up. An area is a folder with all below it.
// It imports only from itself and from lower layers.
var layers = [][]string{
	{"internal/base", "wasm"},
	{"internal/format"},
	{"internal/ssa", "internal/contract"}, // these two may import each other
	{"internal/compiler", "internal/runtime", "internal/system", "ir"},
	{"internal/engine"},
	{"."},
	{"compile", "wasi", "emscripten", "profile", "internal/tool"},
	{"cmd", "examples", "internal/testing", "wazero"},
}

const mutualLayer = 2

var mayUseUnsafe = []string{"internal/runtime/raw", "internal/runtime/vmem", "internal/runtime/native", "internal/runtime/interp/atomics", "wazero/internal/regcall"}

func isUnder(pkg, folder string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") }

// areaOf returns the area of a package and its layer, which is -1 if it has none.
func areaOf(pkg string) (area string, layer int) {
	for layer, areas := range layers {
		for _, area := range areas {
			if isUnder(pkg, area) {
				return area, layer
			}
		}
	}
	return "", -1
}

// objection says what is wrong with an import by the package in a folder.
func objection(pkg, imported string) string {
	from, fromLayer := areaOf(pkg)
	inside, ours := strings.CutPrefix(imported, module)
	to, toLayer := areaOf(path.Clean("." + inside))
	allowsUnsafe := func(folder string) bool { return isUnder(pkg, folder) }
	switch {
	case fromLayer < 0:
		return "the package is in no area"
	case imported == "C":
		return "there is to be no cgo"
	case imported == "unsafe" && !slices.ContainsFunc(mayUseUnsafe, allowsUnsafe):
		return "the package may not use it"
	case isUnder(imported, dropInModule) && from != "wazero":
		return "Tamarack does not depend on its drop-in, or on wazero"
	case !ours || from == to:
		return ""
	case from == "examples" && strings.HasPrefix(to, "internal/"):
		return "an example has only the public API"
	case from == "wazero" && strings.HasPrefix(to, "internal/"):
		return "the drop-in has only the public API"
	case toLayer < fromLayer, toLayer == mutualLayer && fromLayer == mutualLayer:
		return ""
	}
	return "it is not in a lower layer"
}

// isForTests reports whether a file is a test, or is in a package that only tests import.
func isForTests(file string) bool {
	return strings.HasSuffix(file, "_test.go") || strings.HasSuffix(path.Dir(file), "test")
}

func TestLayers(t *testing.T) {
	for _, file := range goFiles() {
		if isForTests(file) || isUnder(file, "bench") {
			continue
		}
		parsed := must(parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly))
		for _, spec := range parsed.Imports {
			imported := must(strconv.Unquote(spec.Path.Value))
			if why := objection(path.Dir(file), imported); why != "" {
				t.Errorf("%s imports %s: %s", file, imported, why)
			}
		}
	}
}

func TestLayersObject(t *testing.T) {
	for pkg, imported := range map[string]string{
		"internal/new":             "fmt",
		"internal/runtime/vmem":    "C",
		"internal/ssa":             "unsafe",
		"internal/format/wasm/wat": module,
		"internal/format/wasm":     module + "/internal/ssa",
		"internal/compiler/opt":    module + "/internal/runtime/store",
		"examples/hostfuncs":       module + "/internal/ssa",
		"wazero/api":               module + "/internal/base/budget",
		"wasi":                     dropInModule + "/api",
	} {
		if objection(pkg, imported) == "" {
			t.Errorf("%s may import %s", pkg, imported)
		}
	}
}
