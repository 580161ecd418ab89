package loopgen

import "strings"

// A rule is an expression in the text format with holes. T stands for the rule's type.
//
//	{i32}, {T}   an expression of that type
//	{operand}    an expression, a constant or an invariant
//	{arm}        an operand that is evaluated conditionally
//	{exact}      an expression whose NaNs have defined bits
//	{x}, {y}     an expression the first time, and then its value
//	{c}, {d}     a constant, the same each time
//	{t}          the name of a new local
//	{if}         a condition
//	{count}      a shift count
//	{lanes}      the immediates of a shuffle
//	{sum}        a reduction's accumulator
//	{a|b}        one of the words
//
// A hole such as {x:f32} has another type than T.

// The classes of types, which share rules.
const (
	integer = iota
	float
	vector
	classes // their number
)

func class(typ string) int {
	switch {
	case typ == v128:
		return vector
	case isFloat(typ):
		return float
	}
	return integer
}

const (
	intOrder   = "{lt_s|lt_u|gt_s|gt_u|le_s|le_u|ge_s|ge_u}"
	intTest    = "{eq|ne|lt_s|lt_u|gt_s|gt_u|le_s|le_u|ge_s|ge_u}"
	floatOrder = "{lt|gt|le|ge}"
	floatTest  = "{eq|ne|lt|gt|le|ge}"
	shape      = "{i8x16|i16x8|i32x4|i64x2}"
	shortShape = "{i8x16|i16x8|i32x4}"
)

// withoutNaNs clears the lanes of a vector that are NaNs.
func withoutNaNs(shape, value string) string {
	return "(v128.and (local.tee {t} " + value + ") (" + shape + ".eq (local.get {t}) (local.get {t})))"
}

// clamp limits a value on both sides, with comparisons that have the given suffix.
func clamp(low, high, suffix string) string {
	below := "(select {x} " + high + " (T.lt" + suffix + " {x} " + high + "))"
	return "(select (local.tee {t} " + below + ") " + low + " (T.gt" + suffix + " (local.get {t}) " + low + "))"
}

var operators = [classes][]string{
	integer: {
		"(T.{add|sub} {T} {operand})", "(T.{add|sub} {operand} {T})", "(T.add {T} {T})", "(T.mul {T} {operand})",
		"(T.{and|or|xor} {T} {operand})", "(T.{and|or|xor} {T} {operand})",
		"(T.{shl|shr_s|shr_u} {T} {count})", "(T.{shl|shr_s|shr_u|rotl|rotr} {T} {count})",
		"(T.{extend8_s|extend16_s} {T})",
		"(T.{div_s|div_u|rem_s|rem_u} {T} (T.const {2|3|7|8|10|255|256|1000|65535|-3}))",
		"(select {x} {y} (T." + intOrder + " {x} {y}))", "(select {x} {y} (T." + intOrder + " {y} {x}))",
		"(select {x} {c} (T." + intOrder + " {x} {c}))", "(select {c} {x} (T." + intOrder + " {x} {c}))",
		clamp("{c}", "{d}", "{_s|_u}"),
		"(T.sub (T.xor {x} (local.tee {t} (T.shr_s {x} (T.const {63|63|63|15})))) (local.get {t}))",
	},
	float: {
		"(T.{add|sub|mul|div} {T} {operand})", "(T.{add|sub|mul|div} {operand} {T})", "(T.add (T.mul {T} {operand}) {T})",
		"(T.{min|max} {T} {operand})", "(T.{sqrt|abs|neg} {T})", "(T.{ceil|floor|trunc|nearest} {T})",
		"(T.copysign {operand} {exact})",
		"(select {x} {y} (T." + floatOrder + " {x} {y}))", "(select {x} {y} (T." + floatOrder + " {y} {x}))",
		"(select {c} {x} (T." + floatOrder + " {x} {c}))", clamp("{c}", "{d}", ""),
	},
	vector: {
		"(" + shape + ".{add|sub} {T} {operand})", "({i16x8|i32x4|i64x2}.mul {T} {operand})",
		"(v128.{and|or|xor|andnot} {T} {operand})", "(v128.not {T})", "(" + shape + ".{neg|abs} {T})",
		"(" + shape + ".{shl|shr_s|shr_u} {T} {count:i32})",
		"(" + shortShape + ".{min_s|min_u|max_s|max_u} {T} {operand})",
		"({i8x16|i16x8}.{add_sat_s|add_sat_u|sub_sat_s|sub_sat_u|avgr_u} {T} {operand})",
		"(" + shortShape + "." + intTest + " {T} {operand})", "(i64x2.{eq|ne|lt_s|gt_s|le_s|ge_s} {T} {operand})",
		"({f32x4|f64x2}." + floatTest + " {T} {operand})", "(v128.bitselect {T} {operand} {T})",
		"(i8x16.shuffle {lanes} {T} {operand})",
		"({i8x16.narrow_i16x8|i16x8.narrow_i32x4}_{s|u} {T} {T})",
		"(i16x8.extend_{low|high}_i8x16_{s|u} {T})", "(i32x4.extend_{low|high}_i16x8_{s|u} {T})",
		"(i64x2.extend_{low|high}_i32x4_{s|u} {T})", "(i32x4.dot_i16x8_s {T} {operand})",
		withoutNaNs("f32x4", "(f32x4.{add|sub|mul|div|min|max|pmin|pmax} {T} {operand})"),
		withoutNaNs("f64x2", "(f64x2.{add|sub|mul|div|min|max|pmin|pmax} {T} {operand})"),
		withoutNaNs("f32x4", "(f32x4.{sqrt|abs|neg|ceil|floor|trunc|nearest|convert_i32x4_s|convert_i32x4_u} {T})"),
		withoutNaNs("f64x2", "(f64x2.{sqrt|abs|neg|ceil|floor|trunc|nearest|promote_low_f32x4} {T})"),
	},
}

// narrowOperators are the idioms of pixels and samples, and some that are just off.
var narrowOperators = []string{
	"(T.{shr_u|shr_s} (T.add (T.add {T} {T}) (T.const {1|1|0|2})) (T.const {1|1|2}))",
	"(T.{shr_u|shr_s} (T.mul {T} {operand}) (T.const {7|8|15|16}))",
	"(T.and {T} (T.const {255|65535|127|511}))",
	"(select (local.tee {t} (T.add {T} {operand})) {c} (T.{lt_u|lt_s} (local.get {t}) {c}))",
	"(select (local.tee {t} (T.sub {T} {operand})) (T.const 0) (T.gt_s (local.get {t}) (T.const 0)))",
	"(select (T.sub {x} {y}) (T.sub {y} {x}) (T.{gt_u|gt_s} {x} {y}))",
	clamp("(T.const 0)", "(T.const 255)", "_s"), clamp("(T.const 0)", "(T.const 256)", "_s"),
	clamp("(T.const -128)", "(T.const 127)", "_s"), clamp("(T.const 0)", "(T.const 65535)", "_s"),
	clamp("(T.const -32768)", "(T.const 32767)", "_s"), clamp("(T.const -32768)", "(T.const 32768)", "_s"),
	"(T.sub (T.xor {x} (local.tee {t} (T.shr_s {x} (T.const 31)))) (local.get {t}))",
	"(T.or (T.shl {x} (T.const 8)) (T.shr_u {x} (T.const 8)))",
	"{if}",
}

// choices are for any scalar type.
var choices = []string{
	"(select {operand} {operand} {if})",
	"(if (result T) {if} (then {arm}) (else {arm}))",
	"(if (result T) {if} (then {arm}) (else (if (result T) {if} (then {arm}) (else {arm}))))",
}

// particular has rules that suit only one type.
var particular = map[string][]string{
	i32: {
		"{if}", "(i32.sub (i32.const 0) {if})", "(select {operand} {operand} {i32})",
		"(i32.sub (i32.xor {x} (local.tee {t} (i32.shr_s {x} (i32.const 31)))) (local.get {t}))",
		"(i32.or (i32.or (i32.shl {x} (i32.const 24)) (i32.shl (i32.and {x} (i32.const 0xff00)) (i32.const 8)))" +
			" (i32.or (i32.and (i32.shr_u {x} (i32.const 8)) (i32.const 0xff00)) (i32.shr_u {x} (i32.const 24))))",
		"(i32.or (i32.rotr (i32.and {x} (i32.const 0xff00ff)) (i32.const 8)) (i32.and (i32.rotl {x} (i32.const 8)) (i32.const 0xff00ff)))",
		"(i32.wrap_i64 (i64.shr_u (i64.mul (i64.extend_i32_{s|u} {i32}) (i64.extend_i32_{s|u} {operand})) (i64.const 32)))",
	},
	i64: {"(i64.extend32_s {i64})", "(i64.extend_i32_u {if})"},
	f32: {"(f32.demote_f64 (f64.mul (f64.promote_f32 {f32}) {c:f64}))"},
	f64: {"(f64.promote_f32 (f32.demote_f64 {f64}))"},
	v128: {
		"(i16x8.extmul_{low|high}_i8x16_{s|u} {T} {T})", "(i32x4.extmul_{low|high}_i16x8_{s|u} {T} {T})",
		"({i16x8.extadd_pairwise_i8x16|i32x4.extadd_pairwise_i16x8}_{s|u} {T})", "(i16x8.q15mulr_sat_s {T} {T})",
		"(i32x4.trunc_sat_f32x4_{s|u} {T})", "(i8x16.popcnt {T})", "(i8x16.swizzle {T} {operand})",
	},
}

// hardOperators may trap, or have no plain vector form.
var hardOperators = [classes][]string{
	integer: {
		"(T.{div_s|div_u|rem_s|rem_u} {T} {operand})", "(T.{div_s|rem_s} {T} (T.const -1))",
		"(T.{shl|shr_s|shr_u|rotl} {T} {T})", "(T.{clz|ctz|popcnt} {T})",
		"(if (result T) (T.eqz {x}) (then {c}) (else (T.div_u {operand} {x})))",
	},
	float: {"(T.convert_i32_s (i32.trunc_T_{s|u} {T}))", "(T.convert_i64_{s|u} (i64.trunc_T_s {T}))"},
	vector: {
		"(i32x4.splat (i32x4.extract_lane {0|3} {T}))", "(i16x8.replace_lane {0|7} {T} (local.get $i32))",
		"(i8x16.splat (i8x16.bitmask {T}))", "(select {T} {operand} {if})",
	},
}

var comparisons = [classes][]string{
	integer: {"(T." + intTest + " {T} {operand})", "(T." + intTest + " {T} {c})", "(T." + intTest + " {operand} {T})", "(T.eqz {T})"},
	float:   {"(T." + floatTest + " {T} {operand})"},
	vector:  {"(v128.any_true {T})", "(" + shape + ".all_true {T})"},
}

var logic = []string{"(i32.{and|or|xor} {if} {if})", "(i32.eqz {if})"}

var reductions = [classes][]string{
	integer: {
		"(T.add {sum} {T})", "(T.add {T} {sum})", "(T.{add|sub} {sum} {T})", "(T.{and|or|xor} {sum} {T})",
		"(T.add {sum} (T.mul {T} {T}))", "(T.add (T.add {sum} {T}) {operand})",
		"(select {x} {sum} (T." + intOrder + " {x} {sum}))", "(select {sum} {x} (T." + intOrder + " {x} {sum}))",
		"(T.add {sum} (select {operand} (T.const 0) {if}))", "(select (T.add {sum} {operand}) {sum} {if})",
		"(if (result T) {if} (then (T.add {sum} {arm})) (else {sum}))",
		"(T.{sub|mul} {T} {sum})", "(T.{add|xor} (T.{mul|and} {sum} {c}) {T})",
	},
	float: {"(T.{add|sub|mul|min|max} {sum} {T})", "(T.add {sum} (T.mul {T} {T}))", "(select {x} {sum} (T." + floatOrder + " {x} {sum}))"},
	vector: {
		"(" + shape + ".{add|sub} {sum} {T})", "(v128.{and|or|xor} {T} {sum})",
		"(" + shortShape + ".{min_s|min_u|max_s|max_u} {sum} {T})", "({i8x16|i16x8}.{add_sat_s|add_sat_u|avgr_u} {sum} {T})",
	},
}

// truncations converts a float to an integer: saturating, or guarded as LLVM does it.
func truncations(from, limit, least string) []string {
	rules := []string{
		"(T.trunc_sat_F_{s|u} {F})",
		"(if (result T) (F.lt (F.abs {x:F}) (F.const " + limit + ")) (then (T.trunc_F_s {x})) (else (T.const " + least + ")))",
		"(if (result T) (i32.and (F.lt {x:F} (F.const " + limit + ")) (F.ge {x} (F.const 0))) (then (T.trunc_F_u {x})) (else (T.const 0)))",
	}
	for k, rule := range rules {
		rules[k] = strings.ReplaceAll(rule, "F", from)
	}
	return rules
}

// conversions has the rules from one type to another.
var conversions = map[[2]string][]string{
	{i32, i64}:  {"(i64.extend_i32_{s|u} {i32})"},
	{i32, f32}:  {"(f32.convert_i32_{s|s|u} {i32})", "(f32.convert_i32_s {i32})", "(f32.reinterpret_i32 {i32})"},
	{i32, f64}:  {"(f64.convert_i32_{s|u} {i32})"},
	{i64, i32}:  {"(i32.wrap_i64 {i64})"},
	{i64, f32}:  {"(f32.convert_i64_{s|u} {i64})"},
	{i64, f64}:  {"(f64.convert_i64_{s|u} {i64})", "(f64.reinterpret_i64 {i64})"},
	{f32, i32}:  append(truncations(f32, "0x1p31", "0x80000000"), "(i32.reinterpret_f32 {exact:f32})"),
	{f32, i64}:  truncations(f32, "0x1p63", "0x8000000000000000"),
	{f32, f64}:  {"(f64.promote_f32 {f32})"},
	{f64, i32}:  truncations(f64, "0x1p31", "0x80000000"),
	{f64, i64}:  append(truncations(f64, "0x1p63", "0x8000000000000000"), "(i64.reinterpret_f64 {exact:f64})"),
	{f64, f32}:  {"(f32.demote_f64 {f64})"},
	{v128, i32}: {"(i32x4.extract_lane {0|3} {v128})"},
}

var splats = []string{
	"(i8x16.splat (local.get $i32))", "(i16x8.splat (local.get $i32))", "(i32x4.splat (local.get $i32))",
	"(i64x2.splat (local.get $i64))", "(f32x4.splat (local.get $f32))", "(f64x2.splat (local.get $f64))",
}

var (
	narrowConstants = strings.Fields("0 1 1 2 3 5 16 77 127 128 129 254 255 255 256 257 -1 -2 -127 -128 -129 32767 32768 -32768 -32769 65535 65536")
	floatConstants  = strings.Fields("0 -0 1 -1 0.5 2 3.25 0.1 255 -1000 0x1p31 1e30 1e-40 inf -inf")
	constants       = map[string][]string{
		i32: strings.Fields("0 1 2 3 -1 -7 100 255 256 65535 -32768 0x7fffffff 0x80000000 0x9e3779b9 0x01010101 0xffff0000"),
		i64: strings.Fields("0 1 3 -1 255 65536 0x7fffffff 0x80000000 0xffffffff 0x100000000 -0x80000000 0x7fffffffffffffff 0x8000000000000000 0x9e3779b97f4a7c15"),
		f32: floatConstants,
		f64: floatConstants,
		v128: {
			"i32x4 0 0 0 0", "i32x4 -1 -1 -1 -1", "i32x4 1 2 3 4", "i16x8 255 255 255 255 255 255 255 255",
			"i64x2 0x8000000000000000 0x7fff8000ff807f01", "f32x4 1 -0.5 inf 3", "f64x2 2 0.1",
		},
	}
)
