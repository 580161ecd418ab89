//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// A workspace is one library's part of the scratch folder. It holds a copy of the sources in
// src, and for each engine a folder with a go.mod, test binaries, logs and the library's caches.
type workspace struct {
	library
	*options
	folder string
}

// eachWorkspace prepares the workspace of each library in turn, and uses it.
func eachWorkspace(ctx context.Context, o *options, chosen []library, use func(*workspace) error) error {
	for _, l := range chosen {
		w := &workspace{l, o, filepath.Join(o.scratch, l.name)}
		if err := w.enter(ctx, use); err != nil {
			return fmt.Errorf("%s: %w", l.name, err)
		}
	}
	return nil
}

// enter keeps other runs of this command out of the workspace while it is in use.
func (w *workspace) enter(ctx context.Context, use func(*workspace) error) error {
	if err := os.MkdirAll(w.folder, 0o777); err != nil {
		return err
	}
	lock, err := os.Open(w.folder)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	if err := w.copySources(ctx); err != nil {
		return err
	}
	for _, e := range engines {
		if err := w.reset(ctx, e); err != nil {
			return err
		}
	}
	return use(w)
}

// source returns the path of a file of the library.
func (w *workspace) source(name string) string { return filepath.Join(w.folder, "src", name) }

// file returns the path of something that an engine has of its own.
func (w *workspace) file(e engine, name string) string {
	return filepath.Join(w.folder, string(e), name)
}

// copySources copies and prepares the library, unless that has been done for this release of it.
func (w *workspace) copySources(ctx context.Context) error {
	stampFile := filepath.Join(w.folder, "prepared")
	stamp, _ := os.ReadFile(stampFile) // no file is no stamp
	if w.module != "" && string(stamp) == w.module && !w.fresh {
		return nil
	}
	log.Printf("%s: preparing", w.name)
	if err := os.RemoveAll(w.source(".")); err != nil {
		return err
	}
	if w.module != "" {
		release, err := download(ctx, w.folder, w.module)
		if err != nil {
			return err
		}
		if err := os.CopyFS(w.source("."), os.DirFS(release)); err != nil {
			return err
		}
	}
	if w.prepare != nil {
		if err := w.prepare(ctx, w); err != nil {
			return err
		}
	}
	return os.WriteFile(stampFile, []byte(w.module), 0o666)
}

// reset empties an engine's caches, and writes the go.mod that gives the library that engine.
func (w *workspace) reset(ctx context.Context, e engine) error {
	for _, name := range []string{"cache", "tmp"} {
		if err := os.RemoveAll(w.file(e, name)); err != nil {
			return err
		}
		if err := os.MkdirAll(w.file(e, name), 0o777); err != nil {
			return err
		}
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(w.source(name))
		if err != nil {
			return err
		}
		if err := os.WriteFile(w.file(e, name), text, 0o666); err != nil {
			return err
		}
	}
	edit := slices.Concat([]string{"mod", "edit"}, e.edits(w.checkout), []string{w.file(e, "go.mod")})
	_, err := goCommand(ctx, w.folder, nil, edit...)
	return err
}

// download returns the folder of a module in Go's module cache.
func download(ctx context.Context, dir, module string) (string, error) {
	answer, err := goCommand(ctx, dir, nil, "mod", "download", "-json", module)
	if err != nil {
		return "", fmt.Errorf("%w%s", err, answer)
	}
	var downloaded struct{ Dir string }
	err = json.Unmarshal([]byte(answer), &downloaded)
	return downloaded.Dir, err
}

var goEnvironment = []string{"CGO_ENABLED=0", "GOWORK=off", "GOTOOLCHAIN=local"}

// goCommand runs the go command in a folder, and returns its output. An error includes its messages.
func goCommand(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(cmd.Environ(), goEnvironment, env)
	var messages bytes.Buffer
	cmd.Stderr = &messages
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, messages.Bytes())
	}
	return string(output), err
}
