package difftest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/wasm"
)

// A run is one instance of a module, and a record of all that it has done.
type run struct {
	instance     *tamarack.Instance
	log          []string
	inputs       *rand.Rand
	calls, traps int
	tailCalls    bool // indirect ones
}

func newRun() *run { return &run{inputs: rand.New(rand.NewPCG(0, 0))} }

const (
	callsOfEach = 6
	// patience turns code that is stuck into a difference.
	patience = 20 * time.Second
)

// execute calls each of a module's exports a few times, and logs the results and
// the state after each call.
func execute(engine *tamarack.Engine, source []byte) (_ *run, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	module, err := engine.Compile(ctx, source)
	if err != nil {
		return nil, err
	}
	r := newRun()
	r.tailCalls = bytes.Contains(source, []byte("return_call_indirect"))
	store := engine.NewStore()
	defer func() { err = errors.Join(err, store.Close()) }()
	hosts := r.hosts(module)
	relays, err := relay(ctx, store, module, hosts)
	if err != nil {
		return nil, err
	}
	if r.instance, err = store.Instantiate(ctx, module, hosts, relays); err != nil {
		return nil, err
	}
	for _, export := range module.Exports() {
		if f, ok := r.instance.Export(export.Name).(*tamarack.Func); ok {
			// A function's inputs stay the same when others are cut from the module.
			r.inputs = rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(export.Name))), 0))
			for range callsOfEach {
				r.call(ctx, export.Name, f)
				r.logState(ctx, module)
				r.refuel(ctx, store)
			}
		}
	}
	return r, nil
}

func (r *run) logf(format string, args ...any) { r.log = append(r.log, fmt.Sprintf(format, args...)) }

func (r *run) hosts(module *tamarack.Module) *tamarack.Imports {
	imports := new(tamarack.Imports)
	for _, im := range module.Imports() {
		t := im.Type.Func
		imports.Define(im.Module, im.Name, tamarack.NewHostFunc(t, func(c *tamarack.Caller, args []any) ([]any, error) {
			fuel, _ := c.Store().Fuel(c.Context()) // zero if there is no metering
			r.logf("host %s gets %s with fuel %d", im.Name, bits(args...), fuel)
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

func (r *run) call(ctx context.Context, name string, f *tamarack.Func) {
	args := r.values(f.Type().Func.Params())
	results, err := f.Call(ctx, args...)
	r.calls++
	if trap := (*tamarack.Trap)(nil); errors.As(err, &trap) {
		r.traps++
		r.blur(trap)
	}
	if exception := (*tamarack.Exception)(nil); errors.As(err, &exception) {
		results, err = exception.Payload(ctx)
		name += " throws"
	}
	r.logf("%s %s: %s, error %v", name, bits(args...), bits(results...), err)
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
		if r.tailCalls {
			trap.Stack = nil
		}
	}
}

func (r *run) logState(ctx context.Context, module *tamarack.Module) {
	for _, export := range module.Exports() {
		switch export.Type.Kind {
		case wasm.ExternGlobal:
			value, err := r.instance.Export(export.Name).(*tamarack.Global).Get(ctx)
			r.logf("global %s: %s, error %v", export.Name, bits(value), err)
		case wasm.ExternMemory:
			_ = r.instance.Export(export.Name).(*tamarack.Memory).View(func(data []byte) error {
				r.logf("memory %s: %d bytes with checksum %08x", export.Name, len(data), crc32.ChecksumIEEE(data))
				return nil
			})
		}
	}
}

// bits shows numbers exactly, and of an object only its kind.
func bits(values ...any) string {
	list := make([]string, len(values))
	for i, value := range values {
		switch x := value.(type) {
		case float32:
			list[i] = fmt.Sprintf("f32:%#x", math.Float32bits(x))
		case float64:
			list[i] = fmt.Sprintf("f64:%#x", math.Float64bits(x))
		case int32, int64, tamarack.I31, [16]byte:
			list[i] = fmt.Sprintf("%#x", x)
		default:
			list[i] = fmt.Sprintf("%T", x)
		}
	}
	return "(" + strings.Join(list, ", ") + ")"
}
