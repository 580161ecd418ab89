package wasmgen

// defineDigest exports a function that folds the globals and tables into $sum.
func (g *generator) defineDigest() {
	var code []*node
	for _, global := range g.globals {
		code = append(code, g.observe(piece(global.typ, "(global.get %s)", global.name)))
	}
	for _, t := range g.tables {
		for i := steadyPart; i < tableSize && g.tableWrites; i++ {
			code = append(code, g.observe(piece(t.elem, "(table.get %s (%s.const %d))", t.name, t.index, i)))
		}
	}
	g.field(`(func (export "digest") (local $v128 v128)%s)`, lines(code...))
	g.defineFuncDigest()
	if g.gc {
		g.defineAnyDigest()
	}
}

// observe returns a statement that folds a value into $sum.
func (g *generator) observe(x *node) *node {
	const mix = "(global.set $sum (i64.add %s (i64.mul (global.get $sum) (i64.const 1000003))))"
	switch x.typ {
	case i64:
		return stmt(mix, x)
	case i32:
		x = piece(i64, "(i64.extend_i32_u %s)", x)
	case f32:
		x = piece(i64, "(i64.extend_i32_u (i32.reinterpret_f32 %s))", x)
	case f64:
		x = piece(i64, "(i64.reinterpret_f64 %s)", x)
	case v128:
		x = piece(i64, "(i64.sub (i64x2.extract_lane 0 (local.tee $v128 %s))"+
			" (i64.rotl (i64x2.extract_lane 1 (local.get $v128)) (i64.const 7)))", x)
	case funcRef:
		x = piece(i64, "(call $digest_func %s)", x)
	case externRef:
		x = piece(i64, "(call $digest_any (any.convert_extern %s))", x)
	default:
		x = piece(i64, "(call $digest_any %s)", x)
	}
	return stmt(mix, x)
}
