package scale

import (
	"context"
	stdbinary "encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/shrink"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/testing/mode"
	"github.com/tamarack/tamarack/internal/testing/testenv"
	"github.com/tamarack/tamarack/internal/testing/wasmgen"
)

var size = flag.Int("size", 1000, "the larger size of each shape, up to 10000; the smaller is a tenth")

var seeds = flag.Uint64("seeds", 12, "how many random modules to grow")

var littleEndian = stdbinary.LittleEndian

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func encode(s Shape, n int) []byte { return binary.Encode(must(wat.Parse(s.Text(n)))) }

func named(name string) Shape {
	for _, s := range Shapes {
		if s.Name == name {
			return s
		}
	}
	panic(name)
}

// run returns what f leaves in the memory.
func run(ctx context.Context, config tamarack.Config, module []byte) (string, error) {
	engine := must(tamarack.NewEngine(config))
	m, err := engine.Compile(ctx, module)
	if err != nil {
		return "", err
	}
	store := engine.NewStore()
	defer func() { _ = store.Close() }()
	in, err := store.Instantiate(ctx, m)
	if err != nil {
		return "", err
	}
	if _, err := must(in.Func("f")).Call(ctx, int32(0)); err != nil {
		return "", err
	}
	memory := make([]byte, 1<<16)
	_, err = must(in.Memory("memory")).ReadAt(memory, 0)
	return string(memory), err
}

type tool struct {
	name string
	use  func(context.Context, []byte) error
}

func runOn(config tamarack.Config) func(context.Context, []byte) error {
	return func(ctx context.Context, module []byte) error {
		_, err := run(ctx, config, module)
		return err
	}
}

// compilers are the tools that go through the IR.
var compilers = []tool{
	{"run", runOn(tamarack.Config{})},
	{"interpret", runOn(tamarack.Config{Backend: tamarack.Interpreter})},
	{"arm64", func(ctx context.Context, module []byte) error {
		m := must(validate.Validate(context.Background(), must(binary.Decode(module))))
		_, err := jit.Module(ctx, m, jit.Options{Target: jit.Targets["arm64"]})
		return err
	}},
	{"opt", func(ctx context.Context, module []byte) error {
		_, err := shrink.Module(ctx, module, shrink.Options{})
		return err
	}},
}

var printer = tool{"print", func(_ context.Context, module []byte) error {
	return wat.Print(io.Discard, must(binary.Decode(module)))
}}

// growth is about ten: buffers that grow step by step allocate up to twice as much for each
// element once they are large.
const growth = 25

func TestTenTimesTheModuleTakesAboutTenTimesTheMemory(t *testing.T) {
	for _, s := range Shapes {
		if !s.Product {
			checkGrowth(t, s.Name, append(compilers, printer), encode(s, *size/10), encode(s, *size))
		}
	}
}

// These shapes are ones that nobody has thought of: random code with one part repeated.
func TestRandomCodeRepeated(t *testing.T) {
	tools := append([]tool{{"checked with fuel", func(ctx context.Context, module []byte) error {
		_, err := must(tamarack.NewEngine(tamarack.Config{Checked: true, Fuel: 1})).Compile(ctx, module)
		return err
	}}}, compilers[2:]...)
	for seed := range *seeds {
		source := func(copies int) []byte {
			return []byte(wasmgen.Generate(seed, wasmgen.Config{Copies: copies}).String())
		}
		if each := len(source(2)) - len(source(1)); each > 0 {
			copies := 1 + *size*50/each
			small, large := must(wat.Parse(source(copies))), must(wat.Parse(source(10*copies)))
			checkGrowth(t, fmt.Sprint("seed ", seed), tools, binary.Encode(small), binary.Encode(large))
		}
	}
}

// checkGrowth takes a module and one ten times as large.
func checkGrowth(t *testing.T, name string, tools []tool, modules ...[]byte) {
	const slack = 1 << 20
	for _, tool := range tools {
		var bytes [2]uint64
		for i, module := range modules {
			bytes[i] = testenv.Allocated(func() {
				if err := tool.use(t.Context(), module); err != nil {
					t.Errorf("%s, %s: %v", name, tool.name, err)
				}
			})
		}
		if bytes[1] > growth*bytes[0]+slack {
			t.Errorf("%s, %s: %d bytes, then %d", name, tool.name, bytes[0], bytes[1])
		}
	}
}

// A product is compiled or refused, and either way takes far less than a word for each pair.
func TestProductsAreCompiledOrRefused(t *testing.T) {
	const most = 2 << 30 // with all the garbage
	for _, s := range Shapes {
		if !s.Product {
			continue
		}
		module := encode(s, max(*size, 3000))
		for _, tool := range compilers[:2] {
			var err error
			bytes := testenv.Allocated(func() { err = tool.use(t.Context(), module) })
			if _, refused := errors.AsType[*tamarack.ComplexityError](err); err != nil && (!refused || fits[s.Name]) || bytes > most {
				t.Errorf("%s, %s: %d bytes, error %v", s.Name, tool.name, bytes, err)
			}
		}
	}
}

// fits holds the products that need no more than their sum.
var fits = map[string]bool{
	"locals x blocks": true, "unset locals x blocks": true, "operands x blocks": true, "operands x nested loops": true,
	"operands x handlers": true, "values x calls": true, "references x calls": true, "references x allocations": true,
	"fields x allocations": true, "signatures x table entries": true, "unchanged locals x nested loops": true,
}

// Large functions take other ways through the compiler and the interpreter than small ones.
func TestLongLivedValuesArriveWhole(t *testing.T) {
	const n = 3000
	module := encode(Shape{source: f + locals + `{(i32.store offset=@ (local.get $p) (i32.const #))}` + define +
		`(loop {(if (i32.and (local.get $x#) (i32.const 1)) (then (local.set $x# (i32.add (local.get $x#) (i32.const #)))))}` +
		`(br_if 0 (i32.const 0)))` + use + `)`}, n)
	memory := make([]byte, 1<<16)
	var values [n]uint32
	for i := range n {
		littleEndian.PutUint32(memory[i+1:], uint32(i))
	}
	for i := range values {
		values[i] = littleEndian.Uint32(memory[i:])
		values[i] += values[i] & 1 * uint32(i)
	}
	for i, x := range values {
		littleEndian.PutUint32(memory[i:], x)
	}
	for _, backend := range tamarack.Backends() {
		if got, err := run(t.Context(), tamarack.Config{Backend: backend}, module); err != nil || got != string(memory) {
			t.Errorf("%s: wrong memory, error %v", backend, err)
		}
	}
}

// Each box is garbage to a collector that misses it, and moves under one that finds it.
func TestLongLivedReferencesSurviveCollections(t *testing.T) {
	const n = 1500
	module := encode(Shape{source: f + `{(local $x# (ref null $box))} {(local.set $x# (struct.new $box (i32.const @)))}
		{(i32.store (i32.shl (i32.const #) (i32.const 2)) (struct.get $box 0 (local.get $x#)))})`}, n)
	memory := make([]byte, 1<<16)
	for i := range n {
		littleEndian.PutUint32(memory[4*i:], uint32(i+1))
	}
	for _, backend := range tamarack.Backends() {
		if got, err := run(t.Context(), tamarack.Config{Backend: backend, GCStress: true}, module); err != nil || got != string(memory) {
			t.Errorf("%s: wrong memory, error %v", backend, err)
		}
	}
}

// On the way into the loop every phi equals every other, in every slot.
func TestCheckerSharesWhatEqualPhisHave(t *testing.T) {
	shape := Shape{source: f + locals + `(loop {(local.set $x# (i32.load offset=# (local.get $x#)))} (br_if 0 (local.get $p))))`}
	var bytes [2]uint64
	for i, n := range []int{300, 3000} {
		m := must(validate.Validate(t.Context(), must(binary.Decode(encode(shape, n)))))
		bytes[i] = testenv.Allocated(func() { must(jit.Module(t.Context(), m, jit.Options{Verify: true})) })
	}
	if bytes[1] > growth*bytes[0] {
		t.Errorf("%d bytes, then %d", bytes[0], bytes[1])
	}
}

func TestRefusalNamesTheFunctionAndSparesLaterOnes(t *testing.T) {
	tooComplex, fine := encode(named("parameters x calls"), 5000), encode(named("dispatch loop"), 10)
	tools := slices.Clone(compilers)
	if mode.Default(t) == mode.Guarded { // no other mode is lazy
		tools = append(tools, tool{"lazy", runOn(tamarack.Config{Lazy: true})})
	}
	for _, tool := range tools {
		refusal, ok := errors.AsType[*tamarack.ComplexityError](tool.use(t.Context(), tooComplex))
		if !ok || refusal.Func != 2 || refusal.Reason != "values passed by calls, branches and handlers" {
			t.Errorf("%s: got %v", tool.name, refusal)
		}
		if err := tool.use(t.Context(), fine); err != nil {
			t.Errorf("%s, afterwards: %v", tool.name, err)
		}
	}
}

// The module has one function of any size, so only what asks inside it gets this far.
func TestCancellationStopsOneLongFunction(t *testing.T) {
	module := encode(named("blocks"), 1000)
	for _, tool := range compilers {
		ctx := testenv.Countdown(500)
		if err := tool.use(ctx, module); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", tool.name, err)
		}
	}
}
