package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/emscripten"
	"github.com/tamarack/tamarack/internal/engine"
	"github.com/tamarack/tamarack/wasi"
)

// A runner holds the flags of the run command.
type runner struct {
	engine           tamarack.Config
	grants           wasi.Config
	addresses        []string // to listen on
	invoke           *string  // an export's name may be empty
	timeout          time.Duration
	profile          string
	noCache          bool
	allowPrecompiled bool
}

func newRun() *cobra.Command {
	r := &runner{grants: wasi.Config{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}}
	r.engine.Limits.Memory = tamarack.NoLimit
	cmd := &cobra.Command{
		Use:   "run [flags] FILE [ARGS...]",
		Short: "Run a module",
		Long: `Run a WASI command, or call one function of a module. FILE is in the binary or
the text format, in Tamarack's IR, or from 'tamarack compile'. All that follows it
goes to the guest, which sees no files and no environment but those that you grant.

The exit status is the guest's, 134 after a trap, or 124 after a timeout.`,
		Example: `  tamarack run program.wasm --its-own-flag
  tamarack run --dir ./data::/data --env LANG=C --timeout 2s program.wasm /data/input.txt
  tamarack run --invoke add math.wat 2 3`,
		Args: someFiles,
		ValidArgsFunction: func(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return completeFiles("wasm", "wat", "tir", "cwasm")(cmd, args, word)
		},
		RunE: action(func(cmd *cobra.Command, args []string) error {
			r.engine.Deterministic = r.engine.Deterministic || cmd.Flags().Changed("seed")
			r.grants.Deterministic = r.engine.Deterministic
			return r.run(cmd.Context(), args[0], args[1:])
		}),
	}
	r.addFlags(cmd)
	return cmd
}

func (r *runner) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.Func("dir", "grant the folder `HOST[::GUEST][:ro]` under the name GUEST, read-only with :ro; may be repeated", r.grantDir)
	flags.Func("env", "set the variable `NAME[=VALUE]`, by default to its value here; may be repeated", r.grantVariable)
	flags.Func("invoke", "call the function `NAME` with ARGS, and print its results", r.setInvoke)
	flags.Func("timeout", "stop the guest after a `duration` such as 2s", r.setTimeout)
	addSize(cmd, "max-memory", "let the guest's memories together, and its GC heap, grow to `SIZE`, such as 64MiB", r.setMaxMemory)
	flags.BoolVar(&r.noCache, "no-cache", false, "neither read nor write the cache of compiled code")
	flags.BoolVar(&r.allowPrecompiled, "allow-precompiled", false,
		"accept a compiled FILE, which must be trusted like an executable")
	flags.StringVar(&r.profile, "profile", "", "write a CPU profile of the guest to `FILE`, for 'go tool pprof'")
	flags.Func("tcplisten",
		"grant a socket that listens on `HOST:PORT`, as the descriptor after the folders; may be repeated", r.grantAddress)
	addSemantics(cmd, &r.engine, "trap after about `N` instructions",
		"give the same results on every run and machine: fixed NaNs, and clocks and random bytes from --seed")
	flags.Func("seed", "the `number` that a deterministic run follows from; implies --deterministic", r.setSeed)
	flags.BoolVar(&r.engine.PerfMap, "perfmap", false, "name guest functions for Linux perf, in /tmp/perf-PID.map")
	addEngine(cmd, &r.engine)
	must(cmd.MarkFlagDirname("dir"))
	addCompileMemory(cmd)
}

func (r *runner) setInvoke(name string) error {
	r.invoke = &name
	return nil
}

func (r *runner) setMaxMemory(size uint64) {
	r.engine.Limits.Memory = size
	r.engine.Limits.Heap = min(size, tamarack.MaxHeap)
}

func (r *runner) setSeed(value string) error {
	seed, err := strconv.ParseUint(value, 10, 64)
	if err != nil {
		return errors.New("expected a whole number that is not negative")
	}
	r.grants.Seed = seed
	return nil
}

func (r *runner) setTimeout(value string) error {
	timeout, err := time.ParseDuration(value)
	if err != nil || timeout <= 0 {
		return errors.New("expected a positive duration with a unit, such as 500ms or 2s")
	}
	r.timeout = timeout
	return nil
}

func (r *runner) run(ctx context.Context, path string, args []string) error {
	in, module, err := r.load(ctx, path)
	if err != nil {
		return err
	}
	call, err := r.entry(module, args)
	if err != nil {
		return in.blame(err)
	}
	if r.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.timeout)
		defer cancel()
	}
	r.grants.Args = append([]string{filepath.Base(path)}, args...)
	if err := r.listen(); err != nil {
		return err
	}
	system, err := wasi.New(r.grants)
	if err != nil {
		return err
	}
	writeProfile, err := startProfile(module.Engine(), r.profile, in)
	if err != nil {
		return err
	}
	err = execute(ctx, system, module, call)
	err = outcome(in, err, r.timeout)
	profileErr := writeProfile()
	if profileErr != nil {
		err = profileErr
	}
	if r.engine.CacheDir != "" {
		_ = module.Wait(ctx) // so that the next run finds the code; a timeout ends this too
	}
	return err
}

// execute instantiates the module and makes the call, if there is one. It closes nothing:
// the process is about to end, and the guest's threads with it.
func execute(ctx context.Context, system *wasi.System, module *tamarack.Module, call *invocation) error {
	instance, err := system.Instantiate(ctx, module.Engine().NewStore(), module, emscripten.Imports(module))
	if err == nil && call != nil {
		err = call.run(ctx, instance)
	}
	return cmp.Or(system.Err(), err)
}

// load returns the module in a file. The input has data only if that is text,
// in which a trap can be located.
func (r *runner) load(ctx context.Context, path string) (kept input, module *tamarack.Module, err error) {
	if dir, err := os.UserCacheDir(); err == nil && !r.noCache {
		r.engine.CacheDir = filepath.Join(dir, "tamarack")
	}
	err = viewInput(path, func(source input) error {
		in, err := source.linked(ctx)
		if err != nil {
			return err
		}
		kept.path = in.path
		if in.isText() {
			kept.data = in.data
		}
		module, err = r.compile(ctx, in)
		return err
	})
	return kept, module, err
}

// compile compiles a module, or loads it if the input is a compiled file.
func (r *runner) compile(ctx context.Context, in input) (module *tamarack.Module, err error) {
	r.engine.Lazy = len(in.data) >= engine.LazyFrom
	engine, err := newEngine(r.engine)
	if err != nil {
		return nil, err
	}
	switch {
	case !tamarack.IsCompiled(in.data):
		module, err = engine.Compile(ctx, in.data)
	case r.allowPrecompiled:
		module, err = engine.Load(in.data)
	default:
		err = errors.New("this is a compiled file, whose machine code runs unchecked; if you trust it, pass --allow-precompiled")
	}
	return module, in.blame(err)
}

// entry returns the call to make after instantiation. It returns nil if instantiation is
// all that was asked for, since that runs a start function and a reactor's _initialize.
func (r *runner) entry(module *tamarack.Module, args []string) (*invocation, error) {
	if r.invoke != nil {
		call, err := newInvocation(module, *r.invoke, args)
		if *r.invoke == "_initialize" {
			call = nil
		}
		return call, err
	}
	if _, exported := exportedFunc(module, "_start"); !exported && module.HasStart() {
		return nil, nil
	}
	call, err := newInvocation(module, "_start", args)
	isInvokeFlag := func(arg string) bool { return strings.HasPrefix(arg, "--invoke") }
	if err != nil && slices.ContainsFunc(args, isInvokeFlag) {
		return nil, errors.New("--invoke must come before FILE, since all that follows FILE goes to the guest")
	}
	return call, err
}
