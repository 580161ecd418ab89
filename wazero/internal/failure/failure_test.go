package failure_test

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/definition"
	"github.com/tetratelabs/wazero/internal/failure"
	"github.com/tetratelabs/wazero/internal/host"
	"github.com/tetratelabs/wazero/internal/wasmtest"
	"github.com/tetratelabs/wazero/sys"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func says(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || err.Error() != want {
		t.Errorf("got %v\nwant %s", err, want)
	}
}

func instantiate(t *testing.T, source string, imports *tamarack.Imports) (*tamarack.Instance, error) {
	t.Helper()
	engine := must(tamarack.NewEngine(tamarack.Config{}))
	in, err := must(engine.Compile(t.Context(), []byte(source))).Instantiate(t.Context(), imports)
	if err == nil {
		t.Cleanup(func() { _ = in.Close() })
	}
	return in, err
}

var hostFunc = definition.OfHost("env", []*host.Func{{ExportName: "host", Name: "fail"}}).Func(0)

// run calls the export "main" of a module, whose import env.host runs body.
func run(t *testing.T, source string, body func(), debugInfo bool) error {
	t.Helper()
	imports := new(tamarack.Imports)
	imports.Define("env", "host", tamarack.HostProc0(func(*tamarack.Caller) (err error) {
		defer func() { err = failure.Recovered(recover(), hostFunc) }()
		body()
		return nil
	}))
	_, err := must(must(instantiate(t, source, imports)).Func("main")).Call(t.Context())
	return failure.OfCall(err, debugInfo)
}

func TestTraps(t *testing.T) {
	err := run(t, `(module $m
		(func $"red\1b[31m \"x\"" (param i32 f64) (result i64 externref) unreachable)
		(func (param v128) (result i32) (call 0 (i32.const 0) (f64.const 0)) unreachable)
		(func $main (export "main") (drop (call 1 (v128.const i64x2 0 0)))))`, nil, true)
	says(t, err, `wasm error: unreachable
wasm stack trace:
	m.red\x1b[31m "x"(i32,f64) (i64,externref)
	m.$1(unknown) i32
	m.main()`)
	if !errors.Is(err, failure.Trap(tamarack.TrapUnreachable)) || errors.Is(err, tamarack.TrapUnreachable) {
		t.Errorf("%v wraps the wrong reason", err)
	}

	says(t, run(t, `(table 1 funcref) (func (export "main") (call_indirect (i32.const 0)))`, nil, true),
		"wasm error: invalid table access\nwasm stack trace:\n\t.$0()")
	says(t, run(t, `(func (export "main") (call 0))`, nil, true), "stack overflow")
	says(t, run(t, `(tag) (func (export "main") (throw 0))`, nil, true), "wasm error: uncaught exception")
}

func TestLongTraceIsCut(t *testing.T) {
	err := run(t, `(import "env" "host" (func $host))
		(func $down (param i32) (if (local.get 0) (then (call $down (i32.sub (local.get 0) (i32.const 1)))) (else (call $host))))
		(func (export "main") (call $down (i32.const 50)))`, func() { panic("deep") }, true)
	says(t, err, "deep (recovered by wazero)\nwasm stack trace:\n\tenv.fail()"+
		strings.Repeat("\n\t.down(i32)", 29)+"\n\t... maybe followed by omitted frames")
}

func TestPanics(t *testing.T) {
	const source = `(import "env" "host" (func $host)) (func $main (export "main") (call $host))`
	const trace = "\nwasm stack trace:\n\tenv.fail()\n\t.main()"
	panicking := func(value any) error { return run(t, source, func() { panic(value) }, true) }

	says(t, panicking(42), "42 (recovered by wazero)"+trace)
	says(t, panicking(failure.Trap(tamarack.TrapIndirectCallType)), "wasm error: indirect call type mismatch"+trace)

	nested := panicking(panicking(io.EOF))
	says(t, nested, "EOF (recovered by wazero)"+trace+" (recovered by wazero)"+trace)
	if !errors.Is(nested, io.EOF) {
		t.Error("the cause is lost")
	}

	exit := sys.NewExitError(3)
	if err := panicking(exit); err != exit {
		t.Errorf("an exit became %v", err)
	}

	err := run(t, source, func() { clear(make([]int, 1)[len(trace):]) }, true)
	_, goStack, _ := strings.Cut(err.Error(), " (recovered by wazero)"+trace+"\n\nGo runtime stack trace:\n")
	if _, ok := errors.AsType[runtime.Error](err); !ok || !strings.Contains(goStack, "TestPanics.func") {
		t.Errorf("a runtime error became %v", err)
	}
}

// withDWARF has one unit, in which the addresses from 1 up to 5 are at C:\a.c:7:9, in a call
// that is inlined at line 20.
const withDWARF = `(module
	(func $main (export "main") unreachable)
	(@custom ".debug_abbrev"
		"\01\11\01" "\10\17" "\11\01" "\12\06" "\00\00"           ;; a unit: its lines, start and length
		"\02\2e\01" "\11\01" "\12\06" "\00\00"                    ;; a function
		"\03\1d\00" "\11\01" "\12\06" "\58\0b" "\59\0b" "\00\00"  ;; an inlined call, with its file and line
		"\00")
	(@custom ".debug_info" "\2a\00\00\00" "\04\00" "\00\00\00\00" "\04"
		"\01" "\00\00\00\00" "\01\00\00\00" "\04\00\00\00"
		"\02" "\01\00\00\00" "\04\00\00\00"
		"\03" "\01\00\00\00" "\04\00\00\00" "\01" "\14"
		"\00\00")
	(@custom ".debug_line" "\35\00\00\00" "\04\00" "\1e\00\00\00"
		"\01\01\01\fb\0e\0d" "\00\01\01\01\01\00\00\00\01\00\00\01"  ;; parameters, and the lengths of opcodes
		"\00" "C:\\a.c\00\00\00\00" "\00"                            ;; no folder, and one file
		"\00\05\02\01\00\00\00" "\03\06" "\05\09" "\01"              ;; address 1, line 7, column 9
		"\02\04" "\00\01\01"))`

func TestSourceLines(t *testing.T) {
	const plain = "wasm error: unreachable\nwasm stack trace:\n\t.main()"
	says(t, run(t, withDWARF, nil, false), plain)
	says(t, run(t, withDWARF, nil, true), plain+"\n\t\t0x3: C:\\a.c:7:9 (inlined)\n\t\t     C:\\a.c:20")
}

func TestOfCompile(t *testing.T) {
	compile := func(features api.CoreFeatures, module []byte) error {
		engine := must(tamarack.NewEngine(tamarack.Config{Features: definition.Features(features)}))
		return failure.OfCompile(engine.Validate(t.Context(), module))
	}
	for module, want := range map[string]string{
		"":                        "invalid magic number",
		"text":                    "invalid magic number",
		"\x00as":                  "invalid magic number",
		"\x00wasm\x00\x00\x00":    "invalid magic number",
		"\x00asm":                 "invalid version header",
		"\x00asm\x02\x00\x00\x00": "invalid version header",
	} {
		says(t, failure.CheckHeader([]byte(module)), want)
		says(t, compile(api.CoreFeaturesV2, []byte(module)), want)
	}
	says(t, failure.CheckHeader([]byte("(module)")), "invalid magic number")

	for source, want := range map[string]string{
		`(func (drop (i32.extend8_s (i32.const 0))))`: `function 0 at offset 0x19: i32.extend8_s invalid as feature "sign-extension-ops" is disabled`,
		`(type (func (result i32 i32)))`:              `multiple result types invalid as feature "multi-value" is disabled`,
		`(memory 1 1 shared)`:                         `shared memory requested but threads feature not enabled`,
		`(memory i64 1)`:                              `a 64-bit memory invalid as feature "memory64" is not part of wazero's API`,
		`(func try end)`:                              `recompile with wasm-opt --translate-to-exnref`,
		`(func (result i32))`:                         `type mismatch`,
	} {
		if err := compile(api.CoreFeaturesV1, wasmtest.Binary(t, source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

func TestOfLink(t *testing.T) {
	exporter := must(instantiate(t, `(func (export "f") (param i32 i64)) (global (export "g") i32 (i32.const 0))
		(table (export "t") 1 funcref) (memory (export "m") 1) (memory (export "m2") 1 5)`, nil))
	imports := new(tamarack.Imports)
	imports.DefineInstance("env", exporter)
	for source, want := range map[string]string{
		`(import "env" "x" (func))`:               `"x" is not exported in module "env"`,
		`(import "env" "g" (func))`:               `export "g" in module "env" is a global, not a func`,
		`(import "env" "f" (func (result f32)))`:  `import func[env.f]: signature mismatch: v_f32 != i32i64_v`,
		`(import "env" "g" (global (mut i32)))`:   `import global[env.g]: mutability mismatch: true != false`,
		`(import "env" "g" (global i64))`:         `import global[env.g]: value type mismatch: i64 != i32`,
		`(import "env" "t" (table 1 externref))`:  `import table[env.t]: table type mismatch: externref != funcref`,
		`(import "env" "t" (table 2 funcref))`:    `import table[env.t]: minimum size mismatch: 2 > 1`,
		`(import "env" "t" (table 1 2 funcref))`:  `import table[env.t]: maximum size mismatch: 2, but actual has no max`,
		`(import "env" "m" (memory 1 2))`:         `import memory[env.m]: maximum size mismatch: 2 < 65536`,
		`(import "env" "m2" (memory 1 2))`:        `import memory[env.m2]: maximum size mismatch: 2 < 5`,
		`(import "env" "m2" (memory 1 5 shared))`: `import memory[env.m2]: shared mismatch: true != false`,

		`(memory 0) (data "") (data (i32.const 0) "a")`:   `data[1]: out of bounds memory access`,
		`(table 0 funcref) (func) (elem (i32.const 0) 0)`: `element[0]: invalid table access`,
	} {
		store := exporter.Store()
		_, err := store.Instantiate(t.Context(), must(store.Engine().Compile(t.Context(), []byte(source))), imports)
		says(t, failure.OfLink(err), want)
	}

	_, trap := instantiate(t, `(func unreachable) (start 0)`, nil)
	if failure.OfLink(trap) != trap {
		t.Error("the trap of a start function has changed")
	}
}
