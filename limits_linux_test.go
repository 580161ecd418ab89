package tamarack_test

import (
	"bytes"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

const resourceVariable = "TAMARACK_TEST_RESOURCE"

func TestGoKeepsRoomUnderResourceLimits(t *testing.T) {
	switch resource := os.Getenv(resourceVariable); resource {
	case "":
	case "limited":
		exhaust(t)
		return
	default:
		restartWithLimit(t, must(strconv.Atoi(resource)))
	}
	for name, resource := range map[string]int{"address space": syscall.RLIMIT_AS, "data": syscall.RLIMIT_DATA} {
		t.Run(name, func(t *testing.T) {
			child := testenv.Self(t.Context(), t, "-test.v", "-test.run=^TestGoKeepsRoomUnderResourceLimits$")
			child.Env = append(os.Environ(), resourceVariable+"="+strconv.Itoa(resource))
			output, err := child.CombinedOutput()
			if bytes.Contains(output, []byte("--- SKIP")) {
				t.Skipf("%s", output)
			}
			if err != nil || !bytes.Contains(output, []byte("--- PASS")) {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
}

// restartWithLimit allows the process a gigabyte more than it has.
func restartWithLimit(t *testing.T, resource int) {
	field := map[int]int{syscall.RLIMIT_AS: 0, syscall.RLIMIT_DATA: 5}[resource]
	pages := must(strconv.ParseUint(strings.Fields(string(must(os.ReadFile("/proc/self/statm"))))[field], 10, 64))
	limit := pages*uint64(os.Getpagesize()) + 1<<30
	var imposed syscall.Rlimit
	check(syscall.Setrlimit(resource, &syscall.Rlimit{Cur: limit, Max: limit}))
	check(syscall.Getrlimit(resource, &imposed))
	if imposed.Cur != limit || limit > 8<<30 || !vmem.Vast {
		t.Skip("skipped: this process is too small or too large for the limit, or an emulator ignores that")
	}
	t.Setenv(resourceVariable, "limited")
	t.Fatal(syscall.Exec(os.Args[0], os.Args, os.Environ()))
}

// exhaust makes instances until they are refused.
func exhaust(t *testing.T) {
	r := rig{t, must(tamarack.NewEngine(tamarack.Config{}))}
	m := r.compile(`(memory 100 2000) (func (export "f"))`)
	var all []*tamarack.Instance
	for {
		in, err := m.Instantiate(r.Context())
		if err == nil {
			err = r.fail(in, "f")
		}
		if err != nil {
			r.is(err, tamarack.ErrOutOfMemory)
			break
		}
		all = append(all, in)
	}
	r.equal(len(all) > 0, true)
	runtime.KeepAlive(make([]byte, 64<<20)) // the process dies here if Go has no room
	runtime.KeepAlive(all)
}

func TestReservationsAreNotChargedAgainstSwap(t *testing.T) {
	r := rig{t, must(tamarack.NewEngine(tamarack.Config{}))}
	const pages = 937
	r.instantiate(`(memory 937)`, nil)
	size := "Size: " + strconv.Itoa(pages*page>>10) + " kB"
	smaps := strings.Join(strings.Fields(string(must(os.ReadFile("/proc/self/smaps")))), " ")
	_, mapping, found := strings.Cut(smaps, " "+size)
	if !found || string(must(os.ReadFile("/proc/sys/vm/overcommit_memory"))) == "2\n" {
		t.Skip("skipped: this kernel does not list the memory, or never overcommits")
	}
	_, flags, _ := strings.Cut(mapping, "VmFlags:")
	flags, _, _ = strings.Cut(flags, "-")
	r.equal(strings.Contains(flags, " nr "), true)
}
