// Server puts the same bounded load on the example's plug-in server on each engine,
// in rotation and over loopback. docs/reference/benchmarks.md has the method.
package main

import (
	"bufio"
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/tamarack/tamarack/examples/pluginserver/load"
	"github.com/tamarack/tamarack/examples/pluginserver/service"
)

// A server is a program that calls service.Main.
type server struct {
	name, pkg, cgo string
	args           []string
	peer           bool
}

var servers = []server{
	{name: "tamarack", pkg: "examples/pluginserver", cgo: "0"},
	{name: "tamarack-cold", pkg: "examples/pluginserver", cgo: "0", args: []string{"-cold"}},
	{name: "wasmtime", pkg: "bench/engines/wasmtime/server", cgo: "1", peer: true},
	{name: "wazero", pkg: "bench/engines/wazero/server", cgo: "0", peer: true},
	{name: "wazy", pkg: "bench/engines/wazy/server", cgo: "0", peer: true},
}

var (
	names       = flag.String("servers", "", "comma-separated `names` (default all)")
	rounds      = flag.Int("rounds", 3, "runs of each server; the median counts")
	duration    = flag.Duration("time", 3*time.Second, "the most that one load lasts")
	requests    = flag.Int("requests", 200_000, "the most that one load sends")
	connections = flag.Int("connections", 8, "requests under way at once")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	if *names != "" {
		servers = slices.DeleteFunc(servers, func(s server) bool { return !slices.Contains(strings.Split(*names, ","), s.name) })
	}
	if len(servers) == 0 || min(*rounds, *requests, *connections) < 1 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	stop()
	if err != nil {
		log.Fatal("server: ", err)
	}
}

// mixes are the loads: without hostile requests, and with.
var mixes = [...]string{"Good requests only", "One request in ten hostile"}

func run(ctx context.Context) error {
	scratch, err := os.MkdirTemp("", "tamarack-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := build(ctx, scratch); err != nil {
		return err
	}
	results := make([][len(mixes)][]load.Result, len(servers))
	for round := range *rounds {
		for turn := range servers {
			i := (round + turn) % len(servers)
			log.Printf("round %d of %d: %s", round+1, *rounds, servers[i].name)
			if err := servers[i].measure(ctx, scratch, &results[i]); err != nil {
				return fmt.Errorf("%s: %w", servers[i].name, err)
			}
		}
	}
	return report(results)
}

func build(ctx context.Context, scratch string) error {
	for _, s := range servers {
		pkg := "github.com/tamarack/tamarack/" + s.pkg
		build := exec.CommandContext(ctx, "go", "build", "-o", filepath.Join(scratch, s.name), pkg)
		build.Env = append(os.Environ(), "CGO_ENABLED="+s.cgo)
		build.Stderr = os.Stderr
		if err := build.Run(); err != nil {
			return fmt.Errorf("building %s: %w", s.name, err)
		}
	}
	guest, err := service.ReadGuest(ctx, "")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(scratch, "plugin.wasm"), guest, 0o666)
}

// measure starts the server, warms it up, and adds a result for each mix.
func (s server) measure(ctx context.Context, scratch string, results *[len(mixes)][]load.Result) error {
	lifetime := 3**duration + time.Minute // in case this process dies first
	args := append([]string{"-port", "0", "-plugin", filepath.Join(scratch, "plugin.wasm"), "-for", lifetime.String()}, s.args...)
	process := exec.CommandContext(ctx, filepath.Join(scratch, s.name), args...)
	process.Stderr = os.Stderr
	stdout, err := process.StdoutPipe()
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		return err
	}
	defer func() {
		_ = process.Process.Kill()
		_ = process.Wait()
	}()

	l := load.Load{Connections: *connections, Requests: 200, Time: *duration}
	if _, err := fmt.Fscanf(bufio.NewReader(stdout), "http://127.0.0.1:%d", &l.Port); err != nil {
		return fmt.Errorf("reading its address: %w", err)
	}
	if _, err := l.Run(ctx); err != nil {
		return err
	}
	for mix := range mixes {
		l.Requests = *requests
		l.Hostile = mix == 1
		result, err := l.Run(ctx)
		if err != nil {
			return err
		}
		results[mix] = append(results[mix], result)
	}
	return nil
}

func median[T cmp.Ordered](results []load.Result, figure func(load.Result) T) T {
	var figures []T
	for _, r := range results {
		figures = append(figures, figure(r))
	}
	slices.Sort(figures)
	return figures[len(figures)/2]
}

func report(results [][len(mixes)][]load.Result) error {
	var text strings.Builder
	p50 := func(r load.Result) float64 { return r.Median.Seconds() * 1000 }
	p99 := func(r load.Result) float64 { return r.P99.Seconds() * 1000 }
	for mix, title := range mixes {
		var rates, tails []float64
		for i, s := range servers {
			if s.peer {
				rates = append(rates, median(results[i][mix], load.Result.PerSecond))
				tails = append(tails, median(results[i][mix], p99))
			}
		}
		fmt.Fprintf(&text, "%s\trequests/s\tp50 ms\tp99 ms\tagainst the best peer\n", title)
		for i, s := range servers {
			rate := median(results[i][mix], load.Result.PerSecond)
			tail := median(results[i][mix], p99)
			fmt.Fprintf(&text, "%s\t%.0f\t%.2f\t%.2f\t", s.name, rate, median(results[i][mix], p50), tail)
			if !s.peer && len(rates) > 0 {
				fmt.Fprintf(&text, "%.1f× the rate, %.2f× the p99", rate/slices.Max(rates), tail/slices.Min(tails))
			}
			text.WriteString("\n")
		}
		text.WriteString("\n")
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, err := table.Write([]byte(text.String()))
	return cmp.Or(err, table.Flush())
}
