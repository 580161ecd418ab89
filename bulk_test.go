package tamarack_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
)

// Copies and fills take another path for each class of size, overlap and alignment,
// and yet another if the size is a constant.
func TestCopyAndFillAtEverySize(t *testing.T) {
	const sizes, window = 300, 1024
	var source strings.Builder
	source.WriteString(`(memory (export "memory") 1)`)
	for _, op := range []string{"copy", "fill"} {
		const function = `(func (export "%s%v") (param i32 i32 i32) (memory.%[1]s (local.get 0) (local.get 1) (%[3]s)))`
		fmt.Fprintf(&source, function, op, "", "local.get 2")
		for size := range sizes {
			fmt.Fprintf(&source, function, op, size, fmt.Sprint("i32.const ", size))
		}
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, backend := range tamarack.Backends() {
		engine, err := tamarack.NewEngine(tamarack.Config{Backend: backend})
		check(err)
		module, err := engine.Compile(t.Context(), []byte(source.String()))
		check(err)
		instance, err := module.Instantiate(t.Context())
		check(err)
		defer instance.Close()
		memory, err := instance.Memory("memory")
		check(err)

		random := rand.NewChaCha8([32]byte{})
		want, got := make([]byte, window), make([]byte, window)
		for size := range sizes {
			for _, name := range []string{"copy", "fill", fmt.Sprint("copy", size), fmt.Sprint("fill", size)} {
				call, err := tamarack.Proc3[int32, int32, int32](instance, name)
				check(err)
				for _, distance := range []int{-sizes, -65, -16, -1, 0, 1, 17, 64, sizes} {
					_, _ = random.Read(want)
					_, err = memory.WriteAt(want, 0)
					check(err)
					to := sizes + int(want[0]%64)
					from := to + distance
					if name[0] == 'c' {
						copy(want[to:to+size], want[from:])
					} else {
						copy(want[to:], bytes.Repeat([]byte{byte(from)}, size))
					}
					check(call(t.Context(), int32(to), int32(from), int32(size)))
					_, err = memory.ReadAt(got, 0)
					check(err)
					if !bytes.Equal(got, want) {
						t.Fatalf("%s: %s(%d, %d, %d) leaves the wrong bytes", backend, name, to, from, size)
					}
				}
			}
		}
	}
}
