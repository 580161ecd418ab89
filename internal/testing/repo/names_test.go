package repo

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	publicPackages = []string{".", "compile", "emscripten", "ir", "profile", "wasi", "wasm"}

	qualifiedName   = regexp.MustCompile("`(?:\\*|\\[\\*)?((?:[A-Z][a-z]\\w*|compile|emscripten|ir|profile|tamarack|wasi)(?:\\.[A-Z]\\w*)+)")
	leftOfTableCell = regexp.MustCompile(`(?m)^\|[^|]*\|`)
)

// namesDeclaredBy returns what one syntax node declares, as Name or as Type.Member.
func namesDeclaredBy(node ast.Node) []string {
	var names []string
	switch node := node.(type) {
	case *ast.FuncDecl:
		if node.Recv == nil {
			return []string{node.Name.Name}
		}
		receiver := strings.TrimPrefix(types.ExprString(node.Recv.List[0].Type), "*")
		receiver, _, _ = strings.Cut(receiver, "[")
		return []string{receiver + "." + node.Name.Name}
	case *ast.ValueSpec:
		for _, name := range node.Names {
			names = append(names, name.Name)
		}
	case *ast.TypeSpec:
		names = append(names, node.Name.Name)
		if structure, ok := node.Type.(*ast.StructType); ok {
			for _, field := range structure.Fields.List {
				for _, name := range field.Names {
					names = append(names, node.Name.Name+"."+name.Name)
				}
			}
		}
	}
	return names
}

// publicNames returns the names in the public packages, with and without the package's in front.
func publicNames() map[string]bool {
	declared := map[string]bool{}
	for _, pkg := range publicPackages {
		for _, source := range must(filepath.Glob(filepath.Join(pkg, "*.go"))) {
			if isForTests(source) {
				continue
			}
			file := must(parser.ParseFile(token.NewFileSet(), source, nil, parser.SkipObjectResolution))
			for node := range ast.Preorder(file) {
				for _, name := range namesDeclaredBy(node) {
					declared[name] = true
					declared[file.Name.Name+"."+name] = true
				}
			}
		}
	}
	return declared
}

// TestUserPagesNameWhatExists checks names such as Store.Close and wasi.Config.Args.
func TestUserPagesNameWhatExists(t *testing.T) {
	declared := publicNames()
	for _, page := range pages() {
		// These name what is private, gone, or in the drop-in.
		if isUnder(page, "docs/internals") || page == "CHANGELOG.md" || page == "docs/guide/wazero.md" {
			continue
		}
		text := readText(page)
		if page == "docs/guide/porting.md" {
			text = leftOfTableCell.ReplaceAllString(text, "") // wazero's names
		}
		for _, match := range qualifiedName.FindAllStringSubmatch(text, -1) {
			if !declared[match[1]] {
				t.Errorf("%s names %s, which is not declared", page, match[1])
			}
		}
	}
}
