package verify

import (
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/tir"
)

func parse(t *testing.T, body string) *ssa.Func {
	t.Helper()
	funcs, err := tir.Parse([]byte("func f(%x: i32) -> i32 {\n" + strings.ReplaceAll(body, "|", "\n") + "\n}"))
	if err != nil {
		t.Fatalf("%s: %v", body, err)
	}
	return funcs[0]
}

func check(t *testing.T, f *ssa.Func, want string) {
	t.Helper()
	if err := Func(f); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q, for\n%s", err, want, tir.Print(f))
	}
}

func TestRules(t *testing.T) {
	const invoke = "a: %r: i32 = call[0] | invoke b, h |"
	for body, want := range map[string]string{
		"%y = i64.add %x, 1 | return 0":                                 "function \"f\", block b0, `%1 = i64.add %0, 1`: operand 0 is i32, not i64",
		"%y: i64 = i32.add %x, 1 | return 0":                            "its type is i64, not i32",
		"%y: i32 = select %x, 1, i64 2 | return 0":                      "operand 2 is i64, not i32",
		"%y: f32 = i8.load 0 | return 0":                                "its type is f32",
		"i32.store[heap] %x, 0 | return 0":                              "operand 0 is i32, not i64",
		"return":                                                        "it has 0 operands, not 1",
		"call_ref[0] %x | return 0":                                     "operand 0 is i32, not funcref",
		"%y = i64x2.extract_lane[2] i64x2 0 0 | return 0":               "i64x2 has no lane 2",
		"%y: i64 = param[0] | return 0":                                 "no parameter 0 of type i64",
		"atomic.fence | %y: i32 = param[0] | return 0":                  "a param must lead",
		"%e = caught | return 0":                                        "caught must lead",
		"a: jump a":                                                     "the entry block has the predecessor b0",
		"%y = i32.add %y, 1 | return 0":                                 "used before it is defined",
		"%y: i32 = alias %y | return %y":                                "operand 0 is no value",
		"invoke b, h | b: return 0 | h: return 0":                       "an invoke must follow a call",
		invoke + "b: jump h | h: return 0":                              "its handler has other predecessors",
		invoke + "b: return 0 | h: return %r":                           "after that has thrown",
		invoke + "h: jump b | b: return %r":                             "after that has thrown",
		invoke + "h: jump b | b: %p: i32 = phi a: %r, h: 0 | return %p": "",
		"%q: i32 = call[1] | call[0] | invoke b, h | b: return 0 | h: %e = caught | return %q":        "",
		"a: jump b | b: atomic.fence | %p: i32 = phi a: 0 | return 0":                                 "a phi must lead",
		"a: jump b | b: %q: i32 = alias %x | %p: i32 = phi a: %q | return %p":                         "",
		"branch %x, a, b | a: %y = i32.clz %x | jump b | b: return %y":                                "b1, which does not dominate",
		"s: branch %x, a, b | a: %y = i32.clz %x | jump b | b: %p: i32 = phi s: %y, a: 0 | return %p": "does not dominate",
		// An irreducible loop, of which neither block dominates the other.
		"branch %x, a, b | a: %y = i32.clz %x | jump b | b: branch %y, a, c | c: return 0": "does not dominate",
		"return 0 | dead: return %y | deader: %y = i32.clz %x | jump dead":                 "",
		"jump b | dead: %y = i32.clz %x | jump b | b: return %y":                           "does not dominate",
	} {
		check(t, parse(t, body), want)
	}
}

// These faults cannot be written as text.
func TestDamage(t *testing.T) {
	for want, damage := range map[string]func(*ssa.Func){
		"":                               func(*ssa.Func) {},
		"it has no blocks":               func(f *ssa.Func) { f.Blocks = nil },
		"its ID is 7":                    func(f *ssa.Func) { f.Blocks[1].ID = 7 },
		"is not a block of the function": func(f *ssa.Func) { f.Blocks = f.Blocks[:2] },
		"have it as predecessor":         func(f *ssa.Func) { f.Blocks[1].Preds = nil },
		"is also in b0":                  func(f *ssa.Func) { f.Blocks[1].Insts = f.Blocks[0].Insts },
		"does not end with a terminator": func(f *ssa.Func) { f.Blocks[0].Insts = f.Blocks[0].Insts[:3] },
		"it has 0 successors, not 1":     func(f *ssa.Func) { f.Inst(f.Blocks[1].Terminator()).Op = ssa.Jump },
		"names successor 5 of 2":         func(f *ssa.Func) { f.Cases(f.Entry().Terminator())[0] = 5 },
		"no case leads to":               func(f *ssa.Func) { f.Cases(f.Entry().Terminator())[0] = 1 },
		"must follow it, in order":       func(f *ssa.Func) { f.Inst(f.Entry().Insts[2]).Imm = 1 },
		"a param, is in no block":        func(f *ssa.Func) { f.Entry().Insts = f.Entry().Insts[1:] },
	} {
		f := parse(t, "%r: i32 = call[0] | switch %x, a, b | a: return %r | b: return 0")
		damage(f)
		check(t, f, want)
	}
}

func TestContractsOfTheTable(t *testing.T) {
	for _, c := range []struct {
		level ssa.Level
		inst  ssa.Inst
		want  string
	}{
		{ssa.Wasm, ssa.Inst{Op: ssa.DataDrop, Aux: ssa.IndexAux(1)}, ""},
		{ssa.Native, ssa.Inst{Op: ssa.DataDrop}, "a function at the native level has no data.drop"},
		{ssa.Wasm, ssa.Inst{Op: ssa.ThreadPointer, Type: ssa.I64}, "a function at the wasm level has no thread_pointer"},
		{ssa.Native, ssa.Inst{Op: ssa.AtomicFence, Aux: ssa.IndexAux(1)}, "it has an Aux"},
	} {
		b := ssa.Builder{Func: new(ssa.Func)}
		b.Reset()
		b.Level, b.Block = c.level, b.NewBlock()
		b.Emit(c.inst)
		b.End(ssa.Inst{Op: ssa.Return})
		err := Func(b.Func)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v at the %v level: got %v, want %q", c.inst.Op, c.level, err, c.want)
		}
	}
}
