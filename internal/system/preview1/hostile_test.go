package preview1

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/vfs"
	"github.com/tamarack/tamarack/wasm"
)

// plausible returns arguments with which a call may well succeed: descriptor 3
// is a writable directory and 6 a file in it.
func plausible(name string, path func() string) []any {
	const out, dir, file = 512, 3, 6
	iovecs := []string{"some", "bytes"}
	return map[string][]any{
		"args_get": {out, out}, "args_sizes_get": {out, out},
		"environ_get": {out, out}, "environ_sizes_get": {out, out},
		"clock_res_get": {1, out}, "clock_time_get": {1, 0, out},
		"fd_advise": {file, 0, 1, 1}, "fd_allocate": {file, 0, 1},
		"fd_close": {7}, "fd_renumber": {8, 7}, "fd_datasync": {7}, "fd_sync": {7},
		"fd_fdstat_get": {file, out}, "fd_fdstat_set_flags": {file, 1}, "fd_fdstat_set_rights": {7, 0, 0},
		"fd_filestat_get": {file, out}, "fd_filestat_set_size": {file, 9}, "fd_filestat_set_times": {file, 1, 1, 5},
		"fd_prestat_get": {dir, out}, "fd_prestat_dir_name": {dir, out, 8}, "fd_readdir": {dir, out, 99, 0, out},
		"fd_read": {file, iovecs, out}, "fd_pread": {file, iovecs, 1, out},
		"fd_write": {file, iovecs, out}, "fd_pwrite": {file, iovecs, 1, out},
		"fd_seek": {file, 1, 0, out}, "fd_tell": {file, out},
		"path_create_directory": {dir, path()}, "path_remove_directory": {dir, path()}, "path_unlink_file": {dir, path()},
		"path_filestat_get": {dir, 1, path(), out}, "path_filestat_set_times": {dir, 1, path(), 1, 1, 5},
		"path_link": {dir, 0, path(), dir, path()}, "path_rename": {dir, path(), dir, path()},
		"path_symlink": {path(), dir, path()}, "path_readlink": {dir, path(), out, 9, out},
		"path_open":   {dir, 1, path(), abi.OpenCreate, readWrite, 0, 0, out},
		"poll_oneoff": {out, out, 3, out}, "random_get": {out, 9}, "proc_exit": {1}, "proc_raise": {1}, "sched_yield": {},
		"sock_accept": {file, 0, out}, "sock_recv": {file, iovecs, 0, out, out},
		"sock_send": {file, iovecs, 0, out}, "sock_shutdown": {file, 1},
	}[name]
}

// makeHostileCalls makes n calls, of which choose picks every part. Whatever the arguments,
// a call must return, and change nothing but the one writable mount.
func makeHostileCalls(t *testing.T, n int, choose func(options int) int, scratch []byte, saw func(*Function, abi.Errno)) {
	edges := []uint64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 1024, 1025, 4097, 1<<16 - 8, 1<<16 - 1, 1 << 16,
		math.MaxInt32, 1 << 31, math.MaxUint32 - 7, math.MaxUint32}
	// None of these is a size that a disk would try to provide.
	wide := []uint64{0, 1, 100, math.MaxInt64, 1 << 63, math.MaxUint64}
	paths := []string{".", "..", "file", "a", "a/b/file", "new", "new/", "a/new", "out", "out/secret", "up/", "loop", "secret", "../outside"}

	root, locked := makeTree(t, linkedTree), makeTree(t, linkedTree)
	outside := filepath.Join(root, "outside")
	before := snapshot(t, outside) + snapshot(t, locked)
	g := newGuest(t, Grants{Args: []string{"a", "bc"}, Env: []string{"A=b"}, Stdin: strings.NewReader("input")})
	g.mount(hostBackends[[]string{"native", "portable"}[choose(2)]], filepath.Join(root, "mount"), false)
	g.mount(vfs.OpenHost, filepath.Join(locked, "mount"), true)
	g.mount(allBackends["FS"], filepath.Join(locked, "mount"), true)
	g.open(3, "scratch", abi.OpenCreate, readWrite)
	g.open(5, "file", 0, read)
	g.open(4, "file", 0, read)
	for range n {
		f := &Functions[choose(len(Functions))]
		args := g.slots(plausible(f.Name, func() string { return paths[choose(len(paths))] })...)
		for range min(choose(4), len(args)) {
			i := choose(len(args))
			args[i] = edges[choose(len(edges))]
			if f.Params[i] == wasm.I64 {
				args[i] = wide[choose(len(wide))]
			}
		}
		// Only subscriptions and iovecs are left to chance, so that every path names a file of ours.
		memory := g.mem
		if scratch != nil && !strings.HasPrefix(f.Name, "path_") {
			memory = slices.Clone(memory)
			copy(memory, scratch)
			copy(memory[512:], scratch)
		}
		errno, err := f.Call(g, g.Process, memory, args)
		if _, exit := err.(Exit); exit != (f.Name == "proc_exit") || !exit && err != nil {
			t.Fatalf("%s%v ended the guest: %v", f.Name, args, err)
		}
		saw(f, errno)
	}
	if snapshot(t, outside)+snapshot(t, locked) != before {
		t.Fatal("files outside the writable mount changed")
	}
	must(t, g.Close())
}

func FuzzCalls(f *testing.F) {
	for i := range Functions {
		f.Add([]byte{byte(i), byte(i), 2, 0, 0, byte(i), 5, 1, 1, 20}, []byte("\x00\x01\x00\x00\x08"))
	}
	f.Fuzz(func(t *testing.T, choices, scratch []byte) {
		makeHostileCalls(t, min(len(choices)/3, 100), func(options int) (choice int) {
			if len(choices) > 0 {
				choice, choices = int(choices[0])%options, choices[1:]
			}
			return choice
		}, scratch, func(*Function, abi.Errno) {})
	})
}

func TestHostileArguments(t *testing.T) {
	needLinks(t)
	succeeded := map[string]bool{}
	for seed := range uint64(30) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			makeHostileCalls(t, 1000, rand.New(rand.NewPCG(seed, 0)).IntN, nil, func(f *Function, errno abi.Errno) {
				succeeded[f.Name] = succeeded[f.Name] || errno == abi.Success || errno == abi.ENOTSUP || errno == abi.ENOTSOCK || errno == abi.ENOSYS
			})
		})
	}
	for _, f := range Functions {
		if !succeeded[f.Name] {
			t.Errorf("no %s got past its checks, so the test is too shallow", f.Name)
		}
	}
}

func TestBadAddressesHaveNoEffect(t *testing.T) {
	var stdout strings.Builder
	g := newGuest(t, Grants{Stdin: strings.NewReader("input"), Stdout: &stdout})
	g.mount(vfs.OpenHost, t.TempDir(), false)
	end := len(g.mem)
	g.want(abi.EFAULT, "fd_read", 0, []string{"....."}, end-3)
	g.want(abi.EFAULT, "fd_write", 1, []string{"output"}, end-3)
	g.want(abi.EFAULT, "fd_write", 1, g.put([]byte("\xff\xff\xff\xff\x02\x00\x00\x00")), 1, result)
	g.want(abi.EINVAL, "fd_write", 1, 0, maxIovecs+1, result)
	g.want(abi.EFAULT, "path_open", 3, 0, "new", abi.OpenCreate, write, 0, 0, end)
	g.want(abi.ENOENT, "path_filestat_get", 3, 0, "new", result)
	g.wantRead("input", 0, 64)
	if stdout.Len() > 0 {
		t.Errorf("wrote %q", stdout.String())
	}
}
