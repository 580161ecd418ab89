package compile_test

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tamarack/tamarack/ir"
)

// A shape is a family of modules that grow with n. Each exports a function "f", which
// takes a ptr and returns soon if that is null.
type shape struct {
	name string
	// refusal is in the error that a large one gets on some target, since two of its dimensions
	// multiply. The others must compile.
	refusal string
	make    func(n int) (*ir.Module, error)
}

// written takes text in which «...» stands for n copies, and ‹...› for n/10 up to what a
// signature holds. Within them # is the copy's number, and @ one more. | ends a line.
func written(source string) func(int) (*ir.Module, error) {
	const prelude = `tir 1|export global g: i32|export global r: ref|tag e(i32)|export func nothing() { return }|
		export data pointer { address nothing }|func opaque() {|%p = symbol_address[pointer]|%f = ptr.load %p|call_address %f|return|}|`
	repeat := func(source, open, close string, n int) string {
		var out strings.Builder
		for {
			before, rest, found := strings.Cut(source, open)
			out.WriteString(before)
			if !found {
				return out.String()
			}
			var part string
			part, source, _ = strings.Cut(rest, close)
			for i := range n {
				out.WriteString(strings.ReplaceAll(strings.ReplaceAll(part, "#", strconv.Itoa(i)), "@", strconv.Itoa(i+1)))
			}
		}
	}
	return func(n int) (*ir.Module, error) {
		text := repeat(repeat(prelude+source, "«", "»", n), "‹", "›", min(n/10, 999))
		return ir.Parse([]byte(strings.NewReplacer("|", "\n", "$", strconv.Itoa(n)).Replace(text)))
	}
}

// The pieces that texts share. $ is n.
const (
	head     = `export func f(%p: ptr) {|%idle = ptr.eq %p, 0|branch %idle, idle, start|idle:|return|start:|`
	effect   = `ptr.store[offset=#] %p, %p|`
	test     = `%c#: i32 = i8.load[offset=#] %p|`
	diamonds = `jump d0|«d#:|` + test + `branch %c#, t#, d@|t#:|` + effect + `jump d@|»d$:|`
	define   = `«%x# = i32.load[offset=#] %p|»`
	use      = `«i32.store[offset=#] %p, %x#|»`
	refs     = `«%r# = global.get[r]|call[opaque]|»`
	useRefs  = `«global.set[r] %r#|call[opaque]|»`
	loops    = `jump h0|«h#:|` + effect + `jump h@|»h$:|jump l$|«l@:|` + test + `branch %c#, h#, l#|»l0:|`
	tail     = `return|}|`
)

var shapes = []shape{
	{"straight", "", written(head + `%x0 = i32.load %p|«%y# = i32.xor %x#, #|%x@ = i32.mul %y#, %x#|»global.set[g] %x$|` + tail)},
	{"blocks", "", written(head + diamonds + tail)},
	{"blocks in reverse", "", written(head + `jump b$|«b@:|` + test + `branch %c#, b#, b0|»b0:|ptr.store %p, %p|` + tail)},
	{"dead blocks", "", written(head + `jump b$|«b#:|` + effect + `jump b@|»b$:|` + tail)},
	{"nested ifs", "", written(head + `jump i0|«i#:|` + test + `branch %c#, i@, j#|j@:|` + effect + `jump j#|»i$:|jump j$|j0:|` + tail)},
	{"nested loops", "", written(head + loops + tail)},
	{"ladder", "", written(head + `%c = i32.load %p|branch %c, b0, b$|«b@:|` + test + `switch %c#, out, b#, c@|c#:|` + effect + `jump b@|»c$:|jump out|b0:|jump c0|out:|` + tail)},
	{"predecessors", "", written(head + `jump b0|«b#:|` + test + `branch %c#, out, b@|»b$:|jump out|out:|%x: i32 = phi «b#: %c#, »b$: 0|global.set[g] %x|` + tail)},
	{"switch entries", "", written(head + `%c = i32.load %p|switch %c, «a, b, »a|b:|call[opaque]|jump a|a:|` + tail)},
	{"switch targets", "", written(head + `%c = i32.load %p|switch %c, «b#, »b$|«b#:|` + effect + `jump b@|»b$:|` + tail)},
	{"entries of a loop", "", written(head + `%c = i32.load %p|switch %c, «b#, »b$|«b#:|` + effect + `jump b@|»b$:|%d = i32.load %p|branch %d, b0, out|out:|` + tail)},
	{"resumed loops", "", written(head + `%c = i32.load %p|switch %c, h0, «r#, »h$|«h#:|` + effect + `jump r#|r#:|` + test + `branch %c#, h#, h@|»h$:|` + tail)},
	{"live values", "", written(head + define + `call[opaque]|` + use + tail)},
	{"phis", "", written(head + define + `branch %x0, a, b|a:|jump b|b:|«%y#: i32 = phi start: %x#, a: #|»«i32.store[offset=#] %p, %y#|»` + tail)},
	{"slots", "", written(head + `«%s# = stack.slot[size=8]|ptr.store[offset=#] %p, %s#|»` + tail)},
	{"allocations", "", written(head + `«%m# = stack.save|%s# = stack.alloc 8|ptr.store %p, %s#|call[opaque]|stack.restore %m#|»` + tail)},
	{"handlers", "", written(head + `jump b0|«b#:|call[opaque]|invoke b@, h#|h#:|%e# = caught|%is# = exn.is[e] %e#|branch %is#, b@, t#|t#:|throw %e#|»b$:|` + tail)},
	{"uses before an invoke", "", written(`func one() -> i32 { return 1 }|` + head + `%x = call[one]|«i32.store[offset=#] %p, %x|»call[opaque]|invoke a, h|h:|%e = caught|return|a:|` + tail)},
	{"short references", "", written(head + `«%r# = global.get[r]|call[opaque]|global.set[r] %r#|»` + tail)},
	{"stack maps", "", written(head + `«` + test + `stack_map[#] %c#, i64 0x#00000000|call[opaque]|»` + tail)},
	{"functions", "", written(`«export func f#(%p: ptr) {|` + effect + tail + `»` + head + `«call[f#] %p|»` + tail)},
	{"guarded exports", "", written(`«export func f#(%p: ptr) {|%s = stack.slot[size=8]|ptr.store %p, %s|%e = exn.new[e] #|throw %e|}|»` + head + tail)},
	{"data", "", written(`«export data d# { i32 @, address d@, zeros 100 }|»data d$ { «i8 1, zeros 20, » }|` + head + tail)},
	{"globals", "", written(`«global g#: i32 = #|»` + head + `«%x# = global.get[g#]|global.set[g#] 1|global.set[g] %x#|»` + tail)},
	{"tags", "", written(`«export tag t#(i32, i64)|»` + head + `«%e# = exn.new[t#] 1, 2|%x# = exn.get[t#, 0] %e#|global.set[g] %x#|»` + tail)},

	{"values x blocks", "", written(head + define + diamonds + use + tail)},
	{"values x nested loops", "", written(head + define + loops + use + tail)},
	{"values x calls", "", written(head + define + `«call[opaque]|»` + use + tail)},
	{"references x calls", "references live across calls", written(head + refs + useRefs + tail)},
	{"references x blocks", "references live across calls and blocks", written(`«export global r#: ref|»export global r$: ref|` + head + `«%r# = global.get[r#]|»` + diamonds + `«global.set[r@] %r#|»` + tail)},
	{"entries x nested loops", "into the middle of loops", written(head + `%c = i32.load %p|switch %c, «h#, »h$|go:|` + loops + tail)},
	{"results x calls", "must name them", written(`func wide() -> ‹i32, ›i32 { trap }|` + head + `%c = i32.load %p|branch %c, a, b|a:|«call[wide]|»jump b|b:|` + tail)},
	{"results x tail calls", "C convention", written(`export func wide(%p: ptr) -> ‹i32, ›i32 {|jump b0|«b#:|` + test + `branch %c#, t#, b@|t#:|return_call_address %p|»b$:|trap|}|` + head + tail)},
	{"parameters x tail calls", "", written(`export func wide(‹i32, ›%p: ptr) {|jump b0|«b#:|` + test + `branch %c#, t#, b@|t#:|return_call_address %p|»b$:|trap|}|` + head + tail)},
	{"payload x reads", "exception", written(`tag wide(‹i32, ›i32)|` + head + `call[opaque]|invoke a, h|h:|%e = caught|«%x# = exn.get[wide, 0] %e|i32.store[offset=#] %p, %x#|»jump a|a:|` + tail)},

	{"built blocks", "", built(func(b *sketch) { b.each(b.diamond) })},
	{"blocks entered again", "", built(func(b *sketch) { b.each(func(i int) { b.Enter(b.Current()); b.store(i) }) })},
	{"short variables", "", built(func(b *sketch) { b.each(func(i int) { b.load(i); b.diamond(i); b.store(i) }) })},
	{"caught calls", "", built(func(b *sketch) { b.catch(func(int) { b.call() }) })},
	{"looked-up functions", "", built(func(b *sketch) {
		b.each(func(i int) { b.module.NewFunc(ir.Local, fmt.Sprint("f", i), ir.Signature{}).Build().Return() })
		b.each(func(i int) {
			f, _ := b.module.LookupFunc(fmt.Sprint("f", i))
			b.Call(f)
		})
	})},
	{"variables x blocks", "", built(func(b *sketch) { b.each(b.load); b.each(b.diamond); b.each(b.store) })},
	{"unset variables x blocks", "", built(func(b *sketch) { b.each(b.diamond); b.each(b.store) })},
	{"variables x handlers", "values merged", built(func(b *sketch) { b.catch(func(i int) { b.load(i); b.call() }); b.each(b.store) })},
	{"variables x nested loops", "branches between the assignments", built(func(b *sketch) {
		heads := make([]ir.Block, len(b.vars))
		b.each(func(i int) { heads[i] = b.NewBlock("head"); b.Jump(heads[i]); b.Enter(heads[i]) })
		b.each(func(i int) { b.store(i); b.load(i) })
		b.each(func(i int) {
			next := b.NewBlock("next")
			b.Branch(b.Load(ir.I32, b.Param(0), 0), heads[len(heads)-1-i], next)
			b.Enter(next)
		})
	})},
}

// A sketch is a function being built, with n variables.
type sketch struct {
	*ir.Builder
	module *ir.Module
	callee ir.Func
	vars   []ir.Var
}

func built(fill func(*sketch)) func(int) (*ir.Module, error) {
	return func(n int) (*ir.Module, error) {
		m := new(ir.Module)
		b := &sketch{Builder: m.NewFunc(ir.Export, "f", ir.Signature{Params: []ir.Type{ir.Ptr}}).Build(), module: m}
		b.callee = m.NewFunc(ir.Local, "callee", ir.Signature{})
		b.callee.Build().Return()
		for range n {
			b.vars = append(b.vars, b.NewVar("x", ir.I32))
		}
		fill(b)
		b.Return()
		return m, m.Verify()
	}
}

func (b *sketch) each(do func(i int)) {
	for i := range b.vars {
		do(i)
	}
}

func (b *sketch) load(i int)  { b.Set(b.vars[i], b.Load(ir.I32, b.Param(0), uint64(i))) }
func (b *sketch) store(i int) { b.Store(b.Param(0), uint64(i), b.Get(b.vars[i])) }
func (b *sketch) call()       { b.Call(b.callee) }

func (b *sketch) diamond(i int) {
	then, done := b.NewBlock("then"), b.NewBlock("done")
	b.Branch(b.Load(ir.I32, b.Param(0), uint64(i)), then, done)
	b.Enter(then)
	b.Store(b.Param(0), uint64(i), b.Param(0))
	b.Jump(done)
	b.Enter(done)
}

// catch does each under one handler, which is also where they end.
func (b *sketch) catch(do func(i int)) {
	handler := b.NewBlock("handler")
	b.Catch(handler)
	b.each(do)
	b.Catch(ir.Block{})
	b.Jump(handler)
	b.Enter(handler)
}
