package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/examples/pluginserver/load"
	"github.com/tamarack/tamarack/examples/pluginserver/service"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

var (
	instances = flag.Int("instances", 2000, "the number of requests in TestSoak")
	soakTime  = flag.Duration("soaktime", 30*time.Minute, "the time after which TestSoak gives up")
)

var preparedPlugin = sync.OnceValues(func() (service.Plugin, error) {
	wasm, err := service.ReadGuest(context.Background(), "")
	if err != nil {
		return nil, err
	}
	return prepare(context.Background(), wasm)
})

func plugin(t testing.TB) service.Plugin {
	testenv.Tool(t, "go")
	p, err := preparedPlugin()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestEachMisdeedHasItsError(t *testing.T) {
	answer := plugin(t)
	for how, want := range map[string]error{
		"spin": context.DeadlineExceeded, "trap": tamarack.TrapUnreachable,
		"overflow": tamarack.TrapStackExhausted, "grow": tamarack.ErrOutOfMemory,
	} {
		timeout := service.MaxTime
		if how == "spin" {
			timeout = 20 * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), timeout)
		if _, err := answer(ctx, fmt.Appendf(nil, `{"misbehave":%q}`, how)); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", how, err, want)
		}
		cancel()
	}
}

// usage is what the process holds. Where there is no /proc, only goroutines are known.
type usage struct{ residentMiB, mappings, goroutines int }

func measure() (u usage) {
	// The load's connections have just been closed, and their goroutines are ending.
	time.Sleep(50 * time.Millisecond)
	status, _ := os.ReadFile("/proc/self/status")
	_, resident, _ := strings.Cut(string(status), "VmRSS:")
	_, _ = fmt.Sscan(resident, &u.residentMiB)
	maps, _ := os.ReadFile("/proc/self/maps")
	return usage{u.residentMiB >> 10, strings.Count(string(maps), "\n"), runtime.NumGoroutine()}
}

// TestSoak sends its requests in ten parts, one request in ten hostile. After the
// first part, nothing may grow by more than the instances that run at once can take.
func TestSoak(t *testing.T) {
	const parts, connections = 10, 8
	server := httptest.NewServer(plugin(t))
	defer server.Close()
	deadline := time.Now().Add(*soakTime)
	var first usage
	for part := range parts {
		l := load.Load{
			Port: server.Listener.Addr().(*net.TCPAddr).Port, Connections: connections,
			Requests: *instances / parts, Time: time.Until(deadline), Hostile: true,
		}
		result, err := l.Run(t.Context())
		if err != nil || result.Requests != l.Requests {
			t.Fatalf("%d of %d requests were answered: %v", result.Requests, l.Requests, err)
		}
		now := measure()
		t.Logf("%7d instances: %+v, %.0f requests a second", (part+1)*l.Requests, now, result.PerSecond())
		if part == 0 {
			first = now
		}
		if now.residentMiB > first.residentMiB+connections*service.MaxMemory>>20 || now.mappings > first.mappings+8*connections || now.goroutines > first.goroutines+connections {
			t.Fatalf("the process has grown from %+v", first)
		}
	}
}

func BenchmarkAnswer(b *testing.B) {
	for _, how := range []string{"not", "trap", "overflow", "grow"} {
		b.Run("misbehave="+how, func(b *testing.B) {
			answer := plugin(b)
			request := fmt.Appendf(nil, `{"customer":"ada","items":[{"price":250,"quantity":3}],"misbehave":%q}`, how)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := answer(b.Context(), request); (err == nil) != (how == "not") {
					b.Fatal(err)
				}
			}
		})
	}
}
