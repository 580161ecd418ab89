package service

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"time"
)

// Main is the main function of a server, given how its engine prepares a module. It
// prints the server's URL once that is ready.
func Main(prepare func(ctx context.Context, wasm []byte) (Plugin, error)) {
	port := flag.Uint("port", 8080, "the port on 127.0.0.1, or 0 for any")
	path := flag.String("plugin", "", "the module's `file` (default: build the one in guest/)")
	lifetime := flag.Duration("for", time.Hour, "stop after this long")
	flag.Parse()
	log.SetFlags(0)
	if err := serve(prepare, *port, *path, *lifetime); err != nil {
		log.Fatal(err)
	}
}

func serve(prepare func(context.Context, []byte) (Plugin, error), port uint, path string, lifetime time.Duration) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	wasm, err := ReadGuest(ctx, path)
	if err != nil {
		return err
	}
	plugin, err := prepare(ctx, wasm)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())

	ctx, cancel := context.WithTimeout(ctx, lifetime)
	defer cancel()
	server := &http.Server{Handler: plugin, ReadTimeout: MaxTime}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // Serve reports it
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// ReadGuest returns the module in a file or, if path is empty, builds the one in guest/.
func ReadGuest(ctx context.Context, path string) ([]byte, error) {
	if path != "" {
		return os.ReadFile(path)
	}
	dir, err := os.MkdirTemp("", "pluginserver")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path = filepath.Join(dir, "plugin.wasm")
	const guest = "github.com/tamarack/tamarack/examples/pluginserver/guest"
	build := exec.CommandContext(ctx, "go", "build", "-buildmode=c-shared", "-o", path, guest)
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("building the guest: %w", err)
	}
	return os.ReadFile(path)
}
