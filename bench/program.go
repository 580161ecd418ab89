package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
)

// A program is one entry of a manifest: a WASI command with the hash of its
// output, or a function to invoke, as in child.Job, with its result.
type program struct {
	Name string `json:"name"`
	Wasm string `json:"wasm"` // in the binary or, if it ends in .wat, the text format

	Args         []string `json:"args"`
	Stdin        string   `json:"stdin"`
	Folder       bool     `json:"folder"` // whether it is granted an empty one
	StdoutSHA256 string   `json:"stdout_sha256"`

	Invoke  string `json:"invoke"`
	Size    int32  `json:"size"`
	Threads int    `json:"threads"`
	Result  string `json:"result"`
	// Pause says that the result is a time in nanoseconds, and that the function
	// checks its own work.
	Pause bool `json:"pause"`
}

func (p program) String() string { return p.Name }

// loadPrograms reads the named programs from a folder's manifest. Those in the
// text format are assembled into scratch.
func loadPrograms(folder string, names []string, scratch string) ([]program, error) {
	path := filepath.Join(folder, "manifest.json")
	manifest, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var programs []program
	if err := json.Unmarshal(manifest, &programs); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	programs, err = choose("program", programs, names)
	if err != nil {
		return nil, err
	}
	for i := range programs {
		p := &programs[i]
		p.Wasm = filepath.Join(folder, p.Wasm)
		if p.Stdin != "" {
			p.Stdin = filepath.Join(folder, p.Stdin)
		}
		if _, err := os.Stat(p.Wasm); err != nil {
			return nil, fmt.Errorf("%w; corpus/build.sh builds the corpus", err)
		}
		if filepath.Ext(p.Wasm) == ".wat" {
			assembled := filepath.Join(scratch, p.Name+".wasm")
			if err := assemble(p.Wasm, assembled); err != nil {
				return nil, err
			}
			p.Wasm = assembled
		}
	}
	return programs, nil
}

func assemble(from, to string) error {
	source, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	module, err := wat.Parse(source)
	if err != nil {
		return fmt.Errorf("%s:%w", from, err)
	}
	return os.WriteFile(to, binary.Encode(module), 0o666)
}

// check compares what the program printed with what the manifest expects.
func (p program) check(stdout []byte) error {
	switch {
	case p.Pause:
	case p.Invoke != "":
		if result := strings.TrimSpace(string(stdout)); result != p.Result {
			return fmt.Errorf("the result is %s, not %s", result, p.Result)
		}
	default:
		if sum := fmt.Sprintf("%x", sha256.Sum256(stdout)); sum != p.StdoutSHA256 {
			return fmt.Errorf("wrong output, with SHA-256 %s, that begins %.200q", sum, stdout)
		}
	}
	return nil
}
