package repo

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/testing/testenv"
)

// These tests keep the code that readers copy working. A Go snippet in a page is either a whole
// program or whole declarations, which need only their imports to compile.

var (
	goSnippet = regexp.MustCompile("(?ms)^```go\n(.*?)^```$")

	// walkthroughStep matches a file that the reader is told to save, or a command with its output.
	walkthroughStep = regexp.MustCompile("(?ms)`([\\w/]+\\.go)`:\n\n```go\n(.*?)^```$|^```console\n\\$ ([^\n]*)\n(.*?)^```$")

	// snippetImports lists the packages that a snippet may use without importing them.
	snippetImports = []string{
		"bytes", "context", "errors", "fmt", "io", "log", "net", "os", "strings", "time",
		module, module + "/compile", module + "/emscripten", module + "/ir", module + "/profile", module + "/wasi",
		module + "/wasm",
	}
)

// A readersModule is the folder of a module outside the repository, which requires this checkout.
type readersModule struct {
	*testing.T
	dir string
}

func newReadersModule(t *testing.T) readersModule {
	m := readersModule{t, t.TempDir()}
	goMod := strings.Replace(readText("go.mod"), module, "example.com/reader", 1)
	goMod += fmt.Sprintf("require %s v0.0.0\nreplace %[1]s => %q\n", module, must(os.Getwd()))
	m.write("go.mod", goMod)
	m.write("go.sum", readText("go.sum"))
	return m
}

func (m readersModule) write(name, text string) {
	file := filepath.Join(m.dir, name)
	check(os.MkdirAll(filepath.Dir(file), 0o777))
	check(os.WriteFile(file, []byte(text), 0o666))
}

// run runs a line such as "GOOS=wasip1 go build .", and returns its output.
func (m readersModule) run(line string) string {
	m.Helper()
	variables, arguments, _ := strings.Cut(line, "go ")
	command := exec.CommandContext(m.Context(), testenv.Tool(m.T, "go"), strings.Fields(arguments)...)
	command.Dir = m.dir
	command.Env = append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	command.Env = append(command.Env, strings.Fields(variables)...)
	output, err := command.CombinedOutput()
	if err != nil {
		m.Fatalf("%s: %v\n%s", line, err, output)
	}
	return string(output)
}

// withImports makes a source file of a snippet's declarations.
func withImports(declarations string) string {
	file := must(parser.ParseFile(token.NewFileSet(), "", "package snippet\n"+declarations, 0))
	undeclared := map[string]bool{}
	for _, name := range file.Unresolved { //nolint:staticcheck // the parser's own resolution is enough to find package names
		undeclared[name.Name] = true
	}
	header := "package snippet\n"
	for _, pkg := range snippetImports {
		if undeclared[path.Base(pkg)] {
			header += fmt.Sprintf("import %q\n", pkg)
		}
	}
	return header + declarations
}

// walkthroughs are the pages that have whole programs.
var walkthroughs = []string{"README.md", "docs/guide/tutorial.md"}

func TestEachSnippetCompilesAlone(t *testing.T) {
	reader := newReadersModule(t)
	for _, page := range pages() {
		if slices.Contains(walkthroughs, page) {
			continue
		}
		for i, match := range goSnippet.FindAllStringSubmatch(readText(page), -1) {
			if strings.HasPrefix(match[1], "package opt\n") {
				buildInOptimizer(t, match[1])
				continue
			}
			folder := fmt.Sprintf("%s-%d", strings.TrimSuffix(page, ".md"), i+1)
			reader.write(folder+"/snippet.go", withImports(match[1]))
		}
	}
	reader.run("go vet ./...")
}

// buildInOptimizer compiles the architecture page's example pass as a file of package opt.
func buildInOptimizer(t *testing.T, source string) {
	reader := newReadersModule(t)
	reader.write("pass.go", source)
	addedFile := must(filepath.Abs("internal/compiler/opt/documented.go"))
	overlay := map[string]any{"Replace": map[string]string{addedFile: "pass.go"}}
	reader.write("overlay.json", string(must(json.Marshal(overlay))))
	reader.run("go build -overlay overlay.json " + module + "/internal/compiler/opt")
}

// TestWalkthroughs saves each program and runs each command, as a reader would.
func TestWalkthroughs(t *testing.T) {
	for _, page := range walkthroughs {
		t.Run(path.Base(page), func(t *testing.T) {
			reader := newReadersModule(t)
			text := readText(page)
			saved, ran := 0, 0
			for _, step := range walkthroughStep.FindAllStringSubmatch(text, -1) {
				file, source, command, want := step[1], step[2], step[3], step[4]
				if file != "" {
					reader.write(file, source)
					saved++
					continue
				}
				if got := reader.run(command); got != want {
					t.Errorf("%s printed\n%s\nbut the page says\n%s", command, got, want)
				}
				ran++
			}
			snippets := len(goSnippet.FindAllString(text, -1))
			if saved != snippets || ran == 0 {
				t.Errorf("saved %d of %d snippets as files, and ran %d commands", saved, snippets, ran)
			}
		})
	}
}

// TestExamplesStandAlone checks that an example uses nothing that pkg.go.dev does not show with it.
func TestExamplesStandAlone(t *testing.T) {
	for _, pkg := range publicPackages {
		for _, name := range must(filepath.Glob(filepath.Join(pkg, "*_test.go"))) {
			file := must(parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments))
			examples := doc.Examples(file)
			for _, example := range examples {
				if example.Play == nil {
					t.Errorf("%s: Example%s uses a name from another file", name, example.Name)
				}
			}
			if len(examples) > 0 && countDeclarations(file) > len(examples) {
				t.Errorf("%s has examples, so it must declare nothing else", name)
			}
		}
	}
}

// countDeclarations counts a file's declarations other than imports.
func countDeclarations(file *ast.File) int {
	count := 0
	for _, declaration := range file.Decls {
		general, ok := declaration.(*ast.GenDecl)
		if !ok || general.Tok != token.IMPORT {
			count++
		}
	}
	return count
}
