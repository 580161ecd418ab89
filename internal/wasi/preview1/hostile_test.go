package preview1

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/wasi/abi"
	"github.com/tamarack/tamarack/internal/wasi/vfs"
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

// Whatever the arguments, a call returns, and changes nothing but the one
// writable mount.
func TestHostileArguments(t *testing.T) {
	edges := []uint64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 1024, 1025, 4097, 1<<16 - 8, 1<<16 - 1, 1 << 16,
		math.MaxInt32, 1 << 31, math.MaxUint32 - 7, math.MaxUint32}
	// None of these is a size that a disk would try to provide.
	wide := []uint64{0, 1, 100, math.MaxInt64, 1 << 63, math.MaxUint64}
	paths := []string{".", "..", "file", "a", "a/b/file", "new", "new/", "a/new", "out", "out/secret", "up/", "loop", "secret", "../outside"}
	succeeded := map[string]bool{}

	for seed := range uint64(30) {
		rng := rand.New(rand.NewPCG(seed, 0))
		root, locked := makeTree(t, linkedTree), makeTree(t, linkedTree)
		outside := filepath.Join(root, "outside")
		before := snapshot(t, outside) + snapshot(t, locked)
		g := newGuest(t, Grants{Args: []string{"a", "bc"}, Env: []string{"A=b"}, Stdin: strings.NewReader("input")})
		g.mount(hostBackends[[]string{"native", "portable"}[seed%2]], filepath.Join(root, "mount"), false)
		g.mount(vfs.OpenHost, filepath.Join(locked, "mount"), true)
		g.mount(allBackends["FS"], filepath.Join(locked, "mount"), true)
		g.open(3, "scratch", abi.OpenCreate, readWrite)
		g.open(5, "file", 0, read)
		g.open(4, "file", 0, read)
		for range 1000 {
			f := &Functions[rng.IntN(len(Functions))]
			args := g.slots(plausible(f.Name, func() string { return paths[rng.IntN(len(paths))] })...)
			for range min(rng.IntN(4), len(args)) {
				i := rng.IntN(len(args))
				if args[i] = edges[rng.IntN(len(edges))]; f.Params[i] == wasm.I64 {
					args[i] = wide[rng.IntN(len(wide))]
				}
			}
			errno, err := f.Call(g, g.Process, g.mem, args)
			if _, exit := err.(Exit); exit != (f.Name == "proc_exit") || !exit && err != nil {
				t.Fatalf("seed %d: %s%v ended the guest: %v", seed, f.Name, args, err)
			}
			succeeded[f.Name] = succeeded[f.Name] || errno == abi.Success || errno == abi.ENOTSUP || errno == abi.ENOTSOCK || errno == abi.ENOSYS
		}
		if snapshot(t, outside)+snapshot(t, locked) != before {
			t.Fatalf("seed %d: files outside the writable mount changed", seed)
		}
		must(t, g.Close())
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
