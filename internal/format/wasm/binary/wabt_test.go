package binary

import (
	"bytes"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

// Our own formats share the table, so only another tool can find a wrong opcode
// in it. Each regular instruction goes in a function of the table's type, which
// wasm2wat must accept and print under the table's name.
func TestTableAgreesWithWabt(t *testing.T) {
	tool := testenv.Tool(t, "wasm2wat")
	m := &wasm.Module{Memories: []wasm.MemoryType{{}}}
	var want []string
	for op := range wasm.Op(wasm.NumOps) {
		info := op.Info()
		unknownToWabt := info.Prefix == wasm.PrefixGC || op == wasm.OpRefEq || wasm.OpI64Add128 <= op && op <= wasm.OpI64MulWideU
		if !info.Regular || unknownToWabt {
			continue
		}
		var code []byte
		for i := range info.Params {
			code = AppendInstr(code, &wasm.Instr{Op: wasm.OpLocalGet, X: uint32(i)})
		}
		in := wasm.Instr{Op: op, Lane: max(info.Lanes, 1) - 1}
		for 2<<in.Align <= info.Width {
			in.Align++
		}
		code = append(AppendInstr(code, &in), byte(wasm.OpEnd))
		m.Funcs = append(m.Funcs, wasm.Func{Type: uint32(len(m.Types)), Body: wasm.Expr{Code: code}})
		m.Types = append(m.Types, wasm.DefType{Final: true, Func: wasm.FuncType{Params: info.Params, Results: info.Results}})
		want = append(want, info.Name)
	}

	command := exec.Command(tool, "--enable-all", "-")
	command.Stdin = bytes.NewReader(Encode(m))
	out, err := command.CombinedOutput()
	if err != nil || bytes.Contains(out, []byte("align=")) {
		t.Fatalf("wasm2wat found a wrong type or width: %v\n%s", err, out)
	}
	out = regexp.MustCompile(`local\.get \d+\s+`).ReplaceAll(out, nil)
	got := regexp.MustCompile(`(?m)^    ([\w.]+)`).FindAllSubmatch(out, -1)
	if len(got) != len(want) {
		t.Fatalf("wasm2wat printed %d instructions of %d", len(got), len(want))
	}
	for i, name := range want {
		// Some releases know the relaxed dot products by their earlier names.
		if printed := string(got[i][1]); printed != name && printed != strings.Replace(name, "relaxed_dot", "dot", 1) {
			t.Errorf("the opcode of %s is that of %s", name, printed)
		}
	}
}
