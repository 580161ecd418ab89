package arm64_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/backend/arm64"
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit/jittest"
	"github.com/tamarack/tamarack/internal/contract/machcode"
)

// Each call stays within its reach, and arrives, by way of a veneer if it must.
func TestCallsReachThroughVeneers(t *testing.T) {
	const functions, reach = 64, 512
	callee := func(i int) int { return i * 7 % functions }
	var source strings.Builder
	for i := range functions {
		fmt.Fprintf(&source, "(func (call %d) (call %d))", callee(i), callee(i))
	}
	options := jit.Options{Target: arm64.NewTarget(arm64.Options{Reach: reach}), NoInlining: true}
	m, err := jit.Module(t.Context(), jittest.Module(t, source.String()), options)
	if err != nil {
		t.Fatal(err)
	}
	var direct, far int
	for at := 0; at < len(m.Code); at += a64.WordSize {
		word := int32(binary.LittleEndian.Uint32(m.Code[at:]))
		if a64.Word(word)>>26 != a64.Bl.Of(4)>>26 {
			continue
		}
		caller, distance := m.FuncAt(uint32(at)), int(word<<6>>4)
		to, want := at+distance, int(m.Funcs[callee(caller)].Start)
		switch veneer := a64.AppendVeneer(nil, int32(want-to)); {
		case distance < -reach || distance >= reach:
			t.Errorf("the call at %d goes %d bytes", at, distance)
		case to == want:
			direct++
		case strings.HasPrefix(string(m.Code[to:]), string(veneer)) && m.StateAt(caller, uint32(to)).Depth == machcode.UnknownDepth &&
			m.StateAt(caller, uint32(to-1)).Depth == machcode.InLinkRegister:
			far++
		default:
			t.Errorf("the call at %d goes to %d, not to %d", at, to, want)
		}
	}
	if direct == 0 || far == 0 || direct+far != 2*functions {
		t.Errorf("%d calls are direct and %d far, of %d", direct, far, 2*functions)
	}
}
