// Package embedding holds what the Go benchmarks of all engines share, so that
// each does the same work under the same name.
package embedding

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/tamarack/tamarack/examples/pluginserver/service"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

// Calls returns a module that imports host.next and exports next, each of which
// adds one to an i32, and count, which counts to its argument through host.next. Its
// export fault reads out of bounds.
func Calls() []byte {
	return assemble(`
		(import "host" "next" (func $next (param i32) (result i32)))
		(func (export "next") (param i32) (result i32) (i32.add (local.get 0) (i32.const 1)))
		(memory 1)
		(func (export "fault") (param i32) (result i32) (i32.load offset=65536 (local.get 0)))
		(func (export "count") (param $n i32) (result i32) (local $i i32)
			(loop $again (br_if $again (i32.lt_u (local.tee $i (call $next (local.get $i))) (local.get $n))))
			(local.get $i))`)
}

func assemble(source string) []byte { return binary.Encode(Must(wat.Parse([]byte(source)))) }

// Must returns a value whose making may not fail.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Check fails a benchmark that has not counted to b.N.
func Check(b *testing.B, counted int32) {
	if int(counted) != b.N {
		b.Fatalf("counted to %d, not %d", counted, b.N)
	}
}

// A Guest is a module that is instantiated with WASI and closed.
type Guest struct {
	Wasm  []byte
	Call  string // an export to call in between, unless it is empty
	Stdin string // a file to read, unless it is empty
}

// Corpus returns a module of the corpus.
func Corpus(b *testing.B, name string) []byte {
	return Must(os.ReadFile(filepath.Join(testenv.Corpus(b), name+".wasm")))
}

// Plugin returns the Go guest of the example server.
func Plugin(b *testing.B) []byte { return Must(service.ReadGuest(b.Context(), "")) }

// Small returns a module of one page that imports nothing.
func Small() []byte {
	return assemble(`(memory (export "memory") 1) (data (i32.const 16) "hello")
		(func (export "_start") (i32.store (i32.const 32) (i32.load (i32.const 16))))`)
}

func query(b *testing.B) string {
	path := filepath.Join(b.TempDir(), "query.sql")
	Must(0, os.WriteFile(path, []byte("select 6 * 7;"), 0o666))
	return path
}

var guests = []struct {
	name string
	make func(*testing.B) Guest
}{
	{"small", func(*testing.B) Guest { return Guest{Wasm: Small()} }},
	{"sqlite", func(b *testing.B) Guest { return Guest{Wasm: Corpus(b, "sqlite")} }},
	{"gojson", func(b *testing.B) Guest { return Guest{Wasm: Corpus(b, "gojson")} }},
	{"call-small", func(*testing.B) Guest { return Guest{Wasm: Small(), Call: "_start"} }},
	{"call-sqlite", func(b *testing.B) Guest { return Guest{Corpus(b, "sqlite"), "_start", query(b)} }},
	{"call-plugin", func(b *testing.B) Guest { return Guest{Wasm: Plugin(b), Call: "_initialize"} }},
}

// Instantiate times the function that prepare makes for each guest.
func Instantiate(b *testing.B, prepare func(Guest) (once func() error)) {
	for _, guest := range guests {
		b.Run(guest.name, func(b *testing.B) { Repeat(b, prepare(guest.make(b))) })
	}
}

// Repeat times a function that may not fail.
func Repeat(b *testing.B, once func() error) {
	b.ReportAllocs()
	for b.Loop() {
		if err := once(); err != nil {
			b.Fatal(err)
		}
	}
}

// Input opens the guest's standard input, as Wasmtime has to. It is nil if there is none.
func (g Guest) Input() (input io.Reader, done func()) {
	if g.Stdin == "" {
		return nil, func() {}
	}
	file := Must(os.Open(g.Stdin))
	return file, func() { _ = file.Close() }
}
