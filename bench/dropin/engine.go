//go:build linux

package main

import (
	"debug/elf"
	"debug/gosym"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

const (
	tamarackModule = "github.com/tamarack/tamarack"
	wazeroModule   = "github.com/tetratelabs/wazero"
	wazeroVersion  = "v1.12.0"
)

// An engine is what stands behind wazero's import path.
type engine string

const (
	wazero   engine = "wazero"
	tamarack engine = "tamarack"
)

var engines = []engine{wazero, tamarack}

// edits returns the flags of go mod edit that give a module this engine.
func (e engine) edits(checkout string) []string {
	edits := []string{"-require=" + wazeroModule + "@" + wazeroVersion}
	if e == wazero {
		return edits
	}
	// A user needs only the first. The second tests the checkout, not the version that the drop-in requires.
	return append(edits,
		"-replace="+wazeroModule+"="+filepath.Join(checkout, "wazero"),
		"-replace="+tamarackModule+"="+checkout)
}

var errNoEngine = errors.New("no code of the engine's")

// check returns an error unless a binary that was built from the given source files has this
// engine, and no other. The build information of a test binary names no dependencies.
func (e engine) check(sources []string, checkout string) error {
	wanted := wazeroModule + "@" + wazeroVersion + "/"
	forbidden := []string{checkout + "/", tamarackModule + "@"}
	if e == tamarack {
		wanted = checkout + "/wazero/"
		forbidden = []string{wazeroModule + "@", tamarackModule + "@"}
	}
	find := func(folder string) int {
		return slices.IndexFunc(sources, func(file string) bool { return strings.Contains(file, folder) })
	}
	for _, folder := range forbidden {
		if i := find(folder); i >= 0 {
			return fmt.Errorf("the binary for %s has code from %s", e, sources[i])
		}
	}
	if find(wanted) < 0 {
		return fmt.Errorf("the binary for %s has %w: none is from %s", e, errNoEngine, wanted)
	}
	return nil
}

// sourcesOf returns the files in the line table of a Go binary.
func sourcesOf(binary string) ([]string, error) {
	file, err := elf.Open(binary)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	section := file.Section(".gopclntab")
	if section == nil {
		return nil, fmt.Errorf("%s has no line table", binary)
	}
	lines, err := section.Data()
	if err != nil {
		return nil, err
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(lines, 0))
	if err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(table.Files)), nil
}
