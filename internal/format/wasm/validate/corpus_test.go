package validate_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tamarack/tamarack/internal/testing/testenv"
)

// eachProgram calls f with the name and the bytes of each program of the corpus.
func eachProgram(t testing.TB, f func(name string, data []byte)) {
	paths, err := filepath.Glob(filepath.Join(testenv.Corpus(t), "*.wasm"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no programs in the corpus: %v", err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		f(filepath.Base(path), data)
	}
}

func TestCorpus(t *testing.T) {
	eachProgram(t, func(name string, data []byte) {
		m, err := load(t, data)
		if err == nil {
			err = roundTrip(t, m.Module)
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	})
}

// BenchmarkCorpus decodes and validates. Its rate counts only the bytes of
// function bodies; with -cpu 1 it is that of one core.
func BenchmarkCorpus(b *testing.B) {
	eachProgram(b, func(name string, data []byte) {
		b.Run(name, func(b *testing.B) {
			m, err := load(b, data)
			if err != nil {
				b.Fatal(err)
			}
			code := 0
			for _, f := range m.Funcs {
				code += len(f.Body.Code)
			}
			b.SetBytes(int64(code))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := load(b, data); err != nil {
					b.Fatal(err)
				}
			}
		})
	})
}
