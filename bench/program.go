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
// output, or a function to invoke, as in child.Job, with its result, or a
// command that times a kernel, with its checksum.
type program struct {
	Name string `json:"name"`
	Wasm string `json:"wasm"` // in the binary or, if it ends in .wat, the text format
	// Group names the programs with which it is averaged and can be chosen.
	Group string `json:"group"`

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

	// Checksum, unless it is empty, says that the command times a kernel itself,
	// and prints its name, the nanoseconds that a call takes, and this.
	Checksum string `json:"checksum"`
}

func (p program) String() string { return p.Name }

// headline returns the metric that the program is there to measure.
func (p program) headline() metric {
	switch {
	case p.Pause:
		return longestPause
	case p.Checksum != "":
		return callTime
	default:
		return runTime
	}
}

// loadPrograms reads the named programs or groups from a folder's manifest. Those
// in the text format are assembled into scratch.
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
	programs, err = choose("program", programs, expandGroups(programs, names))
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
			return nil, fmt.Errorf("%w; the build.sh of corpus, heldout or loops builds its programs", err)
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

// expandGroups replaces the name of each group with the names of its programs.
func expandGroups(programs []program, names []string) []string {
	members := map[string][]string{}
	for _, p := range programs {
		if p.Group != "" {
			members[p.Group] = append(members[p.Group], p.Name)
		}
	}
	var expanded []string
	for _, name := range names {
		if group, ok := members[name]; ok {
			expanded = append(expanded, group...)
		} else {
			expanded = append(expanded, name)
		}
	}
	return expanded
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
	case p.Checksum != "":
		_, checksum, err := parseKernel(stdout)
		if err != nil {
			return err
		}
		if checksum != p.Checksum {
			return fmt.Errorf("the checksum is %s, not %s", checksum, p.Checksum)
		}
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

// parseKernel reads the line that a command prints about the kernel it has timed.
func parseKernel(stdout []byte) (nanoseconds float64, checksum string, err error) {
	var name string
	if _, err := fmt.Sscan(string(stdout), &name, &nanoseconds, &checksum); err != nil {
		return 0, "", fmt.Errorf("output %.200q is not a name, a time and a checksum: %w", stdout, err)
	}
	return nanoseconds, checksum, nil
}
