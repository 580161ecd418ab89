package tamarack_test

import (
	"bytes"
	"context"
	stdbinary "encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/testing/mode"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

// savedSource needs what validation finds in its bodies (a type to allocate, a
// referenced function), a handler table, and positions and names for a trap.
const savedSource = `
	(type $box (struct (field i32)))
	(type $divider (func (param i32) (result i32)))
	(tag $carry (param (ref $box)))
	(elem declare func $divide)
	(func $divide (type $divider) (i32.div_u (i32.const 84) (local.get 0)))
	(func (export "f") (param i32) (result i32)
		(block $caught (result (ref $box))
			(try_table (catch $carry $caught) (throw $carry (struct.new $box (local.get 0))))
			unreachable)
		(call_ref $divider (struct.get $box 0) (ref.func $divide)))`

// checkSaved checks a module that was made from savedSource.
func checkSaved(t *testing.T, module *tamarack.Module) {
	t.Helper()
	r := rig{t, module.Engine()}
	instance := must(r.store().Instantiate(t.Context(), module))
	r.equal(r.call(instance, "f", 2), int32(42))
	stack := errorAs[*tamarack.Trap](r, r.fail(instance, "f", 0)).Stack
	r.equal([]string{stack[0].Name(), stack[1].Name()}, []string{"divide", "f"})
}

func compileUnder(t testing.TB, config tamarack.Config, source []byte) *tamarack.Module {
	return must(must(tamarack.NewEngine(config)).Compile(t.Context(), source))
}

func saved(module *tamarack.Module) []byte {
	var file bytes.Buffer
	check(module.Save(&file))
	return file.Bytes()
}

func TestSaveAndLoad(t *testing.T) {
	eachEngine(t, func(r rig) {
		file := saved(r.compile(savedSource))
		scratch := slices.Clone(file)
		loaded := must(r.engine.Load(scratch))
		clear(scratch)
		checkSaved(r.T, loaded)
		r.equal(saved(loaded), file)
		r.equal(tamarack.IsCompiled(file), true)
		r.says(errorOf(r.engine.Compile(r.Context(), file)), "compiled file")
		r.is(errorOf(r.engine.Load(file[:len(file)-1])), tamarack.ErrDamaged)
	})
}

func TestLoadRefusesAnotherBackend(t *testing.T) {
	mode.Need(t, mode.Checked)
	file := saved(compileUnder(t, tamarack.Config{}, []byte(savedSource)))
	engine := must(tamarack.NewEngine(tamarack.Config{Backend: tamarack.Interpreter}))
	rig{t, engine}.is(errorOf(engine.Load(file)), tamarack.ErrIncompatible)
}

// onlyEntry returns the one file in a cache folder.
func onlyEntry(t *testing.T, dir string) (string, os.FileInfo) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(paths) != 1 {
		t.Fatalf("the cache holds %q, want one entry", paths)
	}
	info := must(os.Stat(paths[0]))
	return paths[0], info
}

func TestCacheServesTextAndBinary(t *testing.T) {
	mode.Need(t, mode.Checked)
	parsed := must(wat.Parse([]byte(savedSource)))
	for _, source := range [][]byte{[]byte(savedSource), binary.Encode(parsed)} {
		config := tamarack.Config{CacheDir: t.TempDir()}
		cold := compileUnder(t, config, source)
		_, written := onlyEntry(t, config.CacheDir)
		warm := compileUnder(t, config, source)
		if _, read := onlyEntry(t, config.CacheDir); !os.SameFile(written, read) {
			t.Error("the entry was written again")
		}
		checkSaved(t, warm)
		if !bytes.Equal(saved(warm), saved(cold)) {
			t.Error("the cached module saves differently")
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := warm.Engine().Compile(cancelled, source); !errors.Is(err, context.Canceled) {
			t.Errorf("with a cancelled context: %v", err)
		}
	}
}

func TestCacheIgnoresAnotherModulesEntry(t *testing.T) {
	mode.Need(t, mode.Checked)
	ours, other := tamarack.Config{CacheDir: t.TempDir()}, tamarack.Config{CacheDir: t.TempDir()}
	compileUnder(t, ours, []byte(savedSource))
	compileUnder(t, other, []byte("(module)"))
	from, _ := onlyEntry(t, other.CacheDir)
	to, _ := onlyEntry(t, ours.CacheDir)
	check(os.Rename(from, to))
	checkSaved(t, compileUnder(t, ours, []byte(savedSource)))
}

func BenchmarkWarmCache(b *testing.B) {
	mode.Need(b, mode.Checked)
	source := must(os.ReadFile(filepath.Join(testenv.Corpus(b), "ruby.wasm")))
	config := tamarack.Config{CacheDir: b.TempDir()}
	compileUnder(b, config, source)
	for b.Loop() {
		compileUnder(b, config, source)
	}
}

// Compiled files are trusted, but one that was damaged before its checksum was taken must
// not bring down the process that loads it. No code is run.
func FuzzLoad(f *testing.F) {
	engine := must(tamarack.NewEngine(tamarack.Config{}))
	var saved bytes.Buffer
	check(must(engine.Compile(f.Context(), []byte(savedSource))).Save(&saved))
	// What names the build stays, so that inputs are good for any.
	head, tail, _ := bytes.Cut(saved.Bytes()[:saved.Len()-crc32.Size], []byte("\x00asm"))
	head = slices.Concat(head, []byte("\x00asm"))
	f.Add(tail)
	for at := 0; at < len(tail); at += 5 {
		f.Add(slices.Concat(tail[:at], []byte{^tail[at]}, tail[at+1:]))
	}
	f.Fuzz(func(t *testing.T, tail []byte) {
		data := slices.Concat(head, tail)
		module, err := engine.Load(stdbinary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))
		if err == nil {
			err = module.Save(io.Discard)
		} else if errors.Is(err, tamarack.ErrDamaged) {
			return
		}
		if err != nil {
			t.Errorf("an error of no known kind: %v", err)
		}
	})
}
