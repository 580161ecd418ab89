package logging_test

import (
	"bufio"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/experimental/logging"
	"github.com/tetratelabs/wazero/experimental/wazerotest"
)

const (
	wasi = "wasi_snapshot_preview1"
	i32  = api.ValueTypeI32
)

// hostFunc returns a host function that takes an i32 for each of the names in params, and returns one.
func hostFunc(name, params string) *wazerotest.Function {
	names := strings.Fields(params)
	return &wazerotest.Function{
		GoModuleFunction: api.GoModuleFunc(func(context.Context, api.Module, []uint64) {}),
		FunctionName:     name,
		DebugName:        name,
		ParamNames:       names,
		ParamTypes:       slices.Repeat([]api.ValueType{i32}, len(names)),
		ResultTypes:      []api.ValueType{i32},
	}
}

// A probe plays the runtime's part for one function.
type probe struct {
	module   api.Module
	def      api.FunctionDefinition
	listener experimental.FunctionListener
}

func newProbe(factory experimental.FunctionListenerFactory, module string, memory *wazerotest.Memory, f *wazerotest.Function) probe {
	m := wazerotest.NewModule(memory, f)
	m.ModuleName = module
	def := m.Function(0).Definition()
	return probe{m, def, factory.NewFunctionListener(def)}
}

func (p probe) enter(params ...uint64) {
	params = slices.Clone(params)
	p.listener.Before(context.Background(), p.module, p.def, params, nil)
	clear(params) // as a call may
}

func (p probe) leave(results ...uint64) {
	p.listener.After(context.Background(), p.module, p.def, results)
}

func (p probe) abort() {
	p.listener.Abort(context.Background(), p.module, p.def, errors.New("trap"))
}

func expect(t *testing.T, out *strings.Builder, lines ...string) {
	t.Helper()
	if want := strings.Join(lines, "\n") + "\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", out, want)
	}
}

func TestValues(t *testing.T) {
	types := []api.ValueType{i32, api.ValueTypeI64, 0x7b, api.ValueTypeF32, api.ValueTypeF64, api.ValueTypeExternref}
	values := []uint64{math.MaxUint32, math.MaxUint64 - 1, 1, 2, api.EncodeF32(0.1), api.EncodeF64(1e100), 255}
	f := &wazerotest.Function{ParamTypes: types, ResultTypes: types, ResultNames: strings.Fields("a b c d e f")}
	var out strings.Builder
	p := newProbe(logging.NewLoggingListenerFactory(&out), "m", nil, f)
	p.enter(values...)
	p.leave(values...)
	expect(t, &out,
		"--> m.$0(-1,-2,00000000000000010000000000000002,0.1,1e+100,00000000000000ff)",
		"<-- (a=-1,b=-2,c=00000000000000010000000000000002,d=0.1,e=1e+100,f=00000000000000ff)")
}

func TestNesting(t *testing.T) {
	var out strings.Builder
	factory := logging.NewLoggingListenerFactory(bufio.NewWriter(&out))
	guest := newProbe(factory, "m", nil, &wazerotest.Function{})
	host := newProbe(factory, "m", nil, hostFunc("f", "x"))
	write := newProbe(factory, wasi, nil, hostFunc("fd_write", "fd"))
	guest.enter()
	host.enter(1)
	write.enter(2) // standard error, so neither shown nor counted
	guest.enter()
	guest.abort()
	write.leave(0)
	host.leave(2)
	guest.leave()
	expect(t, &out, "--> m.$0()", "\t==> f(x=1)", "\t\t--> m.$0()", "\t<== 2", "<--")
}

func TestWASI(t *testing.T) {
	memory := wazerotest.NewMemory(1)
	memory.WriteString(0, "dir/ä\\b\n\x1b\xff")
	memory.WriteUint64Le(16, 7<<32|1)
	memory.Write(32, []byte{3, 0, 5, 0, 0, 0, 0, 0, 6, 0, 0, 0, 0, 0, 0, 0, 4})
	memory.WriteUint64Le(32+32, 100)
	memory.WriteUint64Le(32+48, 200)
	const outside = wazerotest.PageSize

	for _, c := range []struct {
		name, params   string
		args           []uint64
		errno          uint64
		entered, ended string
	}{
		{"clock_time_get", "id precision result.timestamp", []uint64{1, 9, 16}, 0, "id=monotonic,precision=9", "(timestamp=30064771073,errno=ESUCCESS)"},
		{"clock_res_get", "id result.resolution", []uint64{5, 16}, 28, "id=5", "(resolution=,errno=EINVAL)"},
		{"args_sizes_get", "result.argc result.argv_len", []uint64{1, 2}, 76, "result.argc=1,result.argv_len=2", "errno=ENOTCAPABLE"},
		{"fd_close", "fd", []uint64{3}, 77, "fd=3", "errno=errno(77)"},
		{"fd_read", "fd result.nread", []uint64{3, outside}, 0, "fd=3", "(nread=,errno=ESUCCESS)"},
		{"fd_prestat_get", "fd result.prestat", []uint64{3, 16}, 0, "fd=3", "(prestat={pr_name_len=7},errno=ESUCCESS)"},
		{"fd_prestat_dir_name", "fd result.path result.path_len", []uint64{3, 0, 3}, 0, "fd=3", "(path=dir,errno=ESUCCESS)"},
		{"fd_fdstat_set_flags", "fd flags", []uint64{3, 5}, 0, "fd=3,flags=APPEND|NONBLOCK", "errno=ESUCCESS"},
		{
			"fd_fdstat_get", "fd result.stat", []uint64{3, 32}, 0, "fd=3",
			"(stat={filetype=DIRECTORY,fdflags=APPEND|NONBLOCK,fs_rights_base=FD_READ|FD_SEEK,fs_rights_inheriting=FD_SEEK},errno=ESUCCESS)",
		},
		{
			"path_filestat_get", "flags path path_len result.filestat", []uint64{1, 0, 11, 32}, 0,
			`flags=SYMLINK_FOLLOW,path=dir/ä\b\n\x1b\xff`, "(filestat={filetype=REGULAR_FILE,size=100,mtim=200},errno=ESUCCESS)",
		},
		{
			"path_open", "dirflags path path_len oflags fs_rights_base result.opened_fd", []uint64{0, outside, 2, 9, 1 << 28, 16}, 0,
			"dirflags=,path=OOM(65536,2),oflags=CREAT|TRUNC,fs_rights_base=SOCK_SHUTDOWN", "(opened_fd=1,errno=ESUCCESS)",
		},
		{"sock_recv", "ri_flags result.ro_datalen result.ro_flags", []uint64{3, 20, 16}, 0, "ri_flags=RECV_PEEK|RECV_WAITALL", "(ro_datalen=7,ro_flags=RECV_DATA_TRUNCATED,errno=ESUCCESS)"},
		{"sock_send", "si_flags", []uint64{0}, 0, "si_flags=", "errno=ESUCCESS"},
		{"sock_shutdown", "how", []uint64{3}, 0, "how=RD|WR", "errno=ESUCCESS"},
		// A host may put its own functions in the module, with any parameters.
		{"fd_write", "", nil, 0, "", "errno=ESUCCESS"},
		{"path_own", "path", []uint64{4}, 0, "path=4", "errno=ESUCCESS"},
	} {
		var out strings.Builder
		p := newProbe(logging.NewLoggingListenerFactory(&out), wasi, memory, hostFunc(c.name, c.params))
		p.enter(c.args...)
		p.leave(c.errno)
		expect(t, &out, "==> "+c.name+"("+c.entered+")", "<== "+c.ended)
	}
}

func TestGuestWithoutMemoryOrManners(t *testing.T) {
	var out strings.Builder
	factory := logging.NewLoggingListenerFactory(&out)
	newProbe(factory, "a\rb", nil, &wazerotest.Function{ParamTypes: []api.ValueType{i32}, ParamNames: []string{"\a"}}).enter(1)
	newProbe(factory, wasi, nil, hostFunc("path_unlink_file", "path path_len")).enter(1, 2)
	expect(t, &out, `--> a\rb.$0(\a=1)`, "\t==> path_unlink_file(path=OOM(1,2))")
}

func TestScopes(t *testing.T) {
	exported := func(f *wazerotest.Function, name string) *wazerotest.Function {
		f.ExportNames = []string{name}
		return f
	}
	for _, c := range []struct {
		module string
		f      *wazerotest.Function
		want   string
	}{
		{wasi, hostFunc("clock_res_get", ""), "clock all"},
		{wasi, hostFunc("proc_exit", ""), "proc all"},
		{wasi, hostFunc("proc_raise", ""), "all"},
		{wasi, hostFunc("fd_sync", ""), "filesystem all"},
		{wasi, hostFunc("path_open", ""), "filesystem all"},
		{wasi, hostFunc("poll_oneoff", ""), "poll all"},
		{wasi, hostFunc("random_get", ""), "random all"},
		{wasi, hostFunc("sock_send", ""), "sock all"},
		{"env", exported(hostFunc("~lib/builtins/abort", ""), "abort"), "proc all"},
		{"env", exported(hostFunc("~lib/builtins/seed", ""), "seed"), "random all"},
		{"env", hostFunc("emscripten_notify_memory_growth", ""), "memory all"},
		{"env", hostFunc("fd_sync", ""), "all"},
		{"guest", exported(&wazerotest.Function{}, "_start"), "all"},
		{"guest", &wazerotest.Function{}, ""},
	} {
		var got []string
		for _, scope := range []logging.LogScopes{
			logging.LogScopeNone, logging.LogScopeClock, logging.LogScopeProc, logging.LogScopeFilesystem, logging.LogScopeMemory,
			logging.LogScopePoll, logging.LogScopeRandom, logging.LogScopeSock, logging.LogScopeAll,
		} {
			if newProbe(logging.NewHostLoggingListenerFactory(nil, scope), c.module, nil, c.f).listener != nil {
				got = append(got, scope.String())
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s.%s is in %q, want %s", c.module, c.f.FunctionName, got, c.want)
		}
	}
	if got := (1 | logging.LogScopeClock | logging.LogScopeSock).String(); got != "<unknown=1>|clock|sock" {
		t.Errorf("a set prints as %s", got)
	}
}

func TestConcurrentCallsWriteWholeLines(t *testing.T) {
	var out strings.Builder
	factory := logging.NewLoggingListenerFactory(&out)
	memory := wazerotest.NewMemory(1)
	var callers sync.WaitGroup
	for _, p := range []probe{
		newProbe(factory, wasi, memory, hostFunc("fd_read", "fd result.nread")),
		newProbe(factory, "m", nil, hostFunc("f", "a b")),
	} {
		callers.Go(func() {
			for range 1000 {
				p.enter(3, 4)
				p.leave(0)
			}
		})
	}
	callers.Wait()
	for _, line := range []string{"==> fd_read(fd=3)\n", "<== (nread=0,errno=ESUCCESS)\n", "==> f(a=3,b=4)\n", "<== 0\n"} {
		if n := strings.Count(out.String(), line); n != 1000 {
			t.Errorf("%q appears %d times", line, n)
		}
	}
}
