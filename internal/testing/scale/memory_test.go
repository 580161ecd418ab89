package scale

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/shrink"
	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/testing/mode"
	"github.com/tamarack/tamarack/internal/testing/testenv"
	"github.com/tamarack/tamarack/internal/tool/explore"
)

// A gauge is a context that measures the live heap when the compiler polls it.
type gauge struct {
	context.Context
	sync.Mutex
	before, peak uint64 // live bytes
	measureAt    uint64 // allocated bytes
}

func metric(name string) uint64 {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

func liveBytes() uint64 {
	runtime.GC()
	return metric("/gc/heap/live:bytes")
}

func (g *gauge) Err() error {
	g.Lock()
	defer g.Unlock()
	if allocated := metric("/gc/heap/allocs:bytes"); allocated >= g.measureAt {
		g.peak = max(g.peak, liveBytes())
		g.measureAt = allocated + max((g.peak-g.before)/4, 1<<20)
	}
	return nil
}

// peakOf returns about the most bytes that were live during use.
func peakOf(use func(context.Context) error) (uint64, error) {
	runtime.GC() // with the next, it empties the pools of workers
	before := liveBytes()
	g := &gauge{Context: context.Background(), before: before, peak: before}
	err := use(g)
	return g.peak - before, err
}

type boundedTool struct {
	name string
	use  func(ctx context.Context, module []byte, limit uint64) error
}

func runWithin(config tamarack.Config) func(context.Context, []byte, uint64) error {
	return func(ctx context.Context, module []byte, limit uint64) error {
		config.CompileMemory = limit
		return runOn(config)(ctx, module)
	}
}

func validated(module []byte) *validate.Module {
	return must(validate.Validate(context.Background(), must(binary.Decode(module))))
}

var boundedCompilers = []boundedTool{
	{"run", runWithin(tamarack.Config{})},
	{"interpret", runWithin(tamarack.Config{Backend: tamarack.Interpreter})},
	{"arm64, checked, with fuel", func(ctx context.Context, module []byte, limit uint64) error {
		engine := must(tamarack.NewEngine(tamarack.Config{Checked: true, Fuel: 1, CompileMemory: limit}))
		return engine.CrossCompile(ctx, io.Discard, "arm64", module)
	}},
	{"opt", func(ctx context.Context, module []byte, limit uint64) error {
		_, err := shrink.Module(ctx, module, shrink.Options{Memory: budget.Limit(limit)})
		return err
	}},
}

func refusal(err error) *tamarack.ComplexityError {
	tooLarge, _ := errors.AsType[*tamarack.ComplexityError](err)
	return tooLarge
}

// The estimate of a function's memory is not far below the truth: each shape is refused
// under a limit of two thirds of what it takes.
func TestMemoryStaysWithinTheLimit(t *testing.T) {
	const worthChecking = 3 << 20
	checked := 0
	for _, s := range Shapes {
		n := *size
		if s.Product {
			n /= 3
		}
		module := encode(s, n)
		for _, tool := range boundedCompilers {
			peak, _ := peakOf(func(ctx context.Context) error { return tool.use(ctx, module, tamarack.NoLimit) })
			if peak < worthChecking {
				continue
			}
			checked++
			limit := peak * 2 / 3
			if err := tool.use(t.Context(), module, limit); refusal(err) == nil {
				t.Errorf("%s, %s: it takes %d bytes, but under a limit of %d the error is %v", s.Name, tool.name, peak, limit, err)
			}
		}
	}
	if checked == 0 {
		t.Error("no shape was large enough to check")
	}
}

func TestEveryToolRefusesALargeFunctionByName(t *testing.T) {
	const limit = 4 << 20
	large, small := encode(named("blocks"), 3000), encode(named("blocks"), 100)
	tools := slices.Concat(boundedCompilers, []boundedTool{
		{"emit", func(ctx context.Context, module []byte, limit uint64) error {
			return jit.Dump(ctx, io.Discard, validated(module), jit.FormAsm, jit.Options{Memory: budget.Limit(limit)})
		}},
		{"explore", func(_ context.Context, module []byte, limit uint64) error {
			page := explore.New(validated(module))
			page.Memory = budget.Limit(limit)
			return page.WritePage(io.Discard, "module", 1)
		}},
	})
	if mode.Default(t) == mode.Guarded { // no other mode is lazy
		tools = append(tools, boundedTool{"lazy", runWithin(tamarack.Config{Lazy: true})})
	}
	for _, tool := range tools {
		err := tool.use(t.Context(), large, limit)
		if got := refusal(err); got == nil || got.Func != 1 || got.Memory != limit || !strings.Contains(err.Error(), "CompileMemory") {
			t.Errorf("%s: got %v", tool.name, err)
		}
		if err := tool.use(t.Context(), small, limit); err != nil {
			t.Errorf("%s, afterwards: %v", tool.name, err)
		}
	}
}

// calls returns a module of so many functions, each of so many indirect calls.
func calls(functions, each int) []byte {
	function := `(func ` + strings.Repeat(opaque, each) + `)`
	return encode(Shape{source: f + `) {` + function + `}`}, functions)
}

func TestWorkersTogetherStayWithinTheLimit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(32))
	const limit = 24 << 20
	deepStacks := encode(Shape{source: `(func $wide (result ` + strings.Repeat("i32 ", 1000) + `) unreachable)` +
		`{(func ` + strings.Repeat("call $wide ", 1000) + strings.Repeat("nop ", 32<<10) + `unreachable)}`}, 16)
	large := calls(10, 2000)
	engine := must(tamarack.NewEngine(tamarack.Config{CompileMemory: limit}))
	for name, use := range map[string]func(context.Context) error{
		"compile":  func(ctx context.Context) error { return engine.CrossCompile(ctx, io.Discard, "amd64", large) },
		"validate": func(ctx context.Context) error { return engine.Validate(ctx, deepStacks) },
	} {
		// What is allocated during a collection counts as live too.
		if peak, err := peakOf(use); err != nil || peak > 2*limit {
			t.Errorf("%s: %d bytes, error %v", name, peak, err)
		}
	}
}

func TestRefusalDoesNotDependOnTheProcessors(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for name, module := range map[string][]byte{"large functions": calls(3, 700), "much code": calls(300, 25)} {
		fits := func(limit int) bool {
			options := jit.Options{Memory: budget.Limit(limit)}
			_, err := jit.Module(t.Context(), validated(module), options)
			_, lazyErr := jit.NewLazy(validated(module), options).Finish(t.Context(), machcode.OnHeap)
			if (refusal(err) == nil) != (refusal(lazyErr) == nil) {
				t.Errorf("%s: at once %v, but lazily %v", name, err, lazyErr)
			}
			return err == nil
		}
		runtime.GOMAXPROCS(1)
		tooLittle, enough := 1<<20, 16<<20
		for enough-tooLittle > 1<<12 {
			if middle := (tooLittle + enough) / 2; fits(middle) {
				enough = middle
			} else {
				tooLittle = middle
			}
		}
		for _, processors := range []int{2, 16} {
			runtime.GOMAXPROCS(processors)
			if fits(tooLittle) || !fits(enough) {
				t.Errorf("%s: with %d processors, the least limit is not between %d and %d", name, processors, tooLittle, enough)
			}
		}
	}
}

func TestALazyGuestRunsWhereTheBackgroundIsRefused(t *testing.T) {
	lazy := jit.NewLazy(validated(calls(300, 25)), jit.Options{Memory: 1 << 20})
	must(lazy.Plan())
	if _, err := lazy.Finish(t.Context(), machcode.OnHeap); refusal(err) == nil {
		t.Fatalf("the background ends with %v", err)
	}
	var refusedAt uint32
	for function := uint32(300); function > 0 && refusedAt == 0; function-- {
		if refusal(lazy.Compile(function)) != nil {
			refusedAt = function
		}
	}
	if refusedAt == 0 || refusedAt > 290 {
		t.Errorf("counting down from 300, function %d is refused", refusedAt)
	}
}

func TestReadingIsBounded(t *testing.T) {
	const n, limit = 200_000, 4 << 20
	block := []byte{byte(wasm.OpBlock), 0x40}
	nested := wasm.Func{Body: wasm.Expr{Code: append(bytes.Repeat(block, n), bytes.Repeat([]byte{byte(wasm.OpEnd)}, n+1)...)}}
	oneType := make([]wasm.DefType, 1)
	engine := must(tamarack.NewEngine(tamarack.Config{CompileMemory: limit}))
	for name, source := range map[string][]byte{
		"types":           binary.Encode(&wasm.Module{Types: make([]wasm.DefType, n)}),
		"segments":        binary.Encode(&wasm.Module{Datas: slices.Repeat([]wasm.Data{{Mode: wasm.Passive}}, n)}),
		"custom sections": binary.Encode(&wasm.Module{Customs: make([]wasm.Custom, n)}),
		"nested blocks":   binary.Encode(&wasm.Module{Types: oneType, Funcs: []wasm.Func{nested}}),
		"fields in text":  bytes.Repeat([]byte("(func)"), n),
		"items in text":   fmt.Appendf(nil, "(elem funcref %s)", strings.Repeat("(item)", n)),
		"nesting in text": fmt.Appendf(nil, "(func %s%s)", strings.Repeat("(nop", n), strings.Repeat(")", n)),
	} {
		if err := engine.Validate(t.Context(), source); refusal(err) == nil {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOptDoesNotKeepEveryArgumentOfEveryCall(t *testing.T) {
	const limit = 8 << 20
	module := encode(Shape{source: `(func $wide (param ` + strings.Repeat("i32 ", 1000) + `) ` + strings.Repeat(opaque, 200) + `)` +
		f + `unreachable {call $wide})`}, 10_000)
	var err error
	allocated := testenv.Allocated(func() { _, err = shrink.Module(t.Context(), module, shrink.Options{Memory: limit}) })
	if err != nil || allocated > 4*limit {
		t.Errorf("%d bytes, error %v", allocated, err)
	}
}

func TestAPageDoesNotRepeatALongName(t *testing.T) {
	module := encode(Shape{source: `(func $` + strings.Repeat("x", 50_000) + ` {(call 1)})`}, 200)
	var page bytes.Buffer
	if err := explore.New(validated(module)).WritePage(&page, "module", 1); err != nil || page.Len() > 1<<20 {
		t.Errorf("%d bytes, error %v", page.Len(), err)
	}
}
