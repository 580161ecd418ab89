package compile_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/compile"
	"github.com/tamarack/tamarack/internal/testing/testenv"
	"github.com/tamarack/tamarack/ir"
)

// outputs are the three kinds of file.
var outputs = []compile.Options{{Target: compile.Wasm32}, {Target: compile.Wasm32, Object: true}, {Target: compile.AMD64}}

// A stage is one thing that is done with a module, and how that went.
type stage struct {
	name  string
	bytes uint64
	err   error
}

// stagesOf makes a shape, builds each kind of output, and if asked to runs it.
func stagesOf(ctx context.Context, s shape, n int, runs bool) (stages []stage) {
	measure := func(name string, do func() error) {
		var err error
		bytes := testenv.Allocated(func() { err = do() })
		stages = append(stages, stage{name, bytes, err})
	}
	var m *ir.Module
	measure("make", func() (err error) {
		m, err = s.make(n)
		return err
	})
	if stages[0].err != nil {
		return stages
	}
	for _, options := range outputs {
		measure(fmt.Sprintf("%+v", options), func() error { _, err := compile.Build(ctx, m, options); return err })
	}
	if runs {
		measure("run", func() error { return callF(ctx, m) })
	}
	return stages
}

func callF(ctx context.Context, m *ir.Module) error {
	module, err := compile.Load(ctx, must(tamarack.NewEngine(tamarack.Config{})), m, compile.Options{})
	if err != nil {
		return err
	}
	instance, err := module.Instantiate(ctx)
	if err != nil {
		return err
	}
	defer instance.Close()
	_, err = must(instance.Func("f")).Call(ctx, int32(0))
	return err
}

func TestTenTimesTheModuleTakesAboutTenTimesTheMemory(t *testing.T) {
	// Buffers that grow step by step allocate up to twice as much for each element once they are large.
	const size, growth, slack = 1000, 25, 8 << 20
	for _, s := range shapes {
		if s.refusal != "" {
			continue
		}
		small := stagesOf(t.Context(), s, size/10, true)
		for i, large := range stagesOf(t.Context(), s, size, true) {
			if large.err != nil || large.bytes > growth*small[i].bytes+slack {
				t.Errorf("%s, %s: %d bytes, then %d; error %v", s.name, large.name, small[i].bytes, large.bytes, large.err)
			}
		}
	}
}

// Each is refused somewhere when it is large, and has by then taken far less than its square.
func TestProductsAreRefused(t *testing.T) {
	const most = 256 << 20 // with all the garbage
	for _, s := range shapes {
		if s.refusal == "" {
			continue
		}
		for _, small := range stagesOf(t.Context(), s, 10, true) {
			if small.err != nil {
				t.Errorf("%s, %s, when small: %v", s.name, small.name, small.err)
			}
		}
		refused := false
		for _, large := range stagesOf(t.Context(), s, 4000, false) {
			fault, typed := errors.AsType[*ir.Error](large.err)
			refused = refused || typed && strings.Contains(fault.Message, s.refusal)
			if large.err != nil && !typed || large.bytes > most {
				t.Errorf("%s, %s: %d bytes, error %v", s.name, large.name, large.bytes, large.err)
			}
		}
		if !refused {
			t.Errorf("%s: no error says %q", s.name, s.refusal)
		}
	}
}

// In a large function the builder's variables go another way to SSA form.
func TestManyVariablesArriveWhole(t *testing.T) {
	const n = 2000
	m := must(built(func(b *sketch) {
		b.each(func(i int) { b.Set(b.vars[i], b.Int(ir.I32, int64(i))) })
		b.each(func(i int) {
			then, done, dead := b.NewBlock("then"), b.NewBlock("done"), b.NewBlock("dead")
			b.Branch(b.Load(ir.I32, b.Param(0), 4*uint64(i%2)), then, done)
			for _, each := range []ir.Block{then, dead} {
				b.Enter(each)
				b.Set(b.vars[i], b.Binary(ir.Mul, b.Get(b.vars[i]), b.Int(ir.I32, 3)))
				b.Jump(done)
			}
			b.Enter(done)
		})
		b.each(func(i int) { b.Store(b.Param(0), 4*uint64(i), b.Get(b.vars[i])) })
	})(n))
	instance := instantiate(t, build(t, m, compile.Options{}).Bytes)
	memory, words := must(instance.Memory("memory")), make([]byte, 4*n)
	must(memory.WriteAt([]byte{1}, 1024))
	must(must(instance.Func("f")).Call(t.Context(), int32(1024)))
	must(memory.ReadAt(words, 1024))
	for i := range n {
		if got, want := int(words[4*i])|int(words[4*i+1])<<8, i*(3-2*(i%2)); got != want {
			t.Fatalf("variable %d is %d, not %d", i, got, want)
		}
	}
}

func TestLargeNumbersCostLittle(t *testing.T) {
	const most, tooManyZeros = 16 << 20, "more than 32 MiB of zeros and padding"
	body := func(line string) string { return head + line + "|ptr.store %p, %x|" + tail }
	for _, c := range []struct {
		src      string
		refusals [3]string // by output
	}{
		{`export data d { zeros 0x3f000000 }`, [3]string{1: tooManyZeros}},
		{`export const data d { zeros 0x3f000000 }`, [3]string{1: tooManyZeros, 2: tooManyZeros}},
		{`export data d { i8 1, zeros 0x3f000000 }`, [3]string{1: tooManyZeros, 2: tooManyZeros}},
		{`export data d { zeros 0x3f000000, i8 1 }`, [3]string{tooManyZeros, tooManyZeros, tooManyZeros}},
		{`export data d { zeros 0x3f000000, address d }`, [3]string{tooManyZeros, tooManyZeros, tooManyZeros}},
		{`«export data d# align=65536 { zeros 1 }|»`, [3]string{}},
		{body(`%x = stack.slot[size=0xfff0000]`), [3]string{}},
		{body(`%x = stack.slot[size=0xffffffffffffffff, align=65536]`), [3]string{2: "less than 256 MiB"}},
		{body(`%x = stack.alloc[align=65536] 0x7fffffff`), [3]string{}},
		{body(`memory.fill %p, 1, 0x7fffffff|memory.copy %p, 0, 0x7fffffff|%x = ptr.size`), [3]string{}},
	} {
		m := must(written(c.src)(1000))
		for i, options := range outputs {
			var err error
			bytes := testenv.Allocated(func() { _, err = compile.Build(t.Context(), m, options) })
			if (err == nil) != (c.refusals[i] == "") || !strings.Contains(fmt.Sprint(err), c.refusals[i]) || bytes > most {
				t.Errorf("%s, %+v: %d bytes, error %v", c.src, options, bytes, err)
			}
		}
	}
}

// Alignment adds up in a section, and in a linked module once it has run out of segments.
func TestPaddingIsBounded(t *testing.T) {
	m := must(written(`«export data d# align=65536 { i8 1 }|»`)(11_000))
	for _, target := range []compile.Target{compile.Wasm32, compile.AMD64} {
		if _, err := compile.Build(t.Context(), m, compile.Options{Target: target}); !strings.Contains(fmt.Sprint(err), "zeros and padding") {
			t.Errorf("%s: got %v", target, err)
		}
	}
}

func TestZerosThatAreWrittenOutAreNotBounded(t *testing.T) {
	var m ir.Module
	m.NewData(ir.Export, "d", ir.Bytes(make([]byte, 33<<20)), ir.Int(ir.I8, 1))
	if out := build(t, &m, compile.Options{Target: compile.AMD64}); len(out.Bytes) < 33<<20 {
		t.Errorf("the object has %d bytes", len(out.Bytes))
	}
}

// The module has one function of any size, so only what asks inside it gets this far.
func TestCancellationStopsOneLongFunction(t *testing.T) {
	m := must(written(head + diamonds + tail)(1000))
	for _, options := range outputs {
		ctx := testenv.Countdown(500)
		if _, err := compile.Build(ctx, m, options); !errors.Is(err, context.Canceled) {
			t.Errorf("%+v: got %v", options, err)
		}
	}
}
