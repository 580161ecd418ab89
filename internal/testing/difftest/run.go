package difftest

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/format/wasm"
)

// A run is one instance of a module, and a record of all that it has done.
type run struct {
	instance *tamarack.Instance
	module   []byte // in the binary format, or nil
	record   Record
	inputs   *rand.Rand
	calls    int
}

func newRun() *run { return &run{inputs: rand.New(rand.NewPCG(0, 0))} }

const (
	callsOfEach = 6
	// patience turns code that is stuck into a difference.
	patience = 20 * time.Second
)

// Execute calls each of a module's exports a few times, and records the results, the
// globals after each call, and the memories after each export's last.
func Execute(config tamarack.Config, source []byte) (_ Record, err error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	// In two halves, lest a process that was suspended seem stuck.
	defer time.AfterFunc(patience/2, func() { time.AfterFunc(patience/2, cancel) }).Stop()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	engine, err := tamarack.NewEngine(config)
	if err != nil {
		return nil, err
	}
	module, err := engine.Compile(ctx, source)
	if err != nil {
		return nil, err
	}
	r := newRun()
	if source[0] == 0 {
		r.module = source
	}
	store := engine.NewStore()
	defer func() { err = errors.Join(err, store.Close()) }()
	hosts := r.hosts(module)
	relays, err := relay(ctx, store, module, hosts)
	if err != nil {
		return nil, err
	}
	if err := r.start(ctx, store, module, hosts, relays); err != nil {
		return nil, err
	}
	for _, export := range module.Exports() {
		if f, ok := r.instance.Export(export.Name).(*tamarack.Func); ok {
			// A function's inputs stay the same when others are cut from the module.
			r.inputs = rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(export.Name))), 0))
			for range callsOfEach {
				r.call(ctx, export.Name, f)
				r.noteGlobals(ctx, module)
				r.refuel(ctx, store)
			}
			r.noteMemories(module)
		}
	}
	return r.record, nil
}

// start instantiates a module with the given functions, and with globals of its own.
func (r *run) start(ctx context.Context, store *tamarack.Store, module *tamarack.Module, funcs ...*tamarack.Imports) (err error) {
	globals := new(tamarack.Imports)
	for _, im := range module.Imports() {
		if t := im.Type.Value; im.Type.Kind == wasm.ExternGlobal {
			global, err := store.NewGlobal(ctx, t, true, r.values([]tamarack.ValType{t})[0])
			if err != nil {
				return err
			}
			globals.Define(im.Module, im.Name, global)
		}
	}
	r.instance, err = store.Instantiate(ctx, module, append(funcs, globals)...)
	return err
}

func (r *run) note(e Event) { r.record = append(r.record, e) }

func (r *run) hosts(module *tamarack.Module) *tamarack.Imports {
	imports := new(tamarack.Imports)
	for _, im := range module.Imports() {
		t := im.Type.Func
		if im.Type.Kind != wasm.ExternFunc {
			continue
		}
		imports.Define(im.Module, im.Name, tamarack.NewHostFunc(t, func(c *tamarack.Caller, args []any) ([]any, error) {
			fuel, _ := c.Store().Fuel(c.Context()) // zero if there is no metering
			r.note(Event{Kind: HostCall, Name: im.Name, Args: slices.Clone(args), Values: []any{fuel}})
			return r.values(t.Results()), nil
		}))
	}
	return imports
}

// relay returns stand-ins for some of a module's imports. Each calls the host from
// another instance, so that calls cross between two memories and back.
func relay(ctx context.Context, store *tamarack.Store, module *tamarack.Module, hosts *tamarack.Imports) (*tamarack.Imports, error) {
	var imports, funcs strings.Builder
	for _, im := range module.Imports() {
		if im.Type.Kind != wasm.ExternFunc {
			continue
		}
		params, results := im.Type.Func.Params(), im.Type.Func.Results()
		call := [...]string{"", "call", "return_call"}[len(params)%3]
		if call == "" {
			continue
		}
		signature := strings.NewReplacer("[", "", "]", "").Replace(fmt.Sprintf("(param %v) (result %v)", params, results))
		fmt.Fprintf(&imports, "(import %q %q (func $%[2]s %s))", im.Module, im.Name, signature)
		fmt.Fprintf(&funcs, "(func (export %q) %s (i64.store (i32.const 8) (i64.const -1))", im.Name, signature)
		for i := range params {
			fmt.Fprintf(&funcs, " local.get %d", i)
		}
		fmt.Fprintf(&funcs, " %s $%s)", call, im.Name)
	}
	relays := new(tamarack.Imports)
	if funcs.Len() == 0 {
		return relays, nil
	}
	compiled, err := store.Engine().Compile(ctx, []byte("(module "+imports.String()+" (memory 1) "+funcs.String()+")"))
	if err != nil {
		return nil, err
	}
	instance, err := store.Instantiate(ctx, compiled, hosts)
	if err == nil {
		relays.DefineInstance("host", instance)
	}
	return relays, err
}

func (r *run) values(types []tamarack.ValType) (values []any) {
	for _, t := range types {
		x := [...]uint64{r.inputs.Uint64(), r.inputs.Uint64N(4), -r.inputs.Uint64N(200), 1 << r.inputs.IntN(64), 1<<31 - 1}[r.inputs.IntN(5)]
		switch t {
		case tamarack.I32:
			values = append(values, int32(x))
		case tamarack.I64:
			values = append(values, int64(x))
		case tamarack.F32:
			values = append(values, float32(int64(x))/4)
		case tamarack.F64:
			values = append(values, float64(int64(x))/4)
		default:
			var v [16]byte
			for i := range v {
				v[i] = byte(r.inputs.Uint32())
			}
			values = append(values, v)
		}
	}
	return values
}

// ErrThrown is the error of a call that ends in an exception.
var ErrThrown = errors.New("thrown")

func (r *run) call(ctx context.Context, name string, f *tamarack.Func) {
	args := r.values(f.Type().Func.Params())
	results, err := f.Call(ctx, args...)
	r.calls++
	if trap := (*tamarack.Trap)(nil); errors.As(err, &trap) {
		r.blur(trap)
	}
	if exception := (*tamarack.Exception)(nil); errors.As(err, &exception) {
		results, err = exception.Payload(ctx)
		err = errors.Join(ErrThrown, err)
	}
	r.note(Event{Kind: Call, Name: name, Args: args, Values: results, Err: err})
}

// blur removes from a trap's stack what native code does not promise.
func (r *run) blur(trap *tamarack.Trap) {
	switch trap.Code {
	case tamarack.TrapMemoryOutOfBounds:
		// Of two loads with no effect between them, either may come first.
		if len(trap.Stack) > 0 {
			trap.Stack[0].Offset = 0
		}
	case tamarack.TrapUninitializedElement, tamarack.TrapIndirectCallType:
		// A call table's entry traps after a tail call has left its frame.
		for len(trap.Stack) > 0 && r.module != nil && r.module[trap.Stack[0].Offset] == byte(wasm.OpReturnCallIndirect.Info().Opcode) {
			trap.Stack = trap.Stack[1:]
		}
	}
}

func (r *run) noteGlobals(ctx context.Context, module *tamarack.Module) {
	for _, export := range module.Exports() {
		if export.Type.Kind == wasm.ExternGlobal {
			value, err := r.instance.Export(export.Name).(*tamarack.Global).Get(ctx)
			r.note(Event{Kind: Global, Name: export.Name, Values: []any{value}, Err: err})
		}
	}
}

func (r *run) noteMemories(module *tamarack.Module) {
	for _, export := range module.Exports() {
		if export.Type.Kind == wasm.ExternMemory {
			e := Event{Kind: Memory, Name: export.Name}
			e.Err = r.instance.Export(export.Name).(*tamarack.Memory).UnsafeView(func(data []byte) error {
				e.Values = Summary(data)
				return nil
			})
			r.note(e)
		}
	}
}

// Summary returns the Values of a Memory event.
func Summary(data []byte) []any { return []any{int64(len(data)), crc32.ChecksumIEEE(data)} }

// refuel records the fuel that is left, and gives the next call either plenty or so
// little that it may run out anywhere.
func (r *run) refuel(ctx context.Context, store *tamarack.Store) {
	if full := store.Engine().Config().Fuel; full != 0 {
		left, err := store.Fuel(ctx)
		r.note(Event{Kind: Fuel, Values: []any{left}, Err: errors.Join(err, store.SetFuel(ctx, full>>(r.calls*7%20)))})
	}
}
