//go:build linux

package main

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

// A surface is the exported API of a module: a description of each package, name, field and method.
type surface map[string]string

// loadSurface describes the public packages of wazero as the module in a folder sees them.
func loadSurface(t *testing.T, dir string, env []string) surface {
	format := "{{.ImportPath}} {{.Name}} {{.Export}}"
	listing, err := goCommand(t.Context(), dir, env, "list", "-export", "-f", format, wazeroModule+"/...")
	if err != nil {
		t.Fatal(err)
	}
	exportFiles := map[string]string{}
	for line := range strings.Lines(listing) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		path, name, file := fields[0], fields[1], fields[2]
		hasOnlyTests := file == ""
		if name != "main" && !hasOnlyTests && !strings.Contains(path, "/internal/") {
			exportFiles[path] = file
		}
	}
	open := func(path string) (io.ReadCloser, error) { return os.Open(exportFiles[path]) }
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", open)
	s := surface{}
	for path := range exportFiles {
		pkg, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		s.addPackage(pkg)
	}
	return s
}

func (s surface) addPackage(pkg *types.Package) {
	s[pkg.Path()] = "package " + pkg.Name()
	var renamings []string // an internal type goes by the name of its public alias
	for _, name := range pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		key := pkg.Path() + "." + name
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			s[key] = fmt.Sprintf("const %s = %s", describe(object.Type()), object.Val().ExactString())
		case *types.Var:
			s[key] = "var " + describe(object.Type())
		case *types.Func:
			s[key] = describe(object.Type())
		case *types.TypeName:
			s.addType(key, object)
			if isInternalType(object.Type()) {
				renamings = append(renamings, describe(object.Type()), key)
			}
		}
	}
	renamer := strings.NewReplacer(renamings...)
	for key, description := range s {
		s[key] = renamer.Replace(description)
	}
}

func isInternalType(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && strings.Contains(named.String(), "/internal/")
}

func (s surface) addType(key string, object *types.TypeName) {
	t := object.Type()
	if object.IsAlias() && !isInternalType(t) {
		s[key] = "alias of " + describe(t)
		return
	}
	s[key] = fmt.Sprintf("type %s, comparable: %t", describe(t.Underlying()), types.Comparable(t))
	// The pointer's methods include the value's, which then overwrite them.
	for _, receiver := range []types.Type{types.NewPointer(t), t} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() {
				s[key+"."+method.Obj().Name()] = fmt.Sprintf("method of %s: %s", describe(receiver), describe(method.Type()))
			}
		}
	}
}

// describe writes a type with only what matters to another package: no aliases, no
// names of parameters, and of private fields and methods only that there are some.
func describe(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name() // byte is uint8
	case *types.Pointer:
		return "*" + describe(t.Elem())
	case *types.Slice:
		return "[]" + describe(t.Elem())
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", describe(t.Key()), describe(t.Elem()))
	case *types.Signature:
		return fmt.Sprintf("func(%s) (%s), variadic: %t", describeTuple(t.Params()), describeTuple(t.Results()), t.Variadic())
	case *types.Struct:
		return "struct{" + describeMembers(slices.Collect(t.Fields())) + "}"
	case *types.Interface:
		return "interface{" + describeMembers(slices.Collect(t.Methods())) + "}"
	default:
		return t.String()
	}
}

func describeTuple(tuple *types.Tuple) string {
	var parts []string
	for variable := range tuple.Variables() {
		parts = append(parts, describe(variable.Type()))
	}
	return strings.Join(parts, "; ")
}

func describeMembers[T types.Object](members []T) string {
	var parts []string
	hasPrivate := false
	for _, member := range members {
		// The embedded type that seals a struct has an exported name, but is of no use to another module.
		if member.Exported() && !isInternalType(member.Type()) {
			parts = append(parts, member.Name()+" "+describe(member.Type()))
		} else {
			hasPrivate = true
		}
	}
	if hasPrivate {
		parts = append(parts, "private")
	}
	return strings.Join(parts, "; ")
}

// differences lists what only one surface has, and what the two describe differently.
func differences(theirs, ours surface) (found []string) {
	both := maps.Clone(theirs)
	maps.Copy(both, ours)
	for _, key := range slices.Sorted(maps.Keys(both)) {
		switch {
		case ours[key] == "":
			found = append(found, "missing: "+key)
		case theirs[key] == "":
			found = append(found, "extra: "+key)
		case theirs[key] != ours[key]:
			found = append(found, fmt.Sprintf("different: %s\n  wazero:  %s\n  drop-in: %s", key, theirs[key], ours[key]))
		}
	}
	return found
}

func TestDropInHasWazerosAPI(t *testing.T) {
	for _, system := range []string{"linux", "windows"} {
		t.Run(system, func(t *testing.T) {
			env := []string{"GOOS=" + system}
			theirs := loadSurface(t, "..", env)
			if theirs[wazeroModule+"/api.Module.Close"] == "" {
				t.Fatal("wazero's API was not read")
			}
			for _, difference := range differences(theirs, loadSurface(t, "../../wazero", env)) {
				t.Error(strings.ReplaceAll(difference, wazeroModule, "wazero"))
			}
			t.Log(len(theirs), "names compared")
		})
	}
}

func TestSurfacesDifferOnlyWhereAUserCouldTell(t *testing.T) {
	surfaceOf := func(declarations string) surface {
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, "p.go", "package p;"+declarations, 0)
		if err != nil {
			t.Fatal(err)
		}
		pkg, err := new(types.Config).Check("p", positions, []*ast.File{file}, nil)
		if err != nil {
			t.Fatal(err)
		}
		s := surface{}
		s.addPackage(pkg)
		return s
	}
	for _, c := range []struct {
		theirs, ours string
		differ       bool
	}{
		{"func F(a byte) {}", "type t = uint8; func F(b t) {}", false},
		{"type S struct{ A, b int }", "type S struct{ A, c, d int }", false},
		{"func F(...int) {}", "func F([]int) {}", true},
		{"const C = 1", "const C = 2", true},
		{"const C = 1", "const C int = 1", true},
		{"var V int", "", true},
		{"", "var V int", true},
		{"type T = int", "type T int", true},
		{"type S struct{ A, B int }", "type S struct{ B, A int }", true},
		{"type S struct{ A int }", "type S struct{ A, b int }", true},
		{"type S struct{ a int }", "type S struct{ a []int }", true},
		{"type I interface{ M() }", "type I interface{ M(); sealed() }", true},
		{"type T int; func (T) M() {}", "type T int; func (*T) M() {}", true},
	} {
		if found := differences(surfaceOf(c.theirs), surfaceOf(c.ours)); (found != nil) != c.differ {
			t.Errorf("%q against %q: got %q", c.theirs, c.ours, found)
		}
	}
}
