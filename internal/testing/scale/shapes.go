// Package scale holds modules that grow in one dimension, or in two at once, and the
// tests that ten times the module costs about ten times as much.
package scale

import (
	"strconv"
	"strings"
)

// A Shape is a family of modules. Each exports a function "f", which takes an i32 and
// returns soon if that is zero.
type Shape struct {
	Name string
	// Product marks a shape in which two dimensions grow that compilers multiply. A
	// large one may be refused.
	Product bool
	// source is text in which {...} stands for n copies, and <...> for n/10, as a
	// signature holds fewer. Within them # is the copy's number, and @ one more.
	source string
}

// Text returns the module of size n.
func (s Shape) Text(n int) []byte {
	var out []byte
	rest := prelude + s.source + ")"
	for {
		at := strings.IndexAny(rest, "{<")
		if at < 0 {
			return append(out, rest...)
		}
		count, closer := n, "}"
		if rest[at] == '<' {
			count, closer = n/10, ">"
		}
		out = append(out, rest[:at]...)
		part, after, _ := strings.Cut(rest[at+1:], closer)
		out = appendCopies(out, part, count)
		rest = after
	}
}

func appendCopies(out []byte, part string, count int) []byte {
	for i := range count {
		numbered := strings.ReplaceAll(part, "#", strconv.Itoa(i))
		numbered = strings.ReplaceAll(numbered, "@", strconv.Itoa(i+1))
		out = append(out, numbered...)
		out = append(out, ' ')
	}
	return out
}

// The pieces that shapes share. No optimizer can see through the call in opaque.
const (
	prelude = `(module (memory (export "memory") 1) (global $g (export "g") (mut i32) (i32.const 0)) (tag $e (param i32))
		(type $box (struct (field (mut i32)))) (table $t (export "t") 1 funcref) (elem (i32.const 0) $nothing) (func $nothing)
		(global $r (export "r") (mut (ref null $box)) (ref.null $box))`
	f       = `(func (export "f") (param $p i32) `
	opaque  = `(call_indirect (i32.const 0))`
	effect  = `(i32.store offset=# (local.get $p) (local.get $p))`
	diamond = `(if (i32.load (local.get $p)) (then ` + effect + `))`
	locals  = `{(local $x# i32)}`
	define  = `{(local.set $x# (i32.load offset=# (local.get $p)))}`
	use     = `{(i32.store offset=# (local.get $p) (local.get $x#))}`
	refs    = `{(local $x# (ref null $box))} {(local.set $x# (struct.new $box (local.get $p)))}`
	useRefs = `{(global.set $r (local.get $x#))}`
	loadOne = `(local.set $x# (i32.load offset=# (local.get $p)))`
	wide    = `(type $wide (func (param <i32>) (result <i32>)))`
	spread  = `<(i32.load offset=# (local.get $p))>`
	gather  = `<(global.set $g)>`
)

// Shapes lists them all. Each is valid up to a size of 10,000.
var Shapes = []Shape{
	{"straight", false, f + `{(local.set $p (i32.mul (i32.xor (local.get $p) (i32.const #)) (local.get $p)))} (global.set $g (local.get $p)))`},
	{"narrowed chain", false, f + `(local $x i64) (local.set $x (i64.load (local.get $p)))
		{(i32.store8 offset=# (i32.wrap_i64 (local.tee $x (i64.and (i64.add (local.get $x) (i64.const 2)) (i64.const -2)))) (i32.const 0))})`},
	{"stores", false, f + `{` + effect + ` (global.set $g (i32.load offset=@ (local.get $p)))})`},
	{"constants", false, f + `{(f64.store (local.get $p) (f64.add (f64.load (local.get $p)) (f64.const #.5)))})`},
	{"blocks", false, f + `{` + diamond + `})`},
	{"nested blocks", false, f + `{block (br_if 0 (i32.load (local.get $p))) ` + effect + `} {end ` + effect + `})`},
	{"nested ifs", false, f + `{(i32.load offset=# (local.get $p)) if} {` + effect + ` end})`},
	{"empty blocks", false, f + `{block (br_if 0 (local.get $p))} {end})`},
	{"dead branches", false, f + `(local $x i32) block {(local.set $x (i32.const #)) (br_if 0 (i32.const 0))} end (global.set $g (local.get $x)))`},
	{"loops", false, f + `{(loop ` + effect + ` (br_if 0 (i32.load (local.get $p))))})`},
	{"nested loops", false, f + `{loop ` + effect + `} {(br_if 0 (i32.load (local.get $p))) end})`},
	{"back edges", false, f + `(loop {` + effect + ` (br_if 0 (i32.load (local.get $p)))}))`},
	{"exits of nested loops", false, f + `(block $out {loop ` + effect + `} {(br_if $out (i32.load offset=4 (local.get $p))) (br_if 0 (i32.load (local.get $p))) end}))`},
	{"invariants of nested loops", false, f + `{loop} {(i32.store (local.get $p) (i32.mul (local.get $p) (i32.const #)))} {(br_if 0 (i32.load (local.get $p))) end})`},
	{"predecessors", false, f + `(local $x i32) (block {` + `(local.set $x (i32.load offset=# (local.get $p))) (br_if 0 (local.get $x))}) (global.set $g (local.get $x)))`},
	{"threaded jumps", false, f + `(local $x i32) (block {(local.set $x (i32.const #)) (br_if 0 (i32.load offset=# (local.get $p)))}) (if (local.get $x) (then ` + opaque + `)))`},
	{"threaded jumps to one label", false, f + `(local $x i32) (block {(local.set $x (i32.load offset=# (local.get $p)))
		(br_if 0 (if (result i32) (local.get $x) (then (i32.const 1)) (else (i32.load (local.get $p)))))}) (global.set $g (local.get $x)))`},
	{"table entries", false, f + `(block (block (br_table {0 1} 0 (local.get $p))) ` + opaque + `))`},
	{"table targets", false, f + `{block} (br_table {#} (local.get $p)) {end ` + effect + `})`},
	{"dispatch loop", false, f + `(local $pc i32) (local.set $pc (local.get $p)) loop $top {block} (br_table {#} (local.get $pc))
		{end (local.set $pc (i32.const @)) (br_if $top (i32.load (local.get $p)))} end)`},
	{"irreducible", false, f + `(local $pc i32) (local.set $pc (local.get $p)) loop $top {block} (br_table {#} (local.get $pc))
		{end (if (i32.load (local.get $p)) (then (local.set $pc (i32.shr_u (i32.const #) (i32.const 1))) (br $top)))} end)`},
	{"live values", false, f + locals + define + opaque + use + `)`},
	{"operands", false, f + `{(i32.load offset=# (local.get $p))} {(global.set $g)})`},
	{"phis", false, f + locals + `(if (local.get $p) (then ` + define + `))` + use + `)`},
	{"rotated phis", false, f + `(local $x0 i32) {(local $x@ i32)}` + define + `(loop {(local.set $x# (local.get $x@))} (br_if 0 (i32.load (local.get $p))))` + use + `)`},
	{"short locals", false, f + locals + `{(if (i32.load (local.get $p)) (then ` + loadOne + `) (else (local.set $x# (i32.const 1)))) (global.set $g (local.get $x#))})`},
	{"calls", false, f + `{` + opaque + `})`},
	{"allocations", false, f + `{(global.set $r (struct.new $box (i32.const #)))})`},
	{"handlers", false, f + `{(block (try_table (catch_all 0) ` + opaque + `))})`},
	{"nested handlers", false, f + `{block (result i32) try_table (catch $e 0) ` + opaque + `} {end (i32.const #) end (global.set $g)})`},
	{"clauses", false, `{(tag $e#)}` + f + `(block (try_table {(catch $e# 0)} ` + opaque + `)))`},
	{"calls in a handler", false, f + `(block (try_table (catch_all 0) {` + opaque + `})))`},
	{"parameters", false, wide + `(func $wide (export "w") (type $wide) <(local.get #)>)` + f + spread + `(call $wide)` + gather + `)`},
	{"fields", false, `(type $s (struct {(field (mut i32))}))` + f + `(local $s (ref $s)) (local.set $s (struct.new_default $s))
		{(struct.set $s # (local.get $s) (local.get $p)) (global.set $g (struct.get $s # (local.get $s)))})`},
	{"array operands", false, `(type $a (array i32))` + f + `(drop (array.new_fixed $a 1 (local.get $p))) {(drop (array.new_fixed $a 2 (local.get $p) (i32.const #)))})`},
	{"types", false, `(type $s0 (struct)) {(type $s@ (struct (field (ref null $s#))))}` + f + `{(drop (struct.new_default $s@))})`},
	{"recursive types", false, `(rec (type $s0 (struct)) {(type $s@ (struct (field (ref null $s#))))})` + f + `{(drop (struct.new_default $s@))})`},
	{"functions", false, `{(func $f# (export "f#") (param $p i32) ` + effect + `)}` + f + `{(call $f# (local.get $p))})`},
	{"inlined chain", false, `(func $f0) {(func $f@ (if (global.get $g) (then (call $f#) (call $f#) (call $f#))))}` + f + `{(call $f@)})`},
	{"globals", false, `{(global $g# (mut i32) (i32.const #))}` + f + `{(global.set $g# (i32.add (global.get $g#) (local.get $p)))})`},
	{"segments", false, `{(data (i32.const #) "a") (elem (i32.const 0) $nothing)}` + f + `)`},

	{"locals x blocks", true, f + locals + define + `{` + diamond + `}` + use + `)`},
	{"unset locals x blocks", true, f + locals + `{` + diamond + ` (global.set $g (local.get $x#))})`},
	{"operands x blocks", true, f + `{(i32.load offset=# (local.get $p))} {` + diamond + `} {(global.set $g)})`},
	{"locals x nested loops", true, f + locals + `{loop} {(local.set $x# (i32.add (local.get $x#) (i32.const 1)))} {(br_if 0 (i32.load (local.get $p))) end}` + use + `)`},
	{"unchanged locals x nested loops", true, f + locals + define + `{loop ` + effect + `} {(br_if 0 (i32.load (local.get $p))) end}` + use + `)`},
	{"operands x nested loops", true, f + `{(i32.load offset=# (local.get $p))} {loop ` + effect + `} {(br_if 0 (i32.load (local.get $p))) end} {(global.set $g)})`},
	{"phis x predecessors", true, f + locals + `(block {` + loadOne + ` (br_if 0 (local.get $x#))})` + use + `)`},
	{"phis x table targets", true, f + locals + define + `{block} (br_table {#} (local.get $p)) {end ` + loadOne + `}` + use + `)`},
	{"values x calls", true, f + locals + define + `{` + opaque + `}` + use + `)`},
	{"references x calls", true, f + `{(global.get $r) ` + opaque + `} {(global.set $r)})`},
	{"references x blocks", true, f + `{(global.get $r) (global.set $r (struct.new_default $box))} {` + diamond + `} {(global.set $r)})`},
	{"references x allocations", true, f + refs + useRefs + `)`},
	{"locals x handlers", true, f + locals + `(block (try_table (catch_all 0) {` + loadOne + opaque + `}))` + use + `)`},
	{"operands x handlers", true, f + `{(i32.load offset=# (local.get $p))} {(block (try_table (catch_all 0) ` + opaque + `))} {(global.set $g)})`},
	{"parameters x calls", true, wide + `(func $wide (export "w") (type $wide) <(local.get #)>)` + f + spread + `{(call $wide)}` + gather + `)`},
	{"parameters x functions", true, wide + `{(func (export "w#") (type $wide) unreachable)}` + f + `)`},
	{"results x branches", true, wide + f + spread + `(block (type $wide) {(br_if 0 (i32.load (local.get $p)))})` + gather + `)`},
	{"results x table targets", true, wide + f + spread + `{block (type $wide)} (br_table {#} (local.get $p)) {end}` + gather + `)`},
	{"payload x clauses", true, `(type $many (func (result <i32>))) (tag $many (param <i32>))` + f +
		`(block (type $many) (try_table {(catch $many 0)} ` + opaque + `) return)` + gather + `)`},
	{"fields x allocations", true, `(type $s (struct {(field i32)}))` + f + `(if (local.get $p) (then {(drop (struct.new_default $s))})))`},
	{"signatures x table entries", true, `(type $s0 (struct)) {(type $s@ (struct (field (ref null $s#)))) (type $f# (func (param (ref null $s#))))}
		(elem (i32.const 0) $nothing)` + f + `(if (local.get $p) (then {(call_indirect (type $f#) (ref.null none) (local.get $p))})))`},
}
