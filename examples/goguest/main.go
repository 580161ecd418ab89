// Goguest builds the Go program in guest/ for WASI, and runs it with one folder
// that exists only in memory. The guest can reach no other file.
//
//	go run ./examples/goguest
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing/fstest"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasi"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	guest, err := buildGuest(ctx)
	if err != nil {
		return err
	}
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		return err
	}
	module, err := engine.Compile(ctx, guest)
	if err != nil {
		return err
	}

	files := fstest.MapFS{"larch.txt": {Data: []byte("A tamarack is a larch, and a larch is a conifer.")}}
	// Each run is a new instance of the one compiled module.
	for _, path := range []string{"/data/larch.txt", "/data/pine.txt"} {
		err := wasi.Run(ctx, module, wasi.Config{
			Args:   []string{"words", path},
			Mounts: []wasi.Mount{{Path: "/data", FS: files}},
			Stdout: os.Stdout,
			Stderr: os.Stdout,
		})
		if exit, ok := errors.AsType[*tamarack.ExitError](err); ok {
			fmt.Println("the guest exited with status", exit.Code)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// buildGuest does what a real host would leave to its build, and embed the result of:
//
//	GOOS=wasip1 GOARCH=wasm go build -o guest.wasm ./guest
func buildGuest(ctx context.Context) ([]byte, error) {
	dir, err := os.MkdirTemp("", "goguest")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	output := filepath.Join(dir, "guest.wasm")
	build := exec.CommandContext(ctx, "go", "build", "-o", output, "github.com/tamarack/tamarack/examples/goguest/guest")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}
