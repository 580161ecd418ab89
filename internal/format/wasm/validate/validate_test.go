package validate_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
)

// everyFeature is a valid module that draws on each proposal.
const everyFeature = `
(rec (type $node (sub (struct (field (mut i8)) (field (ref null $leaf)))))
     (type $leaf (sub final $node (struct (field (mut i8)) (field (ref null $leaf)) (field f64)))))
(type $bytes (array (mut i8)))
(type $refs (array (mut funcref)))
(type $unary (func (param i32) (result i32)))
(import "host" "log" (func $log (param i32)))
(import "host" "base" (global $base i32))
(table $calls 2 funcref)
(table $wide i64 1 2 (ref func) (ref.func $log))
(memory $shared 1 1 shared)
(memory $small i64 10 (pagesize 1))
(tag $oops (param i32))
(global $count (mut i32) (i32.add (global.get $base) (i32.const 1)))
(export "main" (func $main))
(elem (table $calls) (i32.const 0) func $main)
(elem $later funcref (ref.null func) (ref.func $loop))
(data $text "abc")
(data (memory $small) (i64.const 1) "d")
(func $main (type $unary) (local $n (ref $node))
  (local.set $n (struct.new_default $node))
  (struct.set $node 0 (local.get $n) (array.get_u $bytes (array.new_data $bytes $text (i32.const 0) (i32.const 3)) (i32.const 1)))
  (drop (block (result (ref $leaf)) (br_on_cast 0 (ref $node) (ref $leaf) (local.get $n)) (unreachable)))
  (drop (array.new_elem $refs $later (i32.const 0) (i32.const 2)))
  (table.set $wide (i64.const 0) (ref.func $loop))
  (call $log (i32.atomic.rmw8.add_u $shared (i32.const 0) (i32.const 1)))
  (call $log (i8x16.extract_lane_s 15 (v128.load $small (i64.const 0))))
  (memory.copy $small $shared (i64.const 0) (i32.const 0) (i32.const 1))
  (drop (drop (i64.mul_wide_u (i64.const 1) (i64.const 2))))
  (return_call_indirect $calls (type $unary) (local.get 0) (i32.const 0)))
(func $loop (loop (br_if 0 (global.get $count)) (br_table 0 1 (i32.const 0))))
(func $catch (result i32)
  try nop catch $oops drop rethrow 0 catch_all end
  try delegate 0
  (try_table (catch $oops 0) (throw $oops (i32.const 1)))
  (select (result i32) (i32.const 1) (i32.const 2) (i32.const 3)))`

func TestUsage(t *testing.T) {
	m, err := load(t, assemble(t, everyFeature))
	if err != nil {
		t.Fatal(err)
	}
	want := validate.Usage{
		Summaries:     []validate.Summary{validate.Calls | validate.TailCalls, validate.HasLoop, validate.HasTry},
		TableAccessed: []bool{false, true},
		RefFuncs:      []uint32{2},
		RuntimeTypes:  []uint32{0, 1, 2, 3, 4},
		CallSites:     []uint8{2, 0, 0, 0},
	}
	if !reflect.DeepEqual(m.Usage, want) {
		t.Errorf("got %+v, want %+v", m.Usage, want)
	}
	if err := roundTrip(t, m.Module); err != nil {
		t.Error(err)
	}

	cached, err := validate.Declarations(m.Module)
	if err != nil {
		t.Fatal(err)
	}
	cached.Usage = m.Usage
	if !reflect.DeepEqual(cached, m) {
		t.Errorf("declarations and usage give %+v, want %+v", cached, m)
	}
}

func TestInvalid(t *testing.T) {
	for source, want := range map[string]string{
		`(import "a" "b" (func)) (func (@name "a\1b[2J") (result i32) i64.const 1)`: `function 1 "a\x1b[2J" at offset 0x26: type mismatch: instruction requires [i32] but stack has [i64], at end`,

		`(func i32.const 1 f32.const 1 i32.add drop)`:                       "function 0 at offset 0x1e: type mismatch: instruction requires [i32 i32] but stack has [i32 f32], at i32.add",
		`(global i32 (i32.const 0)) (global i32 (global.get 1))`:            "global 1 at offset 0x12: unknown global 1",
		`(memory 1) (memory 2 1)`:                                           "memory 1 at offset 0xd: size minimum must not be greater than maximum",
		`(func (export "a") (export "a"))`:                                  `export 1 at offset 0x19: duplicate export name "a"`,
		`(func (param i32)) (start 0)`:                                      "start section at offset 0x15: start function must have type [] -> []",
		`(type (func)) (type (sub 0 (func)))`:                               "type 1 at offset 0xe: sub type 1 has final super type 0",
		`(type (sub 0 (func)))`:                                             "forward use of type 0",
		`(type (sub (func))) (type (sub 0 (func (param i32))))`:             "sub type 1 does not match super type 0",
		`(type (struct)) (func (type 0))`:                                   "expected func type but type 0 is struct type",
		`(memory 1 shared)`:                                                 "shared memory must have maximum",
		`(memory 0 (pagesize 2))`:                                           "invalid custom page size",
		`(table 1 (ref func))`:                                              "requires an initial value",
		`(global funcref (ref.null func)) (table 1 funcref (global.get 0))`: "unknown global 0",
		`(global (mut i32) (i32.const 0)) (global i32 (global.get 0))`:      "constant expression required",
		`(func ref.func 0 drop)`:                                            "undeclared function reference 0",
		`(func (local (ref i31)) (block (local.set 0 (ref.i31 (i32.const 0)))) (drop (local.get 0)))`: "uninitialized local 0",
		`(memory 1) (func (drop (i32.atomic.load align=1 (i32.const 0))))`:                            "atomic alignment must be natural",
		`(memory 1) (func (drop (i32.load offset=0x100000000 (i32.const 0))))`:                        "offset out of range",
		`(memory i64 1) (func (drop (i32.load (i32.const 0))))`:                                       "requires [i64] but stack has [i32]",
		`(func (drop (i64x2.extract_lane 2 (v128.const i64x2 0 0))))`:                                 "invalid lane index 2",
		`(func (result i32) unreachable ref.as_non_null)`:                                             "requires [i32] but stack has [(ref bot)]",
		`(func (block (result i32) (br_table 0 1 (i32.const 0) (i32.const 0))) drop)`:                 "br_table's default takes [] but label 0 takes [i32]",
		`(func (result i32) (if (result i32) (i32.const 0) (then (i32.const 0))))`:                    "an if without else",
		`(tag (param i32)) (func (try_table (catch 0 0)))`:                                            "the catch clause gives [i32]",
		`(func try rethrow 0 end)`:                                                                    "invalid rethrow label 0",
		`(func try delegate 1)`:                                                                       "unknown label 1",
		`(func (result i32) unreachable) (func return_call 0)`:                                        "its tail call returns [i32]",
		`(type (array i8)) (func unreachable array.get 0 drop)`:                                       "requires an unpacked field",
		`(type (array i8)) (func unreachable array.new_fixed 0 0xffffffff drop)`:                      "too many operands of array.new_fixed",
		`(func (param` + strings.Repeat(" i32", validate.MaxParams+1) + `))`:                          "too many parameters",
		`(func (param i32) (local` + strings.Repeat(" i32", validate.MaxLocals) + `))`:                "too many locals",
		subtypeChain(validate.MaxSubtypeDepth + 1):                                                    "too many types above this one",
		`(func (result` + strings.Repeat(" i32", 1000) + `)` + strings.Repeat(" call 0", 9000) + `)`:  "too many operands on the stack",
	} {
		_, err := load(t, assemble(t, source))
		if _, ok := errors.AsType[*validate.Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100s:\n got %v\nwant %s", source, err, want)
		}
	}
}

func subtypeChain(depth int) string {
	source := "(type (sub (struct)))"
	for i := range depth {
		source += fmt.Sprintf("(type (sub %d (struct)))", i)
	}
	return source
}

// withBodies returns a module of functions that take and give nothing.
func withBodies(bodies ...[]byte) *wasm.Module {
	m := &wasm.Module{Types: []wasm.DefType{{Final: true}}, Datas: []wasm.Data{{Mode: wasm.Passive}}}
	for _, code := range bodies {
		m.Funcs = append(m.Funcs, wasm.Func{Body: wasm.Expr{Code: code}})
	}
	return m
}

func TestMalformedBody(t *testing.T) {
	for code, want := range map[string]string{
		"\xff\x0b":             "illegal opcode ff",
		"\x02\x40\x0b":         "unexpected end of section or function",
		"\x0b\x0b":             "section size mismatch",
		"\x05\x0b":             "END opcode expected, found else",
		"\x06\x40\x19\x19\x0b": "END opcode expected, found catch_all",
		"\xfc\x09\x00\x0b":     "data count section required",
	} {
		_, err := load(t, binary.Encode(withBodies([]byte{0x0b}, []byte(code))))
		if e, ok := errors.AsType[*binary.Error](err); !ok || !e.InFunc || e.Func != 1 || !strings.Contains(e.Message, want) {
			t.Errorf("% x: got %v, want %s in function 1", code, err, want)
		}
	}
}

func TestLargeValidModules(t *testing.T) {
	const depth = 500_000
	nested := withBodies(slices.Concat(bytes.Repeat([]byte{0x02, 0x40}, depth), bytes.Repeat([]byte{0x0b}, depth+1)))
	// local.get 49999, i64.eqz, drop: a local far beyond those that are spelled out.
	sparse := withBodies([]byte{0x20, 0xcf, 0x86, 0x03, 0x50, 0x1a, 0x0b})
	sparse.Funcs[0].Locals = []wasm.Locals{{Count: validate.MaxLocals - 1, Type: wasm.I32}, {Type: wasm.F32}, {Count: 1, Type: wasm.I64}}
	for _, data := range [][]byte{binary.Encode(nested), binary.Encode(sparse), assemble(t, subtypeChain(validate.MaxSubtypeDepth))} {
		if _, err := load(t, data); err != nil {
			t.Error(err)
		}
	}
}

// manyBatches returns a module whose functions each call function 0 three times.
func manyBatches() *wasm.Module {
	body := append(bytes.Repeat([]byte{0x01}, 10_000), 0x10, 0, 0x10, 0, 0x10, 0, 0x0b)
	return withBodies(slices.Repeat([][]byte{body}, 100)...)
}

func TestWorkersAgree(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	m := manyBatches()
	m.Funcs[99].Body.Code = []byte{0x10, 1, 0x0b}
	valid, err := validate.Validate(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	if got := valid.CallSites[:3]; !slices.Equal(got, []uint8{255, 1, 0}) {
		t.Errorf("call sites: %v", got)
	}
	for i := 39; i < len(m.Funcs); i++ {
		m.Funcs[i].Locals = []wasm.Locals{{Count: 1, Type: wasm.Ref(9, true)}}
	}
	for range 20 {
		_, err := validate.Validate(t.Context(), m)
		if e, ok := errors.AsType[*validate.Error](err); !ok || e.Func != 39 {
			t.Fatalf("got %v, want a fault in function 39", err)
		}
	}
}

// expiring is a context that is cancelled once it has been consulted a few times.
type expiring struct {
	context.Context
	left int
}

func (c *expiring) Err() error {
	c.left--
	if c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationStopsOneLongBody(t *testing.T) {
	m := withBodies(append(bytes.Repeat([]byte{0x01}, 1<<20), 0x0b))
	if _, err := validate.Validate(&expiring{t.Context(), 5}, m); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

// Every instruction must have a typing rule, and in unreachable code a regular
// one must be valid as it stands.
func TestEveryInstructionIsChecked(t *testing.T) {
	for op := range wasm.Op(wasm.NumOps) {
		info := op.Info()
		if info.Name == "" {
			continue
		}
		in := wasm.Instr{Op: op, Type: wasm.AnyRef, From: wasm.AnyRef}
		for 2<<in.Align <= info.Width {
			in.Align++
		}
		m := withBodies(append(binary.AppendInstr([]byte{0x00}, &in), 0x00, 0x0b))
		m.Memories = []wasm.MemoryType{{}}
		_, err := validate.Validate(t.Context(), m)
		if err != nil && (info.Regular || strings.Contains(err.Error(), "unsupported")) {
			t.Errorf("%s: %v", op, err)
		}
	}
}

// checkAnyInput holds what must be true of all bytes: a typed error, or a valid
// module that survives encoding.
func checkAnyInput(t *testing.T, data []byte) {
	m, err := load(t, data)
	switch err.(type) {
	case nil:
		err = roundTrip(t, m.Module)
	case *binary.Error, *validate.Error:
		return
	}
	if err != nil {
		t.Fatalf("%v in % x", err, data)
	}
	binary.DecodeNames(m.Module)
	binary.BranchHints(m.Module)
}

func TestDamagedInput(t *testing.T) {
	data := assemble(t, everyFeature)
	for i, original := range data {
		checkAnyInput(t, data[:i])
		for _, b := range []byte{0, 1, 0x0b, 0x40, 0x63, 0x7f, 0x80, 0xff, original + 1, original - 1} {
			data[i] = b
			checkAnyInput(t, data)
		}
		data[i] = original
	}
}

func FuzzValidate(f *testing.F) {
	f.Add(assemble(f, everyFeature))
	f.Add(assemble(f, `(func (param i32) (@metadata.code.branch_hint "\01") (if (local.get 0) (then)))`))
	f.Fuzz(checkAnyInput)
}
