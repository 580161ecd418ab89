//go:build linux

package main

import (
	"bytes"
	"context"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Wazero's own tests are turned into a module that requires wazero, as a library does. That
// module keeps the examples, the tests, and the helpers: the internal packages that are no part
// of the engine, such as the assertions. Only the import paths of the helpers change.

const (
	testsModule = "wazerotests"

	// engineMark is imported, at some remove, by all of wazero that implements its API.
	engineMark = "internal/internalapi"
)

// A sourceFile is a Go file of wazero's.
type sourceFile struct {
	name, pkg string
	imports   []string // the folders of those within wazero
}

func (f sourceFile) isTest() bool { return strings.HasSuffix(f.name, "_test.go") }

func isInternal(name string) bool { return strings.HasPrefix(name, "internal/") }

func keepPublicTests(ctx context.Context, w *workspace) error {
	files, err := readSourceFiles(os.DirFS(w.source(".")))
	if err != nil {
		return err
	}
	inEngine := enginePackages(files)
	for _, f := range files {
		if f.isKept(inEngine) {
			err = redirectHelpers(w.source(f.name))
		} else {
			err = os.Remove(w.source(f.name))
		}
		if err != nil {
			return err
		}
	}
	edit := slices.Concat([]string{"mod", "edit", "-module=" + testsModule}, wazero.edits(w.checkout))
	if _, err := goCommand(ctx, w.source("."), nil, edit...); err != nil {
		return err
	}
	return dropBrokenTests(ctx, w.source("."))
}

func readSourceFiles(tree fs.FS) (files []sourceFile, err error) {
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case path.Ext(name) != ".go":
			return nil
		}
		text, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		if err != nil {
			return err
		}
		f := sourceFile{name: name, pkg: parsed.Name.Name}
		for _, spec := range parsed.Imports {
			if inside, ok := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), wazeroModule); ok {
				f.imports = append(f.imports, path.Clean("."+inside))
			}
		}
		files = append(files, f)
		return nil
	})
	return files, err
}

// enginePackages returns the internal packages that reach engineMark through internal packages.
func enginePackages(files []sourceFile) map[string]bool {
	inEngine := map[string]bool{engineMark: true}
	for known := 0; known != len(inEngine); {
		known = len(inEngine)
		for _, f := range files {
			if isInternal(f.name) && !f.isTest() && f.importsAny(inEngine) {
				inEngine[path.Dir(f.name)] = true
			}
		}
	}
	return inEngine
}

func (f sourceFile) importsAny(packages map[string]bool) bool {
	return slices.ContainsFunc(f.imports, func(pkg string) bool { return packages[pkg] })
}

func (f sourceFile) isKept(inEngine map[string]bool) bool {
	switch {
	case inEngine[path.Dir(f.name)] || f.importsAny(inEngine):
		return false
	case f.isTest():
		// The other tests under internal are those of the helpers themselves.
		return !isInternal(f.name) || strings.HasPrefix(f.name, "internal/integration_test/")
	default:
		return isInternal(f.name) || f.pkg == "main"
	}
}

func redirectHelpers(file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	text = bytes.ReplaceAll(text, []byte(`"`+wazeroModule+"/internal/"), []byte(`"`+testsModule+"/internal/"))
	return os.WriteFile(file, text, 0o666)
}

var brokenTest = regexp.MustCompile(`(?m)^(\S+_test\.go):\d+:`)

// dropBrokenTests removes the test files that do not compile with wazero itself, since
// they use a private name, or something from a file that is gone.
func dropBrokenTests(ctx context.Context, dir string) error {
	for {
		_, failure := goCommand(ctx, dir, nil, "list", "-mod=mod", "-test", "-export", "-gcflags=-e", "./...")
		if failure == nil {
			return nil
		}
		broken := brokenTest.FindAllStringSubmatch(failure.Error(), -1)
		if len(broken) == 0 {
			return failure
		}
		for _, match := range broken {
			if err := os.RemoveAll(path.Join(dir, match[1])); err != nil {
				return err
			}
		}
	}
}
