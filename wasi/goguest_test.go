package wasi_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/testing/testenv"
	"github.com/tamarack/tamarack/wasi"
)

func buildGo(t *testing.T, folder string) string {
	out := filepath.Join(t.TempDir(), "guest.wasm")
	build := exec.Command(testenv.Tool(t, "go"), "build", "-o", out, folder)
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if log, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	return out
}

// exchange sends a message to a server while it reads the answer.
func exchange(address string, message []byte) ([]byte, error) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return nil, err
	}
	var sender errgroup.Group
	sender.Go(func() error {
		_, err := conn.Write(message)
		return errors.Join(err, conn.(*net.TCPConn).CloseWrite())
	})
	answer, err := io.ReadAll(conn)
	return answer, errors.Join(err, sender.Wait(), conn.Close())
}

func TestGoGuestServesOnAListener(t *testing.T) {
	path := buildGo(t, "./testdata/server")
	eachBackend(t, func(t *testing.T, engine *tamarack.Engine) {
		module := compileFile(t, engine, path)
		serve := func(ctx context.Context) (address string, guest *errgroup.Group) {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			must(t, err)
			guest = new(errgroup.Group)
			guest.Go(func() error {
				return wasi.Run(ctx, module, wasi.Config{Listeners: []net.Listener{listener}, Stderr: t.Output()})
			})
			return listener.Addr().String(), guest
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		address, guest := serve(ctx)

		// This client never reads, so the guest's writes to it soon find no room.
		stuck, err := net.Dial("tcp", address)
		must(t, err)
		must(t, stuck.SetWriteDeadline(time.Now().Add(200*time.Millisecond)))
		for err == nil {
			_, err = stuck.Write(make([]byte, 1<<20))
		}
		var clients errgroup.Group
		for i := range 16 {
			clients.Go(func() error {
				message := bytes.Repeat(fmt.Appendf(nil, "client %d ", i), 1<<i)
				answer, err := exchange(address, message)
				if err == nil && !bytes.Equal(answer, message) {
					err = fmt.Errorf("client %d got %d bytes back, which are not its %d", i, len(answer), len(message))
				}
				return err
			})
		}
		must(t, clients.Wait())
		_, _ = exchange(address, []byte("quit"))
		must(t, errors.Join(guest.Wait(), stuck.Close()))

		address, guest = serve(ctx)
		_, err = exchange(address, []byte("still here"))
		must(t, err)
		cancel()
		if !errors.Is(guest.Wait(), context.Canceled) {
			t.Errorf("a cancelled server ends with %v", guest.Wait())
		}
	})
}

func TestDeterministicRunsRepeat(t *testing.T) {
	path := buildGo(t, "./testdata/whims")
	const input = "a long first line\nshort\nend"
	var first string
	for _, backend := range tamarack.Backends() {
		engine, err := tamarack.NewEngine(tamarack.Config{Backend: backend, Fuel: tamarack.MaxFuel, Deterministic: true})
		must(t, err)
		module := compileFile(t, engine, path)
		run := func(seed uint64, stdin io.Reader) string {
			var stdout strings.Builder
			_, instance := instantiate(t, module, wasi.Config{Deterministic: true, Seed: seed, Stdin: stdin, Stdout: &stdout})
			_, err := export(t, instance, "_start").Call(t.Context())
			exitCode(t, err)
			fuel, err := instance.Store().Fuel(t.Context())
			must(t, err)
			return fmt.Sprintf("%s\nfuel %d", stdout.String(), tamarack.MaxFuel-fuel)
		}
		if first == "" {
			first = run(1, strings.NewReader(input))
		}
		if again := run(1, iotest.OneByteReader(strings.NewReader(input))); again != first {
			t.Errorf("on %s, the run\n%s\nbecomes\n%s", backend, first, again)
		}
		if lines := strings.Split(run(2, nil), "\n"); lines[0] != "slept 1h0m0s" || strings.Contains(first, lines[1][:19]) || strings.Contains(first, lines[1][len(lines[1])-20:]) {
			t.Errorf("seed 1 gives\n%s\nand seed 2 %q", first, lines)
		}
	}
	if want := `"a long f" "irst lin" "e\n" "short\n" "end"`; !strings.Contains(first, want) {
		t.Errorf("got %s, want the reads %s", first, want)
	}
}
