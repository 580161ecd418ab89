//go:build linux

package main

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// These tests see the last commit as a user would, through a clone that stands in for the public repository.

const dropInPath = tamarackModule + "/wazero"

// A folder is where a test runs commands.
type folder struct {
	*testing.T
	dir string
}

func (f folder) try(command ...string) (string, error) {
	cmd := exec.CommandContext(f.Context(), command[0], command[1:]...)
	cmd.Dir = f.dir
	output, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (f folder) run(command ...string) string {
	f.Helper()
	output, err := f.try(command...)
	if err != nil {
		f.Fatalf("%s: %v\n%s", strings.Join(command, " "), err, output)
	}
	return output
}

func (f folder) write(name string, content []byte) {
	f.Helper()
	if err := os.WriteFile(filepath.Join(f.dir, name), content, 0o666); err != nil {
		f.Fatal(err)
	}
}

// publish returns a clone, and makes the go command fetch Tamarack from there, into a module cache of its own.
func publish(t *testing.T) folder {
	checkout := folder{t, "../.."}
	if shallow, _ := checkout.try("git", "rev-parse", "--is-shallow-repository"); shallow != "false" {
		t.Skip("skipped: this needs git, and a checkout with its history")
	}
	clone := folder{t, t.TempDir()}
	checkout.run("git", "clone", "--quiet", "--single-branch", ".", clone.dir)
	clone.run("git", "checkout", "--quiet", "-B", "main")
	clone.run("git", "config", "user.name", "test")
	clone.run("git", "config", "user.email", "test@example.com")

	downloaded := "file://" + checkout.run("go", "env", "GOMODCACHE") + "/cache/download"
	for name, value := range map[string]string{
		"GIT_CONFIG_COUNT":   "1",
		"GIT_CONFIG_KEY_0":   "url.file://" + clone.dir + ".insteadOf",
		"GIT_CONFIG_VALUE_0": "https://" + tamarackModule,
		"GIT_ALLOW_PROTOCOL": "file",
		"GOPROXY":            downloaded + "," + checkout.run("go", "env", "GOPROXY"),
		"GONOPROXY":          tamarackModule,
		"GOSUMDB":            "off",
		"GOMODCACHE":         t.TempDir(),
		"GOFLAGS":            "-modcacherw -trimpath", // with -trimpath, the build cache serves the next run too
		"GOWORK":             "off",
		"CGO_ENABLED":        "0",
	} {
		t.Setenv(name, value)
	}
	return clone
}

// migrate returns a tidy module that uses wazero, and has been given the one line.
func migrate(t *testing.T, version string) folder {
	user := folder{t, t.TempDir()}
	program, err := os.ReadFile("testdata/user.go")
	if err != nil {
		t.Fatal(err)
	}
	user.write("main.go", program)
	goMod := fmt.Appendf(nil, "module example.com/user\ngo 1.25.0\nrequire %s %s\n", wazeroModule, wazeroVersion)
	user.write("go.mod", fmt.Appendf(goMod, "replace %s => %s %s\n", wazeroModule, dropInPath, version))
	user.run("go", "mod", "tidy")
	return user
}

const greeter = `(module
	(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
	(memory (export "memory") 1)
	(data (i32.const 0) "\10\00\00\00\05\00\00\00")
	(data (i32.const 16) "hello")
	(func (export "_start") (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))))`

func TestOneLineMovesAProgram(t *testing.T) {
	publish(t)
	t.Log("if the drop-in needs a later Tamarack than wazero/go.mod requires, run `.ci/release pin` and commit")
	user := migrate(t, "main")
	guest, err := assemble(greeter)
	if err != nil {
		t.Fatal(err)
	}
	user.write("greeter.wasm", guest)
	user.run("go", "mod", "vendor")
	for _, source := range []string{"-mod=readonly", "-mod=vendor"} {
		user.run("go", "build", source, "-o", "user")
		if output := user.run("./user", "greeter.wasm"); output != "hello" {
			t.Errorf("%s: the program prints %q", source, output)
		}
		info, err := buildinfo.ReadFile(filepath.Join(user.dir, "user"))
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range []string{"=>\t" + dropInPath + "\t", "dep\t" + tamarackModule + "\t"} {
			if !strings.Contains(info.String(), line) {
				t.Errorf("%s: %q is not in\n%s", source, line, info)
			}
		}
	}
}

func TestReleaseTagsBothModules(t *testing.T) {
	clone := publish(t)
	const version = "v1.999.0"
	clone.run(".ci/release", "tag", version)
	user := migrate(t, version)
	want := fmt.Sprintf("%s %s\n%s %s => %s %s", tamarackModule, version, wazeroModule, wazeroVersion, dropInPath, version)
	if got := user.run("go", "list", "-m", tamarackModule, wazeroModule); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}

	// A later commit must rank above the release, or a user who also requires that would be held back.
	clone.run("git", "commit", "--quiet", "--allow-empty", "--message", "Later")
	if got := clone.run(".ci/release", "pin"); !strings.Contains(got, " v1.999.1-0.") {
		t.Errorf("pinning a later commit says %q", got)
	}
	clone.run("git", "commit", "--quiet", "--all", "--message", "Pin")
	stray := clone.run("git", "commit-tree", "-m", "Stray", "HEAD^{tree}")
	for command, refusal := range map[string]string{
		"tag " + version: "tagged already",
		"tag v2.0.0":     "not of the form",
		"pin v1.998.0":   "no commit or version",
		"pin " + stray:   "not on main",
	} {
		output, err := clone.try(strings.Fields(".ci/release " + command)...)
		if err == nil || !strings.Contains(output, refusal) {
			t.Errorf("%s: %v: %s", command, err, output)
		}
	}
}
