package difftest

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"runtime/debug"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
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
func Execute(config tamarack.Config, source []byte, more ...*tamarack.Imports) (_ Record, err error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	// The timeout has two halves, so that a process that was suspended does not seem stuck.
	firstHalf := time.AfterFunc(patience/2, func() { time.AfterFunc(patience/2, cancel) })
	defer firstHalf.Stop()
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
	if !wat.Is(source) {
		r.module = source
	}
	store := engine.NewStore()
	defer func() { err = errors.Join(err, store.Close()) }()
	hosts := r.hosts(module)
	relays, err := relay(ctx, store, module, hosts)
	if err != nil {
		return nil, err
	}
	if err := r.start(ctx, store, module, append([]*tamarack.Imports{hosts, relays}, more...)...); err != nil {
		return nil, err
	}
	r.callExports(ctx, store, module)
	return r.record, nil
}

func (r *run) callExports(ctx context.Context, store *tamarack.Store, module *tamarack.Module) {
	for _, export := range module.Exports() {
		f, ok := r.instance.Export(export.Name).(*tamarack.Func)
		if !ok {
			continue
		}
		// The inputs depend on the name alone, so they stay the same while the module shrinks.
		seed := crc32.ChecksumIEEE([]byte(export.Name))
		r.inputs = rand.New(rand.NewPCG(uint64(seed), 0))
		for range callsOfEach {
			r.call(ctx, export.Name, f)
			r.noteGlobals(ctx, module)
			r.refuel(ctx, store)
		}
		r.noteMemories(module)
	}
}

// start instantiates a module with the given functions, and with globals of its own.
func (r *run) start(ctx context.Context, store *tamarack.Store, module *tamarack.Module, funcs ...*tamarack.Imports) (err error) {
	globals := new(tamarack.Imports)
	for _, im := range module.Imports() {
		if im.Type.Kind != wasm.ExternGlobal {
			continue
		}
		global, err := store.NewGlobal(ctx, im.Type.Value, true, r.value(im.Type.Value))
		if err != nil {
			return err
		}
		globals.Define(im.Module, im.Name, global)
	}
	r.instance, err = store.Instantiate(ctx, module, append(funcs, globals)...)
	return err
}

func (r *run) note(e Event) { r.record = append(r.record, e) }

// ErrThrown is the error of a call that ends in an exception.
var ErrThrown = errors.New("thrown")

func (r *run) call(ctx context.Context, name string, f *tamarack.Func) {
	args := r.values(f.Type().Func.Params())
	results, err := f.Call(ctx, args...)
	r.calls++
	if trap, ok := errors.AsType[*tamarack.Trap](err); ok {
		r.blur(trap)
	}
	if exception, ok := errors.AsType[*tamarack.Exception](err); ok {
		results, err = exception.Payload(ctx)
		err = errors.Join(ErrThrown, err)
	}
	r.note(Event{Kind: Call, Name: name, Args: args, Values: results, Err: err})
}

// blur removes the details of a trap's stack in which native code may differ from the interpreter.
func (r *run) blur(trap *tamarack.Trap) {
	switch trap.Code {
	case tamarack.TrapMemoryOutOfBounds:
		// Of two loads with no effect between them, either may come first.
		if len(trap.Stack) > 0 {
			trap.Stack[0].Offset = 0
		}
	case tamarack.TrapUninitializedElement, tamarack.TrapIndirectCallType:
		// A call table's entry traps after a tail call has left its frame.
		for len(trap.Stack) > 0 && r.isIndirectTailCall(trap.Stack[0]) {
			trap.Stack = trap.Stack[1:]
		}
	}
}

func (r *run) isIndirectTailCall(frame tamarack.Frame) bool {
	return r.module != nil && r.module[frame.Offset] == byte(wasm.OpReturnCallIndirect.Info().Opcode)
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
	full := store.Engine().Config().Fuel
	if full == 0 {
		return
	}
	left, getErr := store.Fuel(ctx)
	shift := r.calls * 7 % 20 // takes every value below 20 in turn
	setErr := store.SetFuel(ctx, full>>shift)
	r.note(Event{Kind: Fuel, Values: []any{left}, Err: errors.Join(getErr, setErr)})
}
