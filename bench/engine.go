package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// An engine is a program that follows the protocol of package child. Each is an
// executable of its own, so that none pays for another's code, signal handlers
// or cgo.
type engine struct {
	name         string
	commandsOnly bool // it lacks features that the workloads use
	optional     bool // unless asked for, it is left out where it cannot be prepared
	prepare      func(ctx context.Context, name, scratch string) (command []string, err error)
	command      []string
}

func (e engine) String() string { return e.name }

// baseline is the engine to which ratios refer.
const baseline = "wasmtime"

var allEngines = []engine{
	{name: baseline, prepare: goBuilder("CGO_ENABLED=1")},
	{name: "tamarack", prepare: goBuilder("CGO_ENABLED=0")},
	{name: "tamarack-checked", prepare: prepareChecked},
	{name: "wazero", prepare: goBuilder("CGO_ENABLED=0"), commandsOnly: true},
	{name: "wazy", prepare: goBuilder("CGO_ENABLED=0"), commandsOnly: true},
	{name: "v8", prepare: prepareV8, optional: true},
}

// prepareEngines builds the named engines, or all that can run the programs.
// Kernels are many, so unless others are named they run on two engines only.
func prepareEngines(ctx context.Context, names []string, programs []program, scratch string) ([]engine, error) {
	kernels := slices.ContainsFunc(programs, func(p program) bool { return p.headline() == callTime })
	if kernels && len(names) == 0 {
		names = []string{baseline, "tamarack"}
	}
	chosen, err := choose("engine", allEngines, names)
	if err != nil {
		return nil, err
	}
	asked := len(names) > 0
	invokes := slices.ContainsFunc(programs, func(p program) bool { return p.Invoke != "" })
	var ready []engine
	for _, e := range chosen {
		if e.commandsOnly && invokes && !asked {
			continue
		}
		e.command, err = e.prepare(ctx, e.name, scratch)
		switch {
		case err == nil:
			ready = append(ready, e)
		case e.optional && !asked:
			log.Printf("leaving out %s: %v", e.name, err)
		default:
			return nil, fmt.Errorf("%s: %w", e.name, err)
		}
	}
	return ready, nil
}

func goBuilder(env string, flags ...string) func(ctx context.Context, name, scratch string) ([]string, error) {
	return func(ctx context.Context, name, scratch string) ([]string, error) {
		executable := filepath.Join(scratch, name)
		build := exec.CommandContext(ctx, "go", slices.Concat([]string{"build", "-o", executable}, flags,
			[]string{"github.com/tamarack/tamarack/bench/engines/" + name})...)
		build.Env = append(os.Environ(), env)
		build.Stderr = os.Stderr
		return []string{executable}, build.Run()
	}
}

// prepareChecked builds Tamarack's engine with checked mode on.
func prepareChecked(ctx context.Context, _, scratch string) ([]string, error) {
	return goBuilder("CGO_ENABLED=0", "-ldflags=-X=main.mode=checked")(ctx, "tamarack", filepath.Join(scratch, "checked"))
}

//go:embed engines/v8/main.mjs
var v8Script []byte

const nodeVersion = 26

// prepareV8 has node compile every function ahead of time with its optimizing
// compiler, as the other engines do.
func prepareV8(ctx context.Context, _, scratch string) ([]string, error) {
	version, err := exec.CommandContext(ctx, "node", "--version").Output()
	if err != nil {
		return nil, err
	}
	var major int
	if _, err := fmt.Sscanf(string(version), "v%d", &major); err != nil || major < nodeVersion {
		return nil, fmt.Errorf("the node on PATH is version %d, not %d or later", major, nodeVersion)
	}
	script := filepath.Join(scratch, "v8.mjs")
	command := []string{"node", "--no-warnings", "--no-liftoff", "--no-wasm-lazy-compilation", script}
	return command, os.WriteFile(script, v8Script, 0o666)
}
