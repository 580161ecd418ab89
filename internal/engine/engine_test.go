package engine

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/tamarack/tamarack/internal/base/budget"
	"github.com/tamarack/tamarack/internal/compiler/translate"
	"github.com/tamarack/tamarack/internal/format/precompiled"
	"github.com/tamarack/tamarack/internal/runtime/cache"
	"github.com/tamarack/tamarack/internal/runtime/native"
	"github.com/tamarack/tamarack/internal/runtime/native/fiber"
)

var source = []byte(`(module (func (export "half") (param f32) (result f32) (f32.div (local.get 0) (f32.const 2))))`)

// everySetting returns all the settings that give different code on this machine.
func everySetting() (all []*Settings) {
	for _, semantics := range []translate.Semantics{{}, {Fuel: true}, {Deterministic: true}} {
		all = append(all, &Settings{Semantics: semantics, Memory: budget.DefaultLimit})
		if !native.Supported() {
			continue
		}
		for mode := native.BestMode(); mode <= fiber.SelfPolling; mode++ {
			all = append(all, &Settings{Native: true, Mode: mode, Semantics: semantics, Memory: budget.DefaultLimit})
		}
	}
	return all
}

func compileAndSave(t *testing.T, s *Settings) []byte {
	t.Helper()
	m, err := s.Compile(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if err := m.Save(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestAFileLoadsOnlyUnderItsOwnSettings(t *testing.T) {
	all := everySetting()
	for _, saver := range all {
		file := compileAndSave(t, saver)
		for _, loader := range all {
			want := precompiled.ErrIncompatible
			if loader == saver {
				want = nil
			}
			if _, err := loader.Load(file); !errors.Is(err, want) {
				t.Errorf("%+v loads the file of %+v: got %v, want %v", loader, saver, err, want)
			}
		}
	}
}

func TestSettingsThatShareACacheKeepTheirOwnCode(t *testing.T) {
	if !native.Supported() {
		t.Skip("skipped: only native code is cached")
	}
	folder := cache.Cache{Dir: t.TempDir(), Limit: 1 << 20}
	cached := 0
	for _, s := range everySetting() {
		want := compileAndSave(t, s)
		s.Cache = folder
		for _, state := range []string{"cold", "warm"} {
			if !bytes.Equal(compileAndSave(t, s), want) {
				t.Errorf("%+v gets other code from a %s cache", s, state)
			}
		}
		if _, err := s.loadEntry(s.entryFor(source)); (err == nil) != s.Native {
			t.Errorf("looking up the entry of %+v: %v", s, err)
		}
		if s.Native {
			cached++
		}
	}
	entries, err := os.ReadDir(folder.Dir)
	if err != nil || len(entries) < cached {
		t.Errorf("the cache has %d files for %d settings: %v", len(entries), cached, err)
	}
}

func TestVerifyingDoesWithoutTheCache(t *testing.T) {
	if !native.Supported() {
		t.Skip("skipped: only native code is cached")
	}
	folder := cache.Cache{Dir: t.TempDir(), Limit: 1 << 20}
	compileAndSave(t, &Settings{Native: true, Mode: native.BestMode(), Memory: budget.DefaultLimit, Verify: true, Cache: folder})
	if entries, _ := os.ReadDir(folder.Dir); len(entries) != 0 {
		t.Errorf("the cache holds %v", entries)
	}
}
