//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// goWith runs a go command that builds, in the library's sources and with an engine.
func (w *workspace) goWith(ctx context.Context, e engine, command string, args ...string) (string, error) {
	flags := []string{command, "-mod=mod", "-modfile=" + w.file(e, "go.mod"), "-tags=" + w.tags}
	return goCommand(ctx, w.source("."), nil, append(flags, args...)...)
}

// listPackages returns the folders, within the library, of the packages whose tests link wazero.
func (w *workspace) listPackages(ctx context.Context, e engine, patterns []string) (packages []string, err error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	args := append([]string{"-test", "-f", "{{.ImportPath}}\t{{.Dir}}\t{{.Deps}}"}, patterns...)
	listing, err := w.goWith(ctx, e, "list", args...)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(listing) {
		fields := strings.Split(line, "\t")
		importPath, dir, dependencies := fields[0], fields[1], fields[2]
		if !strings.HasSuffix(importPath, ".test") || !strings.Contains(dependencies, wazeroModule) {
			continue
		}
		pkg, err := filepath.Rel(w.source("."), dir)
		if err != nil {
			return nil, err
		}
		packages = append(packages, pkg)
	}
	return packages, nil
}

// A testBinary is the tests of one package, built with one engine.
type testBinary struct {
	*workspace
	engine engine
	pkg    string
}

// path returns the name of the binary (".test") or of another file that belongs to it.
func (b testBinary) path(extension string) string {
	name := strings.ReplaceAll(filepath.Join(b.name, b.pkg), "/", "_")
	return b.file(b.engine, name+extension)
}

// build builds the binary, empties its log, and checks that it has the engine that it claims.
func (b testBinary) build(ctx context.Context) error {
	if err := os.WriteFile(b.path(".log"), nil, 0o666); err != nil {
		return err
	}
	if _, err := b.goWith(ctx, b.engine, "test", "-c", "-vet=off", "-trimpath=false", "-o", b.path(".test"), "./"+b.pkg); err != nil {
		return err
	}
	sources, err := sourcesOf(b.path(".test"))
	if err != nil {
		return err
	}
	return b.engine.check(sources, b.checkout)
}

// A process is a finished run of a test binary.
type process struct {
	output  []byte
	failed  bool
	elapsed time.Duration
	peak    int64 // resident bytes
}

func (b testBinary) environment() []string {
	return slices.Concat(goEnvironment, []string{
		"XDG_CACHE_HOME=" + b.file(b.engine, "cache"),
		"TMPDIR=" + b.file(b.engine, "tmp"),
		// Some tests do other things when this is set, which would spoil wazero's recorded results.
		"CI=",
		// A test that runs the go command must get the same engine from it.
		"GOFLAGS=-mod=mod -buildvcs=false -modfile=" + b.file(b.engine, "go.mod"),
		"GOCACHE=" + b.buildCache,
		"GOPROXY=off",
	})
}

// run runs the binary with no network but loopback, and adds its output to its log.
func (b testBinary) run(ctx context.Context, timeout time.Duration, args ...string) (process, error) {
	// The binary's own limit comes first, since it prints the stacks.
	limited, cancel := context.WithTimeout(ctx, timeout+10*time.Second)
	defer cancel()
	command := slices.Concat([]string{b.path(".test"), "-test.timeout=" + timeout.String()}, args)
	cmd := exec.CommandContext(limited, filepath.Join(b.checkout, ".ci", "offline"), command...)
	cmd.Dir = b.source(b.pkg)
	cmd.WaitDelay = time.Second
	cmd.Env = slices.Concat(cmd.Environ(), b.environment(), b.env)

	start := time.Now()
	output, err := cmd.CombinedOutput()
	if ctx.Err() != nil {
		return process{}, ctx.Err()
	}
	if cmd.ProcessState == nil {
		return process{}, err
	}
	finished := process{
		output:  output,
		failed:  err != nil,
		elapsed: time.Since(start),
		peak:    cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10,
	}
	return finished, b.log(args, output, cmd.ProcessState)
}

func (b testBinary) log(args []string, output []byte, state *os.ProcessState) error {
	file, err := os.OpenFile(b.path(".log"), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	readable := strings.ReplaceAll(string(output), framingMark, "")
	_, err = fmt.Fprintf(file, "$ %s\n%s%v\n\n", strings.Join(args, " "), readable, state)
	return err
}
