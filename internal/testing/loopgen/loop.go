package loopgen

import (
	"fmt"
	"slices"
)

// A nearMiss is the one thing that makes a loop hard or impossible to vectorize.
type nearMiss int

const (
	noMiss nearMiss = iota
	oddCopy
	inexactLimit
	limitInMemory
	baseInMemory
	factorInMemory
	exitOnData
	storedSum
	conditionalAccess
	hardOperator
	nearMisses // their number
)

// A loop is an innermost loop that is being generated.
type loop struct {
	*generator
	miss      nearMiss
	counter   local
	step      int  // what the counter gains for each record
	fromZero  bool // the counter starts at 0
	isPointer bool // the counter is the first array's address
	bumping   int  // the chance that an array gets a pointer of its own
	cursors   []*cursor
	earlier   []local // integer results of earlier loops
	carried   []local // values that pass from one iteration to the next
	loaded    []local
}

func (g *generator) emitLoop() {
	l := &loop{generator: g, bumping: pick(g.dice, 0, 0, 50, 100)}
	if g.chance(30) {
		l.miss = nearMiss(g.between(1, int(nearMisses)-1))
	}
	if g.unroll > 1 && g.chance(8) {
		l.miss = oddCopy
	}
	l.earlier = slices.DeleteFunc(slices.Clone(g.results), func(r local) bool { return isFloat(r.typ) })

	count := l.emitCount()
	g.emit("(block $done (block $panic", "(br_if $done (i32.eqz "+count.get()+"))")
	more := l.emitCounter(count)
	for _, a := range g.arrays {
		l.cursors = append(l.cursors, l.newCursor(a))
	}
	body := l.withSideExits(l.unrolledBody())
	body = append(body, l.advance()...)
	if g.chance(80) {
		body = append(body, "(br_if $next "+more+")")
	} else {
		at := pick(g.dice, 0, g.IntN(len(body)))
		body = slices.Insert(body, at, "(br_if $done (i32.eqz "+more+"))")
		body = append(body, "(br $next)")
	}
	g.emit("(loop $next")
	for _, line := range body {
		g.emit("  " + line)
	}
	g.emit(") (br $done))", pick(g.dice, "(unreachable))", "(nop))"))
	l.chooseResults()
}

// emitCount returns the number of records that the loop is to visit.
func (l *loop) emitCount() local {
	count := l.newLocal("count", i32)
	n := "(local.get $n)"
	switch {
	case l.unroll == 1 || l.miss == inexactLimit:
		l.emit(count.set(n))
	case isPowerOfTwo(l.unroll):
		l.emit(count.set(binary(i32, "and", n, number(i32, -l.unroll))))
	default:
		l.emit(count.set(binary(i32, "sub", n, binary(i32, "rem_u", n, number(i32, l.unroll)))))
	}
	return count
}

// emitCounter starts the counter, and returns the condition on which the loop goes on.
func (l *loop) emitCounter(count local) string {
	typ := pick(l.dice, i32, i32, i32, i32, i32, i32, i64)
	l.counter = l.newLocal("counter", typ)
	l.step = pick(l.dice, 1, 1, l.arrays[0].size)
	zero := number(typ, 0)
	first, limit := zero, ""
	switch l.IntN(8) {
	case 0, 1, 2:
		l.fromZero = true
	case 3:
		first = l.widened("(local.get $start)")
		l.step *= pick(l.dice, 1, 1, -1)
	case 4: // down to zero
		first, limit = l.distance(count), zero
		l.step = -l.step
	case 5: // up to zero
		first, limit = binary(typ, "sub", zero, l.distance(count)), zero
	default:
		first = l.widened(l.arrays[0].parameter.get())
		l.step = l.arrays[0].step
		l.isPointer = true
	}
	l.emit(l.counter.set(first))
	if limit == "" {
		limit = l.emitCounterAfter(count)
	}
	if l.miss == inexactLimit && l.chance(50) {
		limit = binary(typ, "add", limit, number(typ, pick(l.dice, -1, 1)))
	}
	if l.miss == limitInMemory {
		l.emit(fmt.Sprintf("(%s.store (local.get $cells) %s)", typ, limit))
		limit = fmt.Sprintf("(%s.load (local.get $cells))", typ)
	}
	return l.test(limit, limit == zero)
}

// mirrored gives the comparison that means the same when its operands are swapped.
var mirrored = map[string]string{
	"ne": "ne", "lt_u": "gt_u", "lt_s": "gt_s", "le_u": "ge_u", "le_s": "ge_s",
	"gt_u": "lt_u", "gt_s": "lt_s", "ge_s": "le_s",
}

func (l *loop) test(limit string, toZero bool) string {
	var operator string
	switch {
	case l.step < 0:
		operator = pick(l.dice, "ne", "ne", "ne", "gt_u", "gt_s", "ge_s")
	case toZero:
		operator = pick(l.dice, "ne", "ne", "lt_s")
	default:
		operator = pick(l.dice, "ne", "ne", "ne", "ne", "lt_u", "lt_u", "lt_s", "le_u", "le_s")
	}
	switch {
	case operator == "ne" && toZero && l.counter.typ == i32:
		return l.counter.get()
	case l.chance(30):
		return binary(l.counter.typ, mirrored[operator], limit, l.counter.get())
	}
	return binary(l.counter.typ, operator, l.counter.get(), limit)
}

// widened converts an i32 to the counter's type.
func (l *loop) widened(value string) string {
	if l.counter.typ == i32 {
		return value
	}
	return "(i64.extend_i32_u " + value + ")"
}

// distance returns what the counter gains over some records.
func (l *loop) distance(records local) string {
	return binary(l.counter.typ, "mul", l.widened(records.get()), number(l.counter.typ, l.step))
}

// emitCounterAfter computes, before the loop, what the counter will be after some records.
func (l *loop) emitCounterAfter(records local) string {
	end := l.newLocal("end", l.counter.typ)
	l.emit(end.set(binary(end.typ, "add", l.counter.get(), l.distance(records))))
	return end.get()
}

// index returns the counter as an i32.
func (l *loop) index() string {
	if l.counter.typ == i32 {
		return l.counter.get()
	}
	return "(i32.wrap_i64 " + l.counter.get() + ")"
}

// indexOf returns the index of one of an iteration's records.
func (l *loop) indexOf(record int) string {
	if record == 0 {
		return l.index()
	}
	operator := "add"
	if l.fromZero && isPowerOfTwo(l.unroll) {
		operator = "or"
	}
	return binary(i32, operator, l.index(), number(i32, record*l.step))
}

// withSideExits may add a bounds check like Rust's to the body.
func (l *loop) withSideExits(body []string) []string {
	if !l.chance(12) {
		return body
	}
	bound := l.emitCounterAfter(local{"$length", i32})
	operator := pick(l.dice, "eq", "ge_u")
	if l.step < 0 {
		operator = pick(l.dice, "eq", "le_s")
	}
	check := "(br_if $panic " + binary(l.counter.typ, operator, l.counter.get(), bound) + ")"
	return slices.Insert(body, pick(l.dice, 0, l.IntN(len(body)+1)), check)
}

// advance returns the statements that move the counter and the pointers on.
func (l *loop) advance() []string {
	lines := []string{l.counter.add(l.step * l.unroll)}
	for _, c := range l.cursors {
		if c.pointer.name != "" {
			lines = append(lines, c.pointer.add(c.step*l.unroll))
		}
	}
	return lines
}

// chooseResults picks the values that are used after the loop.
func (l *loop) chooseResults() {
	if !l.chance(35) {
		return
	}
	candidates := []local{l.counter}
	for _, c := range l.cursors {
		if c.pointer.name != "" {
			candidates = append(candidates, c.pointer)
		}
	}
	if len(l.loaded) > 0 {
		candidates = append(candidates, pick(l.dice, l.loaded...))
	}
	candidates = append(candidates, l.carried...)
	for _, candidate := range candidates {
		if l.chance(50) && !slices.Contains(l.results, candidate) {
			l.results = append(l.results, candidate)
		}
	}
}
