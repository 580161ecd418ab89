//go:build amd64 || arm64

package native_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/runtime/native/fiber"
	"github.com/tamarack/tamarack/internal/runtime/native/goabi"
	"github.com/tamarack/tamarack/internal/testing/mode"
)

// restrictions are processes that cannot or do not use signals, with what each must choose.
var restrictions = map[string]struct {
	impose func(*testing.T) error
	mode   mode.Mode
}{
	"asked for": {func(t *testing.T) error { useChecks(t); return nil }, mode.Checked},
	"short address space": {func(*testing.T) error {
		return unix.Setrlimit(unix.RLIMIT_AS, &unix.Rlimit{Cur: 4 << 30, Max: 4 << 30})
	}, mode.Checked},
	"unknown release of Go": {func(*testing.T) error {
		goabi.Proven = func() bool { return false }
		return nil
	}, mode.SelfPolling},
	"no executable memory": {func(*testing.T) error {
		return unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0)
	}, mode.Interpreter},
}

func TestRestrictedProcesses(t *testing.T) {
	if os.Getenv(restrictionVariable) != "" {
		runRestricted(t)
		return
	}
	for name := range restrictions {
		for _, settings := range []string{"GOMAXPROCS=2", "GOMAXPROCS=1 GODEBUG=asyncpreemptoff=1"} {
			t.Run(name+"/"+settings, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
				defer cancel()
				child := exec.CommandContext(ctx, os.Args[0], "-test.v", "-test.run=^TestRestrictedProcesses$")
				child.Env = append(append(os.Environ(), restrictionVariable+"="+name), strings.Fields(settings)...)
				switch output, err := child.CombinedOutput(); {
				case errors.Is(err, syscall.ENOEXEC):
					t.Skip("skipped: this emulated program cannot start itself")
				case bytes.Contains(output, []byte("--- SKIP")):
					t.Skipf("%s", output)
				case err != nil || !bytes.Contains(output, []byte("--- PASS")):
					t.Errorf("%v: %s", err, output)
				}
			})
		}
	}
}

func runRestricted(t *testing.T) {
	restriction := restrictions[os.Getenv(restrictionVariable)]
	if err := restriction.impose(t); err != nil {
		t.Skip("skipped: this kernel cannot restrict the process:", err)
	}
	m := compile(tamarack.Config{}, `(memory 1) (func (export "load") (param i32) (drop (i32.load (local.get 0))))
		(func (export "grow") (result i32) (memory.grow (i32.const 1000)))`)
	if got := mode.Of(m.Engine()); got != restriction.mode {
		t.Fatalf("the engine has chosen %s", got)
	}
	in := instantiate(t, m, nil)
	for range 50 {
		instantiate(t, m, nil)
	}
	wantTrap(t, errorOf(call(t.Context(), in, "load", int32(65533))), tamarack.TrapMemoryOutOfBounds)
	must(call(t.Context(), in, "grow"))
	must(call(t.Context(), in, "load", int32(1001<<16-4)))
	for _, guest := range endless[:4] {
		for _, way := range ways {
			if _, err := stopGuest(endlessModule(guest.body), 1, time.Millisecond, way.stop); !errors.Is(err, way.want) {
				t.Errorf("%s: got error %v, want %v", guest.name, err, way.want)
			}
		}
	}
	TestSpinningGuestsStallNothing(t)
	if fiber.HandlesSignals() || timedThreads() != 0 {
		t.Error("a signal handler or a timer has been installed")
	}
}
