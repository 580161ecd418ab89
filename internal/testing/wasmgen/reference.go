package wasmgen

import (
	"fmt"
	"slices"
	"strings"
)

// An aggregate is a struct type, or an array type with its one field.
type aggregate struct {
	name    string
	fields  []valType
	isArray bool
}

// No array is shorter than minLength.
const minLength = 8

// The first field of a struct is immutable.
func (g *generator) declareAggregates() {
	storage := append(slices.Clone(g.numbers), i8, i16, anyRef, anyRef, refTo("$s0"))
	var types strings.Builder
	var fields []valType
	root := "" // a chain of empty supertypes, so that casts meet every depth
	for i := range pick(g, []int{0, 0, g.IntN(12)}) {
		fmt.Fprintf(&types, "\n    (type $base%d (sub %s (struct)))", i, root)
		root = fmt.Sprint("$base", i)
	}
	for i, super := range []string{root, "$s0", "$s1", "$s0"} {
		if i == 3 {
			fields = g.aggregates[0].fields
		}
		fields = slices.Concat(fields, g.typeList(3, storage), []valType{pick(g, storage)})
		fmt.Fprintf(&types, "\n    (type $s%d (sub %s%s (struct (field %s)", i, pickIf(i >= 2 && g.oneIn(2), "final ", ""), super, fields[0])
		for _, field := range fields[1:] {
			fmt.Fprintf(&types, " (field (mut %s))", field)
		}
		types.WriteString(")))")
		g.aggregates = append(g.aggregates, aggregate{name: fmt.Sprint("$s", i), fields: fields})
	}
	for i := range 3 {
		a := aggregate{fmt.Sprint("$v", i), []valType{pick(g, storage)}, true}
		fmt.Fprintf(&types, "\n    (type %s (array (mut %s)))", a.name, a.fields[0])
		g.aggregates = append(g.aggregates, a)
	}
	g.field("(rec%s)", types.String())
	g.field("(elem $objects anyref%s)", strings.Repeat(" (item (struct.new_default $s1)) (item (ref.i31 (i32.const 5))) (item (ref.null any))", minLength))
	g.types = append(g.types, anyRef, anyRef, externRef, refTo("$s0"))
	for range 3 {
		g.types = append(g.types, refTo(pick(g, g.aggregates).name))
	}
}

// defineAnyDigest defines a function that folds what an object holds into $sum, and
// the globals that hold an array between a write and its digest.
func (g *generator) defineAnyDigest() {
	code := []*node{stmt("(if (ref.test (ref i31) (local.get 0)) (then (return (i64.extend_i32_s (i31.get_s (ref.cast (ref i31) (local.get 0)))))))")}
	for _, a := range g.aggregates {
		object, reads := piece("", "(ref.cast (ref %s) (local.get 0))", a.name), lines()
		if a.isArray {
			g.field("(global %s_written (mut (ref null %s)) (ref.null none))", a.name, a.name)
		}
		for i, field := range a.fields {
			read := g.read(a, i, object.clone(), piece("", "(local.get $i)"))
			if field.isRef() { // not followed, as objects form cycles
				read = piece(i32, "(i32.sub (ref.is_null %s) (ref.test (ref struct) %s))", read, read.clone())
			}
			if read = g.observe(read); a.isArray {
				const next = "(local.tee $i (i32.add (local.get $i) (i32.const 1)))"
				read = stmt("(loop %s (br_if 0 (i32.lt_u "+next+" (array.len (ref.cast (ref array) (local.get 0))))))", read)
			}
			reads.kids = append(reads.kids, read)
		}
		code = append(code, stmt("(if (ref.test (ref %s) (local.get 0)) (then%s))", a.name, reads))
	}
	g.field("(func $digest_any (param anyref) (result i64) (local $v128 v128) (local $i i32)%s (i64.extend_i32_u (ref.is_null (local.get 0))))", lines(code...))
}

// read returns field i of a struct, or element index of an array.
func (g *generator) read(a aggregate, i int, object, index *node) *node {
	t, sign := a.fields[i].unpacked(), ""
	if t != a.fields[i] {
		sign = pick(g, []string{"_s", "_u"})
	}
	if a.isArray {
		return piece(t, "(array.get%s %s %s %s)", sign, a.name, object, index)
	}
	return piece(t, "(struct.get%s %s %d %s)", sign, a.name, i, object)
}

// reference returns an expression of a reference type.
func (g *generator) reference(t valType, depth int) *node {
	if table := pick(g, g.tables); table.elem == t && depth > 0 && g.oneIn(3) {
		return piece(t, "(table.get %s %s)", table.name, g.below(table.index, tableSize, depth))
	}
	switch n := g.IntN(8); {
	case n == 0 || depth < -1:
		return piece(t, "%s", t.zero())
	case t == funcRef:
		return piece(t, "(ref.func %s)", pick(g, g.leaves).name)
	case t == externRef:
		return piece(t, "(extern.convert_any %s)", g.expr(anyRef, depth-1))
	case t == anyRef && n == 1 && depth > 0:
		return piece(t, "(any.convert_extern %s)", g.expr(externRef, depth-1))
	case t == anyRef && n < 4:
		return piece(t, "(ref.i31 %s)", g.expr(i32, depth-1))
	case t == anyRef:
		return piece(t, "%s", g.expr(refTo(pick(g, g.aggregates).name), depth))
	case n < 3 && depth > 0:
		return g.cast(t, depth)
	}
	a := g.aggregates[slices.IndexFunc(g.aggregates, func(a aggregate) bool { return a.name == t.heap() })]
	if a.name == "$s0" {
		a = pick(g, g.aggregates[:4])
	}
	return piece(t, "%s", g.allocate(a, depth))
}

func (g *generator) allocate(a aggregate, depth int) *node {
	g.budget--
	fields := func(types []valType) *node {
		list := row()
		for _, t := range types {
			if t.isRef() && depth <= 0 {
				list.kids = append(list.kids, piece(t, "%s", t.zero()))
			} else {
				list.kids = append(list.kids, g.expr(t.unpacked(), min(depth-1, 1)))
			}
		}
		return list
	}
	if !a.isArray && g.oneIn(4) {
		return piece("", "(struct.new_default %s)", a.name)
	} else if !a.isArray {
		return piece("", "(struct.new %s %s)", a.name, fields(a.fields))
	}
	length := piece("", "(i32.add (i32.and %s (i32.const %d)) (i32.const %d))", g.expr(i32, min(depth-1, 1)), pick(g, []int{0, 7, 63}), minLength)
	switch n := g.IntN(5); {
	case n == 0:
		return piece("", "(array.new_default %s %s)", a.name, length)
	case n == 1:
		return piece("", "(array.new_fixed %s %d %s)", a.name, minLength, fields(slices.Repeat(a.fields, minLength)))
	case n == 2 && a.fields[0] == anyRef:
		return piece("", "(array.new_elem %s $objects %s (i32.const %d))", a.name, g.below(i32, minLength, min(depth, 1)), minLength)
	case n == 2 && !a.fields[0].isRef():
		return piece("", "(array.new_data %s $passive %s (i32.const %d))", a.name, g.below(i32, 64, min(depth, 1)), minLength)
	}
	return piece("", "(array.new %s %s %s)", a.name, fields(a.fields), length)
}

// cast returns some anyref as a t, or another t if it is none.
func (g *generator) cast(t valType, depth int) *node {
	target, x, l := pick(g, []valType{t, valType("(ref " + t.heap() + ")")}), g.expr(anyRef, depth-1), g.newLabel()
	switch {
	case g.risk():
		return piece(t, "(ref.cast %s %s)", target, x)
	case g.oneIn(2):
		return piece(t, "(block %s (result %s) (drop (br_on_cast %s anyref %s %s)) %s)", l, t, l, target, x, g.expr(t, depth-1))
	}
	failed := g.newLabel()
	return piece(t, "(block %s (result %s) (drop (block %s (result anyref) (br %s (br_on_cast_fail %s anyref %s %s)))) %s)",
		l, t, failed, l, failed, target, x, g.expr(t, depth-1))
}

// object returns a reference to an a that is not null, unless it takes a risk.
func (g *generator) object(a aggregate, depth int) *node {
	t, l := refTo(a.name), g.newLabel()
	x := g.expr(t, min(depth-1, 2))
	switch {
	case g.risk():
		return pick(g, []*node{x, piece(t, "(ref.as_non_null %s)", x)})
	case g.oneIn(2):
		return piece("", "(block %s (result %s) (br_on_non_null %s %s) %s)", l, t, l, x, g.allocate(a, 0))
	}
	null := g.newLabel()
	return piece("", "(block %s (result %s) (block %s (br %s (br_on_null %s %s))) %s)", l, t, null, l, null, x, g.allocate(a, 0))
}

// fromAggregate returns a t that comes from a reference, or nil.
func (g *generator) fromAggregate(t valType, depth int) *node {
	a := pick(g, g.aggregates)
	if i := g.IntN(len(a.fields)); a.fields[i].unpacked() == t {
		return g.read(a, i, g.object(a, depth), g.below(i32, minLength, depth))
	}
	if t != i32 {
		return nil
	}
	switch x := g.expr(anyRef, depth-1); g.IntN(6) {
	case 0:
		return piece(t, "(ref.is_null %s)", x)
	case 1:
		return piece(t, "(ref.eq (ref.cast eqref %s) (ref.cast eqref %s))", x, g.expr(anyRef, depth-1))
	case 2:
		return piece(t, "(i31.get%s %s)", pick(g, []string{"_s", "_u"}), g.i31(x))
	case 3:
		return piece(t, "(array.len %s)", g.object(g.aggregates[len(g.aggregates)-1], depth))
	default:
		heap := pick(g, []string{a.name, a.name, a.name, "any", "eq", "i31", "struct", "array", "none"})
		return piece(t, "(ref.test (ref %s%s) %s)", pick(g, []string{"", "null "}), heap, x)
	}
}

func (g *generator) i31(x *node) *node {
	if g.risk() {
		return piece("", "(ref.cast i31ref %s)", x)
	}
	l := g.newLabel()
	return piece("", "(block %s (result i31ref) (drop (br_on_cast %s anyref (ref i31) %s)) (ref.i31 %s))", l, l, x, g.atom(i32))
}

func (g *generator) aggregateWrite(depth int) *node {
	a := pick(g, g.aggregates)
	object, i := g.object(a, depth), g.IntN(len(a.fields))
	value, half := g.expr(a.fields[i].unpacked(), depth-1), func() *node { return g.below(i32, minLength/2, depth) }
	inBulk := func(format string, args ...any) *node {
		array := piece("", "(global.set %s_written %s) (global.get %s_written)", a.name, object, a.name)
		write := stmt(format, append([]any{array}, args...)...)
		return stmt("%s %s", write, g.observe(piece(anyRef, "(global.get %s_written)", a.name)))
	}
	switch n := g.IntN(8); {
	case !a.isArray && i == 0:
		return g.observe(piece(anyRef, "%s", object))
	case !a.isArray:
		return stmt("(struct.set %s %d %s %s)", a.name, i, object, value)
	case n > 4 && a.fields[0].isRef(): // one object, stored before and after it may move
		x := g.atom(a.fields[0])
		fresh := func() *node {
			return g.observe(piece(a.fields[0], "(array.get %s (array.new %s %s (i32.const 2)) (i32.const 1))", a.name, a.name, x.clone()))
		}
		return stmt("%s %s", fresh(), fresh())
	case n == 0:
		return inBulk("(array.fill "+a.name+" %s %s %s %s)", half(), value, half())
	case n == 1:
		return inBulk("(array.copy "+a.name+" "+a.name+" %s %s %s %s %s)", half(), g.object(a, depth), half(), half())
	case n == 2 && a.fields[0] == anyRef:
		return inBulk("(array.init_elem "+a.name+" $objects %s %s %s %s)", half(), half(), half())
	case n == 2 && !a.fields[0].isRef():
		return inBulk("(array.init_data "+a.name+" $passive %s %s %s %s)", half(), half(), half())
	}
	return stmt("(array.set %s %s %s %s)", a.name, object, g.below(i32, minLength, depth), value)
}
