package difftest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/testing/wasmgen"
)

var (
	modules   = flag.Uint64("modules", 300, "how many random modules to run")
	first     = flag.Uint64("first", 0, "the seed of the first module")
	onFailure = flag.String("onfailure", "shrink", "at a module that fails: shrink, stop or continue")
	lastFile  = flag.String("last", "", "write each module to this file before it runs, in case the process dies")
)

// A Subject runs a binary module, and says how that differs from the oracle's record.
type Subject func(module []byte, want Record) error

// On returns the subject that is an engine with the given settings, and gives the instance further imports.
func On(config tamarack.Config, more ...*tamarack.Imports) Subject {
	return func(module []byte, want Record) error {
		got, err := Execute(config, module, more...)
		if err == nil {
			err = got.Differs(want)
		}
		if err != nil {
			return fmt.Errorf("with checked %t, lazy %t and stress %t: %w", config.Checked, config.Lazy, config.GCStress, err)
		}
		return nil
	}
}

// A Campaign compares subjects with an oracle on many modules.
type Campaign struct {
	Oracle    tamarack.Config
	Generator wasmgen.Config
	// Subjects returns those to compare on the module of a seed.
	Subjects func(seed uint64) []Subject
}

// Seeds returns the range that the command line asks for, or one part in share of it.
func Seeds(share uint64) (from, to uint64) { return *first, *first + *modules/share }

// Run tries the modules of Seeds(share). It shrinks the first that fails, and saves it in
// the folder testdata.
func (c Campaign) Run(t *testing.T, share uint64) {
	from, to := Seeds(share)
	for seed := from; seed < to; seed++ {
		m := wasmgen.Generate(seed, c.Generator)
		subjects := c.Subjects(seed)
		difference, err := c.Compare(m.String(), subjects)
		if err != nil {
			t.Fatalf("seed %d: the oracle fails: %v", seed, err)
		}
		if difference == nil {
			continue
		}
		t.Errorf("seed %d: %v", seed, difference)
		switch *onFailure {
		case "continue":
			continue
		case "stop":
			return
		}
		m.Shrink(func(source string) bool {
			smaller, _ := c.Compare(source, subjects)
			if smaller != nil {
				difference = smaller
			}
			return smaller != nil
		})
		path := save(t, seed, m, difference)
		t.Fatalf("shrunk to %s:\n%s%v", path, m, difference)
	}
	t.Logf("ran the %d modules from seed %d on", to-from, from)
}

// Compare returns the first difference between the oracle and a subject on a module in
// the text format. The error says that the oracle rejects it.
func (c Campaign) Compare(source string, subjects []Subject) (difference, err error) {
	if *lastFile != "" {
		if err := os.WriteFile(*lastFile, []byte(source), 0o666); err != nil {
			return nil, err
		}
	}
	parsed, err := wat.Parse([]byte(source))
	if err != nil {
		return nil, err
	}
	module := binary.Encode(parsed)
	want, err := Execute(c.Oracle, module)
	if err != nil {
		return nil, err
	}
	for _, subject := range subjects {
		if difference := subject(module, want); difference != nil {
			return difference, nil
		}
	}
	return nil, nil
}

func save(t *testing.T, seed uint64, m *wasmgen.Module, difference error) (path string) {
	path = filepath.Join("testdata", fmt.Sprintf("seed-%d.wast", seed))
	summary, _, _ := strings.Cut(difference.Error(), "\n")
	if err := os.MkdirAll("testdata", 0o777); err != nil {
		t.Error(err)
	} else if err := os.WriteFile(path, fmt.Appendf(nil, ";; %s\n%s", summary, m), 0o666); err != nil {
		t.Error(err)
	}
	return path
}
