package optpeers

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/bytecodealliance/wasmtime-go/v48"

	"github.com/tamarack/tamarack/bench/engines/wasmtime/settings"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/shrink"
	"github.com/tamarack/tamarack/internal/format/wasm/script"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

// A pair is a module before and after.
type pair struct {
	name          string
	before, after []byte
}

func shrunk(t *testing.T, name string, before []byte, options shrink.Options) pair {
	result, err := shrink.Module(t.Context(), before, options)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return pair{name, before, result.Binary}
}

// A validator says why it refuses each of some modules; "" if it does not.
type validator func(t *testing.T, modules [][]byte) []string

func onWasmtime(_ *testing.T, modules [][]byte) []string {
	engine, faults := wasmtime.NewEngineWithConfig(settings.AllFeatures()), make([]string, len(modules))
	defer engine.Close()
	for i, module := range modules {
		if err := wasmtime.ModuleValidate(engine, module); err != nil {
			faults[i] = err.Error()
		}
	}
	return faults
}

func onV8(t *testing.T, modules [][]byte) (faults []string) {
	const program = `
		const fault = module => {
			try { new WebAssembly.Module(Buffer.from(module, "base64")) } catch (e) { return e.message }
			return ""
		}
		console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0)).map(fault)))`
	input, err := json.Marshal(modules)
	if err != nil {
		t.Fatal(err)
	}
	node := exec.CommandContext(t.Context(), testenv.Tool(t, "node"), "-e", program)
	node.Stdin, node.Stderr = bytes.NewReader(input), os.Stderr
	output, err := node.Output()
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(output, &faults); err != nil {
		t.Fatal(err)
	}
	return faults
}

// validateOnPeers has each peer check each result whose input it accepts. Every
// result must be checked by one.
func validateOnPeers(t *testing.T, pairs []pair) {
	if len(pairs) == 0 {
		t.Fatal("there are no modules")
	}
	var modules [][]byte
	for _, p := range pairs {
		modules = append(modules, p.before, p.after)
	}
	accepted, refusals := make([]bool, len(pairs)), make([]string, len(pairs))
	for _, peer := range []struct {
		name     string
		validate validator
	}{{"V8", onV8}, {"Wasmtime", onWasmtime}} {
		faults, count := peer.validate(t, modules), 0
		for i, p := range pairs {
			if before, after := faults[2*i], faults[2*i+1]; before != "" {
				refusals[i] += fmt.Sprintf("\n%s: %s", peer.name, before)
			} else if after != "" {
				t.Errorf("%s: %s refuses the result: %s", p.name, peer.name, after)
			} else {
				accepted[i], count = true, count+1
			}
		}
		t.Logf("%s accepts %d of %d results", peer.name, count, len(pairs))
	}
	for i, p := range pairs {
		if !accepted[i] {
			t.Errorf("%s: no peer has accepted the result%s", p.name, refusals[i])
		}
	}
}

// holdsValidModule also goes for a module that is to fail as it is linked or started.
func holdsValidModule(c *script.Command) bool {
	switch c.Kind {
	case script.Define, script.Instantiate, script.AssertTrap, script.AssertUnlinkable:
		return c.Module != nil
	}
	return false
}

// Each module also goes with every function from the back end, even where that is longer.
func TestOfficialSuite(t *testing.T) {
	folder := os.DirFS(testenv.Spec(t))
	var pairs []pair
	err := fs.WalkDir(folder, ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(file) != ".wast" {
			return err
		}
		source, err := fs.ReadFile(folder, file)
		if err != nil {
			return err
		}
		commands, err := script.Parse(source)
		for _, c := range commands {
			if !holdsValidModule(&c) {
				continue
			}
			module, err := c.Module.Binary()
			if err != nil {
				return err
			}
			name := fmt.Sprint(file, ":", c.Line)
			pairs = append(pairs, shrunk(t, name, module, shrink.Options{}), shrunk(t, name+", always", module, shrink.Options{Always: true}))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	validateOnPeers(t, pairs)
}

func TestCorpus(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testenv.Corpus(t), "*.wasm"))
	if err != nil {
		t.Fatal(err)
	}
	var pairs []pair
	for _, path := range paths {
		module, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pairs = append(pairs, shrunk(t, filepath.Base(path), module, shrink.Options{}))
	}
	validateOnPeers(t, pairs)
}
