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

// The aggregates are structCount structs, $s0 and its subtypes, and then arrayCount arrays.
const (
	structCount = 4
	arrayCount  = 3
)

// declareAggregates declares all struct and array types in one recursion group.
func (g *generator) declareAggregates() {
	storage := append(slices.Clone(g.numbers), i8, i16, anyRef, anyRef, refTo("$s0"))
	var types strings.Builder
	g.declareStructs(&types, storage)
	for i := range arrayCount {
		a := aggregate{name: fmt.Sprint("$v", i), fields: []valType{pick(g, storage)}, isArray: true}
		fmt.Fprintf(&types, "\n    (type %s (array (mut %s)))", a.name, a.fields[0])
		g.aggregates = append(g.aggregates, a)
	}
	g.field("(rec%s)", types.String())
	const items = " (item (struct.new_default $s1)) (item (ref.i31 (i32.const 5))) (item (ref.null any))"
	g.field("(elem $objects anyref%s)", strings.Repeat(items, minLength))
	g.types = append(g.types, anyRef, anyRef, externRef, refTo("$s0"))
	for range 3 {
		g.types = append(g.types, refTo(pick(g, g.aggregates).name))
	}
}

// declareStructs declares $s0, its subtypes $s1 and $s3, and $s2 as a subtype of $s1.
// The first field, which they all share, is the only immutable one.
func (g *generator) declareStructs(types *strings.Builder, storage []valType) {
	root := "" // a chain of empty supertypes, so that casts meet every depth
	for i := range pick(g, []int{0, 0, g.IntN(12)}) {
		fmt.Fprintf(types, "\n    (type $base%d (sub %s (struct)))", i, root)
		root = fmt.Sprint("$base", i)
	}
	for i, super := range [structCount]string{root, "$s0", "$s1", "$s0"} {
		var inherited []valType
		if i > 0 {
			inherited = g.aggregateNamed(super).fields
		}
		fields := slices.Concat(inherited, g.typeList(3, storage))
		fields = append(fields, pick(g, storage))
		hasSubtypes := i < 2
		final := pickIf(!hasSubtypes && g.oneIn(2), "final ", "")
		fmt.Fprintf(types, "\n    (type $s%d (sub %s%s (struct (field %s)", i, final, super, fields[0])
		for _, field := range fields[1:] {
			fmt.Fprintf(types, " (field (mut %s))", field)
		}
		types.WriteString(")))")
		g.aggregates = append(g.aggregates, aggregate{name: fmt.Sprint("$s", i), fields: fields})
	}
}

func (g *generator) aggregateNamed(name string) aggregate {
	i := slices.IndexFunc(g.aggregates, func(a aggregate) bool { return a.name == name })
	return g.aggregates[i]
}

// defineAnyDigest defines a function that folds what an object holds into $sum, and
// the globals that hold an array between a write and its digest.
func (g *generator) defineAnyDigest() {
	code := []*node{stmt("(if (ref.test (ref i31) (local.get 0))" +
		" (then (return (i64.extend_i32_s (i31.get_s (ref.cast (ref i31) (local.get 0)))))))")}
	for _, a := range g.aggregates {
		if a.isArray {
			g.field("(global %s_written (mut (ref null %s)) (ref.null none))", a.name, a.name)
		}
		code = append(code, stmt("(if (ref.test (ref %s) (local.get 0)) (then%s))", a.name, g.observeFields(a)))
	}
	g.field("(func $digest_any (param anyref) (result i64) (local $v128 v128) (local $i i32)%s"+
		" (i64.extend_i32_u (ref.is_null (local.get 0))))", lines(code...))
}

// observeFields returns code that observes each field or element of the a in local 0.
func (g *generator) observeFields(a aggregate) *node {
	reads := lines()
	for i, field := range a.fields {
		object := piece("", "(ref.cast (ref %s) (local.get 0))", a.name)
		read := g.read(a, i, object, piece("", "(local.get $i)"))
		if field.isRef() { // not followed, as objects form cycles
			read = piece(i32, "(i32.sub (ref.is_null %s) (ref.test (ref struct) %s))", read, read.clone())
		}
		read = g.observe(read)
		if a.isArray {
			const next = "(local.tee $i (i32.add (local.get $i) (i32.const 1)))"
			read = stmt("(loop %s (br_if 0 (i32.lt_u "+next+" (array.len (ref.cast (ref array) (local.get 0))))))", read)
		}
		reads.kids = append(reads.kids, read)
	}
	return reads
}

// read returns field i of a struct, or element index of an array.
func (g *generator) read(a aggregate, i int, object, index *node) *node {
	t := a.fields[i].unpacked()
	sign := ""
	if t != a.fields[i] {
		sign = pick(g, []string{"_s", "_u"})
	}
	if a.isArray {
		return piece(t, "(array.get%s %s %s %s)", sign, a.name, object, index)
	}
	return piece(t, "(struct.get%s %s %d %s)", sign, a.name, i, object)
}

// allocate returns a new a.
func (g *generator) allocate(a aggregate, depth int) *node {
	g.budget--
	switch {
	case a.isArray:
		return g.allocateArray(a, depth)
	case g.oneIn(4):
		return piece("", "(struct.new_default %s)", a.name)
	}
	return piece("", "(struct.new %s %s)", a.name, g.fieldValues(a.fields, depth))
}

func (g *generator) allocateArray(a aggregate, depth int) *node {
	unknown := g.expr(i32, min(depth-1, 1))
	mask := pick(g, []int{0, 7, 63})
	length := piece("", "(i32.add (i32.and %s (i32.const %d)) (i32.const %d))", unknown, mask, minLength)
	switch n := g.IntN(5); {
	case n == 0:
		return piece("", "(array.new_default %s %s)", a.name, length)
	case n == 1:
		elements := g.fieldValues(slices.Repeat(a.fields, minLength), depth)
		return piece("", "(array.new_fixed %s %d %s)", a.name, minLength, elements)
	case n == 2 && a.fields[0] == anyRef:
		return piece("", "(array.new_elem %s $objects %s (i32.const %d))", a.name, g.below(i32, minLength, min(depth, 1)), minLength)
	case n == 2 && !a.fields[0].isRef():
		return piece("", "(array.new_data %s $passive %s (i32.const %d))", a.name, g.below(i32, 64, min(depth, 1)), minLength)
	}
	return piece("", "(array.new %s %s %s)", a.name, g.fieldValues(a.fields, depth), length)
}

// fieldValues returns values for a new object. At depth 0 references are null, which ends the nesting.
func (g *generator) fieldValues(types []valType, depth int) *node {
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

// aggregateWrite returns a statement that changes a struct or an array.
func (g *generator) aggregateWrite(depth int) *node {
	a := pick(g, g.aggregates)
	object := g.object(a, depth)
	i := g.IntN(len(a.fields))
	field := a.fields[i]
	value := g.expr(field.unpacked(), depth-1)
	// Any two results of half add up to an index within the array.
	half := func() *node { return g.below(i32, minLength/2, depth) }
	// inBulk writes to object, which is the first argument of format, and then observes all of it.
	inBulk := func(format string, args ...any) *node {
		array := piece("", "(global.set %s_written %s) (global.get %s_written)", a.name, object, a.name)
		write := stmt(format, append([]any{array}, args...)...)
		return stmt("%s %s", write, g.observe(piece(anyRef, "(global.get %s_written)", a.name)))
	}
	switch n := g.IntN(8); {
	case !a.isArray && i == 0: // the field is immutable
		return g.observe(piece(anyRef, "%s", object))
	case !a.isArray:
		return stmt("(struct.set %s %d %s %s)", a.name, i, object, value)
	case n > 4 && field.isRef():
		return g.storeTwice(a)
	case n == 0:
		return inBulk("(array.fill "+a.name+" %s %s %s %s)", half(), value, half())
	case n == 1:
		return inBulk("(array.copy "+a.name+" "+a.name+" %s %s %s %s %s)", half(), g.object(a, depth), half(), half())
	case n == 2 && field == anyRef:
		return inBulk("(array.init_elem "+a.name+" $objects %s %s %s %s)", half(), half(), half())
	case n == 2 && !field.isRef():
		return inBulk("(array.init_data "+a.name+" $passive %s %s %s %s)", half(), half(), half())
	}
	return stmt("(array.set %s %s %s %s)", a.name, object, g.below(i32, minLength, depth), value)
}

// storeTwice stores one reference in two new arrays. Allocating them may move the object.
func (g *generator) storeTwice(a aggregate) *node {
	t := a.fields[0]
	x := g.atom(t)
	fresh := func() *node {
		return g.observe(piece(t, "(array.get %s (array.new %s %s (i32.const 2)) (i32.const 1))", a.name, a.name, x.clone()))
	}
	return stmt("%s %s", fresh(), fresh())
}
