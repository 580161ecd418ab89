package repo

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	guides          = strings.Fields("docs/guide/embedding docs/guide/emscripten docs/guide/fuel docs/guide/wasi docs/guide/wazero README")
	references      = strings.Fields("docs/reference/limits docs/guide/snapshots SECURITY") // these have no snippets
	guidedPackages  = strings.Fields(". emscripten wasi")
	goSnippet       = regexp.MustCompile("(?s)```go\n(.*?)```")
	qualifiedName   = regexp.MustCompile("`(?:\\*|\\[\\*)?((?:[A-Z]\\w*|wasi|emscripten|tamarack)(?:\\.[A-Z]\\w*)+)")
	leftOfTableCell = regexp.MustCompile(`(?m)^\|[^|]*\|`)
)

// unindented returns whole lines, each between newlines.
func unindented(code string) string {
	lines := "\n"
	for line := range strings.Lines(code) {
		lines += strings.TrimSpace(line) + "\n"
	}
	return lines
}

// eachFile parses the guided packages, tests included.
func eachFile(visit func(file *ast.File, source func(ast.Node) string)) {
	for _, pkg := range guidedPackages {
		for _, path := range must(filepath.Glob(filepath.Join(pkg, "*.go"))) {
			text, positions := must(os.ReadFile(path)), token.NewFileSet()
			visit(must(parser.ParseFile(positions, path, text, parser.ParseComments)), func(n ast.Node) string {
				return string(text[positions.Position(n.Pos()).Offset:positions.Position(n.End()).Offset])
			})
		}
	}
}

func readGuide(name string) string {
	return string(must(os.ReadFile(name + ".md")))
}

func TestEverySnippetIsPartOfAnExampleThatRuns(t *testing.T) {
	var examples []string
	eachFile(func(file *ast.File, source func(ast.Node) string) {
		for _, example := range doc.Examples(file) {
			if example.Output != "" {
				examples = append(examples, unindented(source(example.Code)))
			}
		}
	})
	for _, guide := range guides {
		snippets := goSnippet.FindAllStringSubmatch(unindented(readGuide(guide)), -1)
		if len(snippets) == 0 {
			t.Errorf("%s.md has no snippet", guide)
		}
		for _, snippet := range snippets {
			if !slices.ContainsFunc(examples, func(example string) bool { return strings.Contains(example, "\n"+snippet[1]) }) {
				t.Errorf("no example has these lines of %s.md:\n%s", guide, snippet[1])
			}
		}
	}
}

// TestGuidesNameWhatExists checks names such as Store.Close and wasi.Config.Args.
func TestGuidesNameWhatExists(t *testing.T) {
	declared := map[string]bool{}
	eachFile(func(file *ast.File, source func(ast.Node) string) {
		if strings.HasSuffix(file.Name.Name, "_test") {
			return
		}
		declare := func(name string) { declared[name], declared[file.Name.Name+"."+name] = true, true }
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				if n.Recv == nil {
					declare(n.Name.Name)
				} else {
					receiver, _, _ := strings.Cut(strings.TrimPrefix(source(n.Recv.List[0].Type), "*"), "[")
					declare(receiver + "." + n.Name.Name)
				}
			case *ast.ValueSpec:
				for _, name := range n.Names {
					declare(name.Name)
				}
			case *ast.TypeSpec:
				declare(n.Name.Name)
				if s, ok := n.Type.(*ast.StructType); ok {
					for _, field := range s.Fields.List {
						for _, name := range field.Names {
							declare(n.Name.Name + "." + name.Name)
						}
					}
				}
			}
			return true
		})
	})
	for _, guide := range slices.Concat(guides, references) {
		text := readGuide(guide)
		if guide == "docs/guide/wazero" {
			text = leftOfTableCell.ReplaceAllString(text, "")
		}
		for _, name := range qualifiedName.FindAllStringSubmatch(text, -1) {
			if !declared[name[1]] {
				t.Errorf("%s.md names %s, which is not declared", guide, name[1])
			}
		}
	}
}
