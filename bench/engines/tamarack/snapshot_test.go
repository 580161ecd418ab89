package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/bench/embedding"
	"github.com/tamarack/tamarack/wasi"
)

// A guest is an instance whose functions may not fail.
type guest struct {
	ctx context.Context
	*tamarack.Instance
}

func (g guest) call(name string, args ...any) (result int32) {
	if results := embedding.Must(embedding.Must(g.Func(name)).Call(g.ctx, args...)); len(results) > 0 {
		result = results[0].(int32)
	}
	return result
}

func (g guest) write(address int32, data string) int32 {
	embedding.Must(embedding.Must(g.Memory("memory")).WriteAt([]byte(data), int64(address)))
	return address
}

func (g guest) rubyBytes(data string) int32 {
	return g.write(g.call("cabi_realloc", 0, 0, 4, len(data)), data)
}

func startRuby(g guest) {
	g.call("ruby_ctors_")
	var list []byte
	args := []string{"ruby\x00", "--disable-gems\x00", "-e_=0\x00"}
	for _, arg := range args {
		list = binary.LittleEndian.AppendUint64(list, uint64(len(arg))<<32|uint64(g.rubyBytes(arg)))
	}
	g.call("ruby-init: func(args: list<string>) -> ()", g.rubyBytes(string(list)), len(args))
}

// BenchmarkFork forks guests that have started, alone and with a call whose output
// shows that no earlier one has left a trace.
func BenchmarkFork(b *testing.B) {
	b.Run("plugin", func(b *testing.B) {
		const request, want = `{"customer":"a"}`, `{"customer":"A","total":0,"served":1}`
		fork(b, embedding.Plugin(b), want, func(g guest) { g.call("warm") }, func(g guest, out *strings.Builder) {
			address := g.write(g.call("buffer"), request)
			response := make([]byte, g.call("handle", len(request)))
			embedding.Must(embedding.Must(g.Memory("memory")).ReadAt(response, int64(address)))
			out.Write(response)
		})
	})
	b.Run("ruby", func(b *testing.B) {
		const eval = "rb-eval-string-protect: func(str: string) -> tuple<handle<rb-abi-value>, s32>"
		const script = "$n = ($n || 0) + (1..10).sum; $stdout.syswrite($n.to_s)\x00"
		fork(b, embedding.Corpus(b, "ruby"), "55", startRuby, func(g guest, _ *strings.Builder) {
			g.call(eval, g.rubyBytes(script), len(script)-1)
		})
	})
}

func fork(b *testing.B, wasm []byte, want string, start func(guest), use func(guest, *strings.Builder)) {
	ctx, module := b.Context(), compile(b.Context(), wasm)
	var snapshot *wasi.Snapshot
	started := func(then func(*wasi.System, *tamarack.Instance)) error {
		system, store := embedding.Must(wasi.New(wasi.Config{})), module.Engine().NewStore()
		instance := embedding.Must(system.Instantiate(ctx, store, module))
		start(guest{ctx, instance})
		then(system, instance)
		return errors.Join(system.Close(), store.Close())
	}
	embedding.Must(0, started(func(system *wasi.System, instance *tamarack.Instance) {
		snapshot = embedding.Must(system.Snapshot(ctx, instance))
	}))
	defer func() { _ = snapshot.Close() }()
	forked := func(call bool) (err error) {
		var out strings.Builder
		system, store := embedding.Must(wasi.New(wasi.Config{Stdout: &out})), module.Engine().NewStore()
		instance := embedding.Must(system.Fork(ctx, store, snapshot))
		if call {
			use(guest{ctx, instance}, &out)
			if out.String() != want {
				err = fmt.Errorf("got %q, want %q", out.String(), want)
			}
		}
		return errors.Join(err, system.Close(), store.Close())
	}
	b.Run("fork", func(b *testing.B) { embedding.Repeat(b, func() error { return forked(false) }) })
	b.Run("fork-and-call", func(b *testing.B) { embedding.Repeat(b, func() error { return forked(true) }) })
	b.Run("start", func(b *testing.B) {
		embedding.Repeat(b, func() error { return started(func(*wasi.System, *tamarack.Instance) {}) })
	})
}
