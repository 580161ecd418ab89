// Package embedding holds what the Go benchmarks of all engines share, so that
// each does the same work under the same name.
package embedding

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tamarack/tamarack/internal/testenv"
	"github.com/tamarack/tamarack/internal/wasm/binary"
	"github.com/tamarack/tamarack/internal/wasm/text"
)

// Calls returns a module that imports host.next and exports next, each of which
// adds one to an i32, and count, which counts to its argument through host.next.
func Calls() []byte {
	return assemble(`
		(import "host" "next" (func $next (param i32) (result i32)))
		(func (export "next") (param i32) (result i32) (i32.add (local.get 0) (i32.const 1)))
		(func (export "count") (param $n i32) (result i32) (local $i i32)
			(loop $again (br_if $again (i32.lt_u (local.tee $i (call $next (local.get $i))) (local.get $n))))
			(local.get $i))`)
}

func assemble(source string) []byte { return binary.Encode(Must(text.Parse([]byte(source)))) }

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

// Instantiate times the function that prepare makes for a module, which
// instantiates it with WASI, runs nothing and closes it.
func Instantiate(b *testing.B, prepare func(wasm []byte) (once func() error)) {
	for _, name := range []string{"small", "sqlite", "gojson"} {
		b.Run(name, func(b *testing.B) {
			wasm := assemble(`(memory (export "memory") 1) (data (i32.const 16) "hello") (func (export "_start"))`)
			if name != "small" {
				wasm = Must(os.ReadFile(filepath.Join(testenv.Corpus(b), name+".wasm")))
			}
			once := prepare(wasm)
			b.ReportAllocs()
			for b.Loop() {
				if err := once(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
