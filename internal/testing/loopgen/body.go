package loopgen

import "slices"

// A body is one copy of a loop's statements, which handles one record of each array.
// The copies of an unrolled loop are alike because their dice have the same seed.
type body struct {
	*loop
	dice
	record  int // the number of the copy
	lines   []line
	values  []local // what the copy has loaded, and may use again
	carries int     // how many of the loop's carried values it has asked for

	details   int  // how many details it has chosen
	oddDetail int  // the one in which it differs from the other copies, counting from 1
	arms      int  // how many conditional arms enclose the code being generated
	inexact   int  // how many operations so far may have produced any NaN
	advances  bool // it always accesses an address that advances, so it cannot run for ever
}

type line struct {
	text   string
	isLoad bool
}

// unrolledBody returns the statements of all copies, in one of the orders that producers choose.
func (l *loop) unrolledBody() []string {
	seed := l.Uint64()
	copies := make([][]line, l.unroll)
	details := 0
	for record := range copies {
		b := l.newBody(seed, record, 0)
		copies[record] = b.lines
		details = b.details
	}
	if l.miss == oddCopy {
		record := l.IntN(l.unroll)
		copies[record] = l.newBody(seed, record, l.between(1, details)).lines
	}
	lines := slices.Concat(copies...)
	loadsFirst := false
	switch l.IntN(8) {
	case 0, 1:
		loadsFirst = true
	case 2:
		lines = l.interleaved(copies)
		loadsFirst = l.chance(50)
	}
	var early, late []string
	for _, line := range lines {
		if loadsFirst && line.isLoad {
			early = append(early, line.text)
		} else {
			late = append(late, line.text)
		}
	}
	return append(early, late...)
}

// interleaved merges the copies at random, and keeps the order within each.
func (l *loop) interleaved(copies [][]line) (lines []line) {
	for len(copies) > 0 {
		k := l.IntN(len(copies))
		lines = append(lines, copies[k][0])
		copies[k] = copies[k][1:]
		if len(copies[k]) == 0 {
			copies = slices.Delete(copies, k, k+1)
		}
	}
	return lines
}

func (l *loop) newBody(seed uint64, record, oddDetail int) *body {
	b := &body{loop: l, dice: newDice(seed), record: record, oddDetail: oddDetail}
	switch l.miss {
	case exitOnData:
		b.exit()
	case storedSum:
		sum := b.reduce(l.cursors[0].typ)
		b.assign(l.cursors[0], 0, b.canonical(sum.typ, sum.get()))
	case conditionalAccess:
		b.conditionalStore()
	}
	for k := range pick(b.dice, 1, 1, 1, 1, 2, 2, 3) {
		switch kind := b.IntN(20); {
		case kind < 12:
			b.storeRecord(l.cursors[k%len(l.cursors)])
		case kind < 18:
			b.reduce(b.sumType())
		case kind < 19:
			b.storeWithPrevious()
		default:
			b.conditionalStore()
		}
	}
	if !b.advances {
		b.storeRecord(l.cursors[0])
	}
	return b
}

func (b *body) add(text string) { b.lines = append(b.lines, line{text: text}) }

// detail chooses a number below n that has no effect on the shape of the code.
func (b *body) detail(n int) int {
	b.details++
	choice := b.IntN(n)
	if b.details == b.oddDetail {
		return (choice + 1) % n
	}
	return choice
}

// place notes an access to a field of a nearby record, and returns its distance in bytes from the current record.
func (b *body) place(c *cursor, neighbour, field int) int {
	b.details++
	if b.details == b.oddDetail {
		field++
	}
	bytes := (neighbour*c.fields + field) * c.size
	c.low = min(c.low, bytes)
	c.high = max(c.high, bytes+c.size)
	if b.arms == 0 && !c.unsteady {
		b.advances = true
	}
	return bytes
}

// read returns a value from an array. Unless it is conditional, the load is a statement of its own.
func (b *body) read(c *cursor) string {
	neighbour := 0
	if c.stencil {
		neighbour = pick(b.dice, -1, 0, 1, b.between(-4, 4))
	}
	load := b.load(c, b.record, b.place(c, neighbour, b.IntN(c.fields)))
	if b.arms > 0 {
		return load
	}
	return b.hoist(c.typ, load).get()
}

func (b *body) hoist(typ, load string) local {
	value := b.newLocal("x", typ)
	b.lines = append(b.lines, line{value.set(load), true})
	b.values = append(b.values, value)
	b.loaded = append(b.loaded, value)
	return value
}

func (b *body) assign(c *cursor, field int, value string) {
	b.add(b.store(c, b.record, b.place(c, 0, field), value))
}

func (b *body) depth() int { return pick(b.dice, 0, 1, 1, 1, 2, 2, 2, 3) }

// storeRecord stores to all of a record's fields, or to some.
func (b *body) storeRecord(c *cursor) {
	all := b.chance(70)
	certain := b.IntN(c.fields)
	for field := range c.fields {
		if all || field == certain || b.chance(40) {
			b.assign(c, field, b.exact(c.typ, b.depth()))
		}
	}
}

func (b *body) conditionalStore() {
	c := b.cursors[0]
	condition := b.condition(1)
	b.arms++
	text := "(if " + condition + " (then " + b.store(c, b.record, b.place(c, 0, 0), b.exact(c.typ, 1)) + ")"
	if b.chance(40) {
		text += " (else " + b.store(c, b.record, b.place(c, 0, 0), b.exact(c.typ, 1)) + ")"
	}
	b.arms--
	b.add(text + ")")
}

// exit leaves the loop on a condition that few elements meet.
func (b *body) exit() {
	b.add("(br_if $done " + b.expand("(i32.eq (i32.and {i32} (i32.const 255)) (i32.const {0|10|128|77}))", i32, 0) + ")")
}

// carry returns the copy's next carried value. The first copy creates it, with a first value unless that is empty.
func (b *body) carry(typ, first string) (value local, isNew bool) {
	isNew = b.carries == len(b.carried)
	if isNew {
		b.carried = append(b.carried, b.newLocal("s", typ))
	}
	value = b.carried[b.carries]
	b.carries++
	if isNew && first != "" {
		b.emit(value.set(first))
	}
	return value, isNew
}

func (b *body) sumType() string {
	typ := pick(b.dice, b.types...)
	if typ == i32 && b.chance(20) {
		return i64
	}
	return typ
}

// reduce folds a value into an accumulator, which the function returns.
func (b *body) reduce(typ string) local {
	first := pick(b.dice, "", b.parameter(typ), b.constantOf(typ, b.IntN))
	sum, isNew := b.carry(typ, first)
	if isNew {
		b.results = append(b.results, sum)
	}
	rule := pick(b.dice, reductions[class(typ)]...)
	b.add(sum.set(b.expandWith(rule, typ, pick(b.dice, 0, 0, 1, 1, 2), map[string]string{"sum": sum.get()})))
	if b.chance(8) {
		// In an unrolled loop, this is a partial sum.
		partial, isNew := b.carry(typ, "")
		if isNew {
			b.results = append(b.results, partial)
		}
		b.lines = slices.Insert(b.lines, len(b.lines)-1, line{text: partial.set(sum.get())})
	}
	return sum
}

// storeWithPrevious stores what it computes from an element and from those one or two before it, which it keeps in locals.
func (b *body) storeWithPrevious() {
	from, to := b.cursors[1], b.cursors[0]
	if from.typ != to.typ {
		from = to
	}
	typ := from.typ
	history := []local{b.hoist(typ, b.load(from, b.record, b.place(from, 0, 0)))}
	value := history[0].get()
	for age := range b.between(1, 2) {
		first := pick(b.dice, b.load(from, -age-1, 0), b.load(from, -age-1, 0), b.parameter(typ))
		previous, _ := b.carry(typ, first)
		history = append(history, previous)
		operators := typ
		if typ == v128 {
			operators = "i16x8"
		}
		value = binary(operators, pick(b.dice, "add", "sub", "mul"), value, previous.get())
	}
	b.assign(to, 0, b.canonical(typ, value))
	for age := len(history) - 1; age > 0; age-- {
		b.add(history[age].set(history[age-1].get()))
	}
}
