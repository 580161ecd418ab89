package compile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/compile"
	"github.com/tamarack/tamarack/internal/ssa"
	"github.com/tamarack/tamarack/internal/ssa/typing"
)

// everyOperation returns a function for each arithmetic operation and access that the
// verifier admits, on each shape and type. Each takes its operands from a buffer,
// and returns a digest of its result and of that buffer.
func everyOperation() (src string, names []string) {
	var m ssa.Module
	f := m.Define(new(ssa.Symbol))
	var out strings.Builder
	for op := ssa.Eq; op < ssa.NumOps; op++ {
		for shape := ssa.I32; shape < ssa.NumTypes; shape++ {
			inst := ssa.Inst{Op: op, Shape: shape}
			rule, ok := typing.In(f, &inst)
			if !ok || shape == ssa.Ref || op == ssa.AtomicWait || op == ssa.AtomicNotify || op == ssa.Shuffle {
				continue
			}
			for inst.Type = range ssa.NumTypes {
				if rule.Result.Has(inst.Type) {
					names = append(names, fmt.Sprintf("%v.%v/%v", shape, op, inst.Type))
					fmt.Fprintf(&out, "export func %s() -> i64 {\n%s}\n", names[len(names)-1], operationBody(f, inst, rule))
				}
			}
		}
	}
	return out.String(), names
}

func operationBody(f *ssa.Func, inst ssa.Inst, rule typing.Rule) string {
	body := "%buffer = stack.slot[size=64]\n%from = symbol_address[operands]\nmemory.copy %buffer, %from, 64\n"
	var args []string
	arity := int(inst.Op.Info().Arity)
	for i := range arity {
		if i == 0 && inst.Op.HasAddress() {
			args = append(args, "%buffer")
			continue
		}
		t, offset := rule.Operand(f, &inst, i, arity).First(), 16*i
		if t == ssa.Ptr {
			offset = 48 + 8*(i%2) // small, so that both widths agree
		}
		body += fmt.Sprintf("%%x%d = %v.load[offset=%d] %%buffer\n", i, t, offset)
		args = append(args, fmt.Sprintf("%%x%d", i))
	}
	line := fmt.Sprintf("%v.%v", inst.Shape, inst.Op)
	if inst.Op.Info().Imm == ssa.ImmNumber {
		line += "[1]"
	}
	line += " " + strings.Join(args, ", ") + "\n"
	if inst.Type != ssa.Void {
		line = fmt.Sprintf("%%r: %v = %s%[1]v.store[offset=16] %%buffer, %%r\n", inst.Type, line)
	}
	return body + line + "%digest = call[digest] %buffer\nreturn %digest\n"
}

// Every operation gives, natively and on wasm32, what the interpreter makes of it on
// wasm64, unless that depends on the machine or on the width of a pointer.
func TestEveryOperation(t *testing.T) {
	src, names := everyOperation()
	src = `tir 1
		data operands { f64 3.7500001 1.0000003, f64 -2.5000002 9.125, f64 0.5000007 4.25, i64 77 5 }
		func digest(%p: ptr) -> i64 {
			%a = v128.load %p
			%b = v128.load[offset=16] %p
			%weighted = i64x2.mul %b, i64x2 31 37
			%sum = i64x2.add %a, %weighted
			%low = i64x2.extract_lane[0] %sum
			%high = i64x2.extract_lane[1] %sum
			%digest = i64.xor %low, %high
			return %digest
		}
	` + src
	m := parse(t, src)
	narrow := instantiate(t, build(t, m, compile.Options{}).Bytes)
	oracle := must(load(t, tamarack.Interpreter, build(t, m, compile.Options{Target: compile.Wasm64}).Bytes).Instantiate(t.Context()))
	defer oracle.Close()
	main, checks := "import func expect(i64, i64)\nexport func main() -> i32 {\n", 0
	for i, name := range names {
		want, err := must(tamarack.Func0[int64](oracle, name))(t.Context())
		got, narrowErr := must(tamarack.Func0[int64](narrow, name))(t.Context())
		if (err == nil) != (narrowErr == nil) || got != want && !strings.Contains(name, "ptr") && !strings.Contains(name, "relaxed") {
			t.Errorf("%s: wasm32 gives %#x, %v, and wasm64 %#x, %v", name, got, narrowErr, want, err)
		}
		if err == nil && !strings.Contains(name, "relaxed") {
			main += fmt.Sprintf("%%%d = call[%s]\ncall[expect] %%%[1]d, %[3]d\n", i, name, want)
			checks++
		}
	}
	if checks < 400 {
		t.Errorf("only %d of %d operations can be compared", checks, len(names))
	}
	program := linkNative(t, "testdata/programs/expect.c", object(t, parse(t, src+main+"return 0\n}"), compile.AMD64))
	if got := runNative(t, program); got != strings.Repeat(".", checks) {
		t.Errorf("got %s", got)
	}
}
