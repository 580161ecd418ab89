package wat_test

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/script"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

func TestSuite(t *testing.T) {
	suite := os.DirFS(testenv.Spec(t))
	var wellFormed, malformed int
	err := fs.WalkDir(suite, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".wast" {
			return err
		}
		t.Run(path, func(t *testing.T) {
			commands, err := script.Parse(must(fs.ReadFile(suite, path)))
			if err != nil {
				t.Fatal(err)
			}
			for _, c := range commands {
				switch {
				case c.Module == nil:
				case !isMalformed(path, c):
					wellFormed++
					checkWellFormed(t, c)
				case !c.Module.IsBinary:
					malformed++
					checkMalformed(t, c)
				}
			}
		})
		return nil
	})
	if err != nil || wellFormed == 0 || malformed == 0 {
		t.Errorf("found no suite: %v", err)
	}
	t.Logf("%d modules round-trip, %d texts are refused", wellFormed, malformed)
}

func isMalformed(path string, c script.Command) bool {
	if path == "proposals/threads/memory.wast" && c.Text == "i32 constant out of range" {
		return false // Wasm 3.0 made these limits invalid instead
	}
	return c.Kind == script.AssertMalformed || c.Kind == script.AssertMalformedCustom || c.Kind == script.AssertInvalidCustom
}

func checkWellFormed(t *testing.T, c script.Command) {
	encoded, err := c.Module.Binary()
	if err != nil {
		t.Errorf("line %d: %v", c.Line, err)
		return
	}
	m, err := binary.Decode(encoded)
	if err != nil {
		t.Errorf("line %d: %v", c.Line, err)
		return
	}
	if c.Module.IsBinary {
		encoded = binary.Encode(shortest(m))
	}
	printed := printed(t, m)
	if again := binary.Encode(parsed(t, printed)); !bytes.Equal(again, encoded) {
		t.Errorf("line %d: changed from\n%x to\n%x through\n%s", c.Line, encoded, again, printed)
	}
}

func checkMalformed(t *testing.T, c script.Command) {
	if _, err := c.Module.Binary(); err == nil || !strings.Contains(err.Error(), c.Text) {
		t.Errorf("line %d: got %v, want %q", c.Line, err, c.Text)
	}
}

func TestCorpusRoundTrips(t *testing.T) {
	paths := must(filepath.Glob(filepath.Join(testenv.Corpus(t), "*.wasm")))
	if len(paths) == 0 {
		t.Fatal("the corpus has no modules")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			m := must(binary.Decode(must(os.ReadFile(path))))
			again := parsed(t, printed(t, m))
			if !bytes.Equal(binary.Encode(again), binary.Encode(shortest(m))) {
				t.Error("the module changed")
			}
		})
	}
}

// shortest returns m without what the text format cannot say.
func shortest(m *wasm.Module) *wasm.Module {
	m = must(binary.Decode(binary.Encode(m)))
	namesData := false
	reencode := func(e *wasm.Expr) {
		var code []byte
		var in wasm.Instr
		for r := binary.NewReader(*e); !r.Done() && r.Next(&in) == nil; {
			code = binary.AppendInstr(code, &in)
			imm := in.Op.Info().Immediates
			namesData = namesData || imm == wasm.ImmData || imm == wasm.ImmDataMemory || imm == wasm.ImmTypeData
		}
		e.Code = code
	}
	for i := range m.Funcs {
		f := &m.Funcs[i]
		reencode(&f.Body)
		var merged []wasm.Locals
		for _, run := range f.Locals {
			if n := len(merged); n > 0 && merged[n-1].Type == run.Type {
				merged[n-1].Count += run.Count
			} else if run.Count > 0 {
				merged = append(merged, run)
			}
		}
		f.Locals = merged
	}
	m.HasDataCount = namesData
	for i := range m.Globals {
		reencode(&m.Globals[i].Init)
	}
	for i := range m.Elems {
		reencode(&m.Elems[i].Offset)
	}
	for i := range m.Datas {
		reencode(&m.Datas[i].Offset)
	}
	return m
}

func largestProgram(b *testing.B) (*wasm.Module, []byte) {
	m := must(binary.Decode(must(os.ReadFile(filepath.Join(testenv.Corpus(b), "ruby.wasm")))))
	src := printed(b, m)
	b.SetBytes(int64(len(src)))
	b.ReportAllocs()
	return m, src
}

func BenchmarkPrint(b *testing.B) {
	m, _ := largestProgram(b)
	for b.Loop() {
		if err := wat.Print(io.Discard, m); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	_, src := largestProgram(b)
	for b.Loop() {
		parsed(b, src)
	}
}
