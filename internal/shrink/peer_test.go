package shrink_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tamarack/tamarack/internal/shrink"
	"github.com/tamarack/tamarack/internal/testenv"
	"github.com/tamarack/tamarack/internal/wasm/binary"
	"github.com/tamarack/tamarack/internal/wasm/script"
)

// A pair is a module before and after.
type pair struct {
	name          string
	before, after []byte
}

// validateOnV8 has V8 check each result whose input it accepts.
func validateOnV8(t *testing.T, pairs []pair) {
	const program = `
		const module = new WebAssembly.Module(require("fs").readFileSync(process.argv[1]))
		const sections = name => WebAssembly.Module.customSections(module, name)
		const [names, before, after] = ["name ", "before", "after"].map(sections)
		let checked = 0
		names.forEach((name, i) => {
			if (!WebAssembly.validate(before[i])) return
			checked++
			if (WebAssembly.validate(after[i])) return
			console.log(Buffer.from(name).toString(), "is not valid")
			process.exitCode = 1
		})
		console.log("V8 has checked", checked, "of", names.length)
		if (checked <= names.length / 2) process.exitCode = 1`
	node, archive := testenv.Tool(t, "node", "Node.js 26"), parse(t, "(module)")
	for _, p := range pairs {
		archive = withCustom(withCustom(withCustom(archive, "name ", []byte(p.name)), "before", p.before), "after", p.after)
	}
	path := filepath.Join(t.TempDir(), "pairs.wasm")
	if err := os.WriteFile(path, archive, 0o666); err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), node, "-e", program, path).CombinedOutput()
	if t.Logf("%s", output); err != nil {
		t.Error(err)
	}
}

func withCustom(module []byte, name string, content []byte) []byte {
	head := append(binary.AppendU32(nil, uint32(len(name))), name...)
	return append(append(binary.AppendU32(append(module, 0), uint32(len(head)+len(content))), head...), content...)
}

func TestPeerAcceptsOfficialSuite(t *testing.T) {
	folder := os.DirFS(testenv.Spec(t))
	testenv.Tool(t, "node", "Node.js 26")
	var pairs []pair
	err := fs.WalkDir(folder, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".wast" {
			return err
		}
		source, err := fs.ReadFile(folder, name)
		if err != nil {
			return err
		}
		commands, err := script.Parse(source)
		for _, c := range commands {
			if c.Kind != script.Define && c.Kind != script.Instantiate {
				continue
			}
			before, err := c.Module.Binary()
			if err != nil {
				return err
			}
			for _, always := range []bool{false, true} {
				pairs = append(pairs, pair{fmt.Sprint(name, ":", c.Line), before, run(t, before, shrink.Options{Always: always}).Binary})
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	validateOnV8(t, pairs)
}

// A module of the first version of WebAssembly stays one.
func TestNoNewFeatures(t *testing.T) {
	tool := testenv.Tool(t, "wasm-validate", "wabt")
	source, err := os.ReadFile("testdata/features.wat")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "first.wasm")
	if err := os.WriteFile(path, run(t, parse(t, inputOf(string(source))), shrink.Options{Always: true}).Binary, 0o666); err != nil {
		t.Fatal(err)
	}
	args := []string{path}
	for _, feature := range []string{"sign-extension", "multi-value", "bulk-memory", "reference-types", "simd", "saturating-float-to-int"} {
		args = append(args, "--disable-"+feature)
	}
	if output, err := exec.CommandContext(t.Context(), tool, args...).CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}
