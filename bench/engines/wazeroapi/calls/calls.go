// Package calls holds the benchmarks of calls on wazero and wazy. Each takes the export
// of embedding.Calls that it is about.
package calls

import (
	"context"
	"testing"

	"github.com/tamarack/tamarack/bench/embedding"
	"github.com/tamarack/tamarack/bench/engines/wazeroapi"
)

// Next is host.next in the raw form, which is the fastest.
func Next(_ context.Context, stack []uint64) { stack[0] = uint64(uint32(stack[0]) + 1) }

// GoToGuest times calls of next.
func GoToGuest(b *testing.B, next wazeroapi.Function) {
	stack := []uint64{0}
	for b.Loop() {
		if err := next.CallWithStack(context.Background(), stack); err != nil {
			b.Fatal(err)
		}
	}
	embedding.Check(b, int32(stack[0]))
}

// GuestToGo times the calls that count makes.
func GuestToGo(b *testing.B, count wazeroapi.Function) {
	stack := []uint64{uint64(b.N)}
	b.ResetTimer()
	if err := count.CallWithStack(context.Background(), stack); err != nil {
		b.Fatal(err)
	}
	embedding.Check(b, int32(stack[0]))
}

// Trap times calls of fault.
func Trap(b *testing.B, fault wazeroapi.Function) {
	stack := []uint64{0}
	for b.Loop() {
		if fault.CallWithStack(context.Background(), stack) == nil {
			b.Fatal("no trap")
		}
	}
}
