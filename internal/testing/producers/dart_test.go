package producers

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

// dartRelease is the one whose numbering of imports dartImports follows.
const dartRelease = "3.12.1"

func dart(level string, size int32) builder {
	return func(t *testing.T) string {
		tool, module := testenv.Tool(t, "dart"), newModulePath(t)
		if !bytes.Contains(execute(t, tool, "--version"), []byte(" "+dartRelease+" ")) {
			testenv.Missing(t, testenv.Dart, "dart is not release "+dartRelease)
		}
		execute(t, tool, "--suppress-analytics", "compile", "wasm", level, fmt.Sprint("-Dsize=", size), "library.dart", "-o", module)
		return module
	}
}

// dartImports stand in for the JavaScript that the program reaches. Its strings
// are Go strings, all in ASCII.
func dartImports(out *bytes.Buffer) map[string]func(args []any) any {
	decimal := func(args []any) any { return fmt.Sprint(args[0]) }
	truth := map[bool]int{true: 1}
	return map[string]func([]any) any{
		"_30":    func(args []any) any { return must(fmt.Fprintln(out, args[0])) },
		"_156":   func([]any) any { return 0.5 }, // Math.random, for hash codes
		"_159":   func([]any) any { return "Math" },
		"_178":   func([]any) any { return "a stack trace" },
		"_185":   func([]any) any { return 0 }, // it is not undefined
		"_192":   func(args []any) any { return args[0] },
		"_193":   func([]any) any { return 1 }, // it is a number
		"_315":   decimal,
		"_316":   decimal,
		"concat": func(args []any) any { return args[0].(string) + args[1].(string) },
		"equals": func(args []any) any { return truth[args[0] == args[1]] },
		"length": func(args []any) any { return len(args[0].(string)) },
	}
}

func runDart(t *testing.T, source []byte, config tamarack.Config, _ int32, out *bytes.Buffer) error {
	ctx, engine := deadline(t), must(tamarack.NewEngine(config))
	module, err := engine.Compile(ctx, source)
	if err != nil {
		return err
	}
	var imports tamarack.Imports
	store, functions := engine.NewStore(), dartImports(out)
	for _, im := range module.Imports() {
		switch im.Type.Kind {
		case wasm.ExternGlobal: // a string constant
			imports.Define(im.Module, im.Name, must(store.NewGlobal(ctx, im.Type.Value, false, im.Name)))
		case wasm.ExternTag:
			imports.Define(im.Module, im.Name, must(store.NewTag(ctx, im.Type.Func.Params()...)))
		default:
			imports.Define(im.Module, im.Name, tamarack.NewHostFunc(im.Type.Func, func(_ *tamarack.Caller, args []any) ([]any, error) {
				if functions[im.Name] == nil {
					return nil, fmt.Errorf("the test lacks the import %s", im.Name)
				}
				return []any{functions[im.Name](args)}[:len(im.Type.Func.Results())], nil
			}))
		}
	}
	instance, err := store.Instantiate(ctx, module, &imports)
	if err == nil {
		_, err = must(instance.Func("$invokeMain")).Call(ctx, "no arguments")
	}
	return err
}
