//go:build linux || darwin

package wasi_test

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"testing"

	"github.com/tamarack/tamarack/wasi"
)

func openDescriptors(t *testing.T) int {
	open, err := os.ReadDir("/dev/fd")
	must(t, err)
	return len(open)
}

func TestForgottenDescriptorsStartCollections(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(10_000))
	const systems = 5000
	config := wasi.Config{Mounts: []wasi.Mount{{Dir: t.TempDir()}}}
	before := openDescriptors(t)
	for range systems {
		_, err := wasi.New(config)
		must(t, err)
	}
	if left := openDescriptors(t) - before; left > systems/2 {
		t.Errorf("%d descriptors are open", left)
	}
}

func TestForgottenDescriptorsAreCollectedBeforeFailing(t *testing.T) {
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "file"), nil, 0o666))
	config := wasi.Config{Mounts: []wasi.Mount{{Dir: folder}}}
	s := newStreamer(t, config)
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	eventually(t, "earlier tests' descriptors are closed", func() bool { return openDescriptors(t) < 40 })
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 64, Max: limit.Max}))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)) }()
	for range 20 {
		for range 30 {
			_, err := wasi.New(config)
			must(t, err)
		}
		if fd := s.call("open"); fd < 0 {
			t.Fatalf("opening gave errno %d", -fd)
		}
	}
}

func TestForgottenWatchOfAPipeIsReleased(t *testing.T) {
	r, w, err := os.Pipe()
	must(t, err)
	forget(t, streamsModule(t), wasi.Config{Stdin: r}, new(*wasi.System), func(s streamer) {
		s.call("nonblock", stdin)
		s.call("read", stdin, 4)
	})
	must(t, r.Close())
	eventually(t, "the pipe has no reader", func() bool {
		_, err := w.WriteString("x")
		return err != nil
	})
	must(t, w.Close())
}
