package tamarack_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/format/wasm/script"
	"github.com/tamarack/tamarack/internal/testing/testenv"
	"github.com/tamarack/tamarack/wasm"
)

func engineWith(features wasm.Features) *tamarack.Engine {
	return must(tamarack.NewEngine(tamarack.Config{Features: features}))
}

// refusedFeature returns the feature that err blames, or zero.
func refusedFeature(err error) wasm.Features {
	if fault, ok := errors.AsType[*tamarack.ValidationError](err); ok {
		return fault.Feature
	}
	return 0
}

const typedRefs = wasm.ReferenceTypes | wasm.FunctionReferences

// featureUses are modules with exactly the features that they need.
var featureUses = []struct {
	needs  wasm.Features
	source string
}{
	{0, `(func $f) (table 1 funcref) (elem (i32.const 0) $f) (memory 1) (data (i32.const 0) "a") (global (mut i32) (i32.const 0))`},
	{0, `(import "a" "b" (global $g i32)) (global i32 (global.get $g)) (func (result i32) (block (result i32) (i32.const 0)))`},
	{wasm.MutableGlobals, `(import "a" "b" (global (mut i32)))`},
	{wasm.MutableGlobals, `(global (export "g") (mut i32) (i32.const 0))`},
	{wasm.SignExtension, `(func (drop (i64.extend32_s (i64.const 0))))`},
	{wasm.SaturatingTrunc, `(func (drop (i64.trunc_sat_f64_u (f64.const 0))))`},
	{wasm.MultiValue, `(type (func (result i32 i32)))`},
	{wasm.MultiValue, `(func (i32.const 0) (block (param i32) drop))`},
	{wasm.BulkMemory, `(memory 1) (func unreachable memory.fill)`},
	{wasm.BulkMemory, `(table 1 funcref) (func unreachable table.copy)`},
	{wasm.BulkMemory, `(data "a")`},
	{wasm.BulkMemory, `(memory 1) (data (i32.const 0) "a") (func (data.drop 0))`},
	{wasm.BulkMemory, `(func $f) (elem func $f)`},
	{wasm.BulkMemory | wasm.ReferenceTypes, `(table 1 funcref) (elem (i32.const 0) funcref (ref.null func))`},
	{wasm.ReferenceTypes, `(table 1 externref)`},
	{wasm.ReferenceTypes, `(table 1 funcref) (table 1 funcref)`},
	{wasm.ReferenceTypes, `(table 1 funcref) (func (drop (table.size)))`},
	{wasm.ReferenceTypes, `(func (local funcref))`},
	{wasm.ReferenceTypes, `(func unreachable select (result i32) drop)`},
	{wasm.SIMD, `(func (param v128))`},
	{wasm.SIMD, `(func (drop (block (result v128) unreachable)))`},
	{wasm.SIMD, `(func (drop (i32x4.splat (i32.const 0))))`},
	{wasm.SIMD, `(memory 1) (func (drop (v128.load (i32.const 0))))`},
	{wasm.SIMD | wasm.RelaxedSIMD, `(func (param v128) (drop (i32x4.relaxed_trunc_f32x4_s (local.get 0))))`},
	{wasm.ExtendedConst, `(global i32 (i32.add (i32.const 1) (i32.const 2)))`},
	{wasm.ExtendedConst, `(global $g i32 (i32.const 1)) (global i32 (global.get $g))`},
	{wasm.TailCalls, `(func (return_call 0))`},
	{wasm.TailCalls | wasm.FunctionReferences, `(type $t (func)) (func unreachable (return_call_ref $t))`},
	{wasm.Exceptions, `(tag) (func (try_table (throw 0)))`},
	{wasm.Exceptions | wasm.ReferenceTypes, `(global exnref (ref.null exn))`},
	{wasm.LegacyExceptions, `(func try catch_all end)`},
	{wasm.MultiMemory, `(import "a" "b" (memory 1)) (memory 1)`},
	{wasm.Memory64, `(memory i64 1)`},
	{wasm.Memory64, `(table i64 1 funcref)`},
	{typedRefs, `(func (param (ref extern)))`},
	{typedRefs, `(type $t (func)) (func (local (ref null $t)))`},
	{typedRefs, `(table 1 funcref (ref.null func))`},
	{wasm.GC, `(type (struct))`},
	{wasm.GC, `(type (sub (func)))`},
	{wasm.GC, `(rec (type (func)) (type (func)))`},
	{wasm.GC, `(func (drop (ref.i31 (i32.const 0))))`},
	{wasm.GC | wasm.ReferenceTypes, `(func (param anyref))`},
	{wasm.GC | typedRefs, `(type $t (func (param (ref $t))))`},
	{wasm.Threads, `(memory 1 1 shared)`},
	{wasm.Threads, `(memory 1) (func (drop (i32.atomic.load (i32.const 0))))`},
	{wasm.Threads, `(func atomic.fence)`},
	{wasm.CustomPageSizes, `(memory 1 (pagesize 1))`},
	{wasm.WideArithmetic, `(func unreachable i64.add128 drop drop)`},
}

func TestEachFeatureIsNeededAndEnough(t *testing.T) {
	covered := wasm.Core
	for _, use := range featureUses {
		covered |= use.needs
		source := []byte("(module " + use.source + ")")
		if err := engineWith(wasm.Core|use.needs).Validate(t.Context(), source); err != nil {
			t.Errorf("%s with %v: %v", source, use.needs, err)
		}
		for rest := use.needs; rest != 0; rest &= rest - 1 {
			feature := rest & -rest
			err := engineWith(wasm.Core|use.needs&^feature).Validate(t.Context(), source)
			if refusedFeature(err) != feature {
				t.Errorf("%s without %v: %v", source, feature, err)
			}
		}
	}
	if covered != wasm.AllFeatures {
		t.Errorf("no module uses %v", wasm.AllFeatures&^covered)
	}
}

const extends = `(module
  (func $widen (param i32) (result i32)
    (i32.extend8_s (local.get 0))))`

func TestRefusalNamesFeatureAndPlace(t *testing.T) {
	r := rig{T: t}
	_, err := engineWith(wasm.Wasm1).Compile(t.Context(), []byte(extends))
	r.says(err, `3:6: invalid module: function 0 "widen" at offset 0x1b: feature "sign-extension" is disabled: found i32.extend8_s`)
	r.equal(must(tamarack.NewEngine(tamarack.Config{})).Config().Features, wasm.AllFeatures)
	r.says(errorOf(tamarack.NewEngine(tamarack.Config{Features: 1 << 31})), "unknown features 0x80000000")
}

func TestSavedModulesAreHeldToTheFeatures(t *testing.T) {
	eachBackend(t, tamarack.Config{CacheDir: t.TempDir()}, func(r rig) {
		var saved bytes.Buffer
		check(r.compile(extends).Save(&saved))
		for features, want := range map[wasm.Features]wasm.Features{wasm.Wasm1: wasm.SignExtension, wasm.Wasm2: 0} {
			config := r.engine.Config()
			config.Features = features
			engine := must(tamarack.NewEngine(config))
			for _, err := range []error{errorOf(engine.Load(saved.Bytes())), errorOf(engine.Compile(r.Context(), []byte(extends)))} {
				r.equal(refusedFeature(err), want)
				r.equal(err == nil, want == 0)
			}
		}
	})
}

// TestFeatureSetsOnTheSuite gives each valid module of some scripts to a set that must
// take them all, and to an older one that must refuse some for one feature.
func TestFeatureSetsOnTheSuite(t *testing.T) {
	suite := testenv.Spec(t)
	for _, c := range []struct {
		scripts        string
		enough, tooOld wasm.Features
		blamed         wasm.Features
	}{
		{"*.wast", wasm.Wasm3, wasm.Wasm2, wasm.GC},
		{"f[36][24]*.wast", wasm.Wasm1, 0, 0},
		{"i[36][24].wast", wasm.Wasm2, wasm.Wasm1, wasm.SignExtension},
		{"conversions.wast", wasm.Wasm2, wasm.Wasm1, wasm.SaturatingTrunc},
		{"block.wast", wasm.Wasm2, wasm.Wasm1, wasm.MultiValue},
		{"memory_copy.wast", wasm.Wasm2, wasm.Wasm1, wasm.BulkMemory},
		{"table_get.wast", wasm.Wasm2, wasm.Wasm1, wasm.ReferenceTypes},
		{"simd_[fi]*.wast", wasm.Wasm2, wasm.Wasm1, wasm.SIMD},
		{"*relaxed*.wast", wasm.Wasm2 | wasm.RelaxedSIMD, wasm.Wasm2, wasm.RelaxedSIMD},
		{"return_call.wast", wasm.Wasm2 | wasm.TailCalls, wasm.Wasm2, wasm.TailCalls},
		{"call_ref.wast", wasm.Wasm2 | wasm.FunctionReferences, wasm.Wasm2, wasm.FunctionReferences},
		{"throw*.wast", wasm.Wasm2 | wasm.Exceptions, wasm.Wasm2, wasm.Exceptions},
		{"address64.wast", wasm.Wasm1 | wasm.Memory64, wasm.Wasm2, wasm.Memory64},
		{"legacy/*.wast", wasm.Wasm2 | wasm.TailCalls | wasm.LegacyExceptions, wasm.Wasm3, wasm.LegacyExceptions},
		{"proposals/threads/*.wast", wasm.Wasm2 | wasm.Threads, wasm.Wasm3, wasm.Threads},
		{"proposals/custom-page-sizes/*.wast", wasm.Wasm3 | wasm.CustomPageSizes, wasm.Wasm3, wasm.CustomPageSizes},
		{"proposals/wide-arithmetic/*.wast", wasm.Wasm2 | wasm.WideArithmetic, wasm.Wasm3, wasm.WideArithmetic},
	} {
		enough, tooOld := engineWith(c.enough), engineWith(c.tooOld)
		modules := validModules(t, filepath.Join(suite, c.scripts))
		var blamed wasm.Features
		for place, module := range modules {
			if err := enough.Validate(t.Context(), module); err != nil {
				t.Errorf("%s with %v: %v", place, c.enough, err)
			}
			err := tooOld.Validate(t.Context(), module)
			feature := refusedFeature(err)
			if err != nil && c.tooOld.Has(feature) {
				t.Errorf("%s with %v: %v", place, c.tooOld, err)
			}
			blamed |= feature
		}
		if len(modules) == 0 || !blamed.Has(c.blamed) {
			t.Errorf("%s has %d modules, refused for %v; want %v", c.scripts, len(modules), blamed, c.blamed)
		}
	}
}

// validModules returns, by file and line, the valid modules of the scripts that match a pattern.
func validModules(t *testing.T, pattern string) map[string][]byte {
	t.Helper()
	modules := map[string][]byte{}
	for _, path := range must(filepath.Glob(pattern)) {
		for _, command := range must(script.Parse(must(os.ReadFile(path)))) {
			if command.Module != nil && !strings.HasPrefix(command.Kind.String(), "assert") {
				modules[fmt.Sprint(filepath.Base(path), ":", command.Line)] = must(command.Module.Binary())
			}
		}
	}
	return modules
}
