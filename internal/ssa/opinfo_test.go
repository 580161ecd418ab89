package ssa

import "testing"

func TestTableIsConsistent(t *testing.T) {
	names := map[string]Op{}
	for op := range NumOps {
		info := op.Info()
		if other, taken := names[info.Name]; taken || info.Name == "" {
			t.Errorf("operation %d has the name %q, as has %d", op, info.Name, other)
		}
		names[info.Name] = op
		for rule, holds := range map[string]bool{
			"only Invalid and Allocate are at no level": (info.Levels == 0) == (op == Invalid || op == Allocate),
			"calls are in their class":                  op.Has(IsCall) == (info.Class == ClassCall),
			"what is regular computes":                  !op.Has(Regular) || op.Computes(),
			"what computes touches no memory":           !op.Computes() || !op.Has(Reads|Writes|Safepoint),
			"an address comes with an offset":           op.HasAddress() == (info.Imm == ImmOffset),
			"every access has an address":               info.Class != ClassAccess || op.HasAddress(),
			"nothing is forwarded across an atomic":     !op.Has(Atomic) || op.Has(Reads) && op.Has(Writes),
			"control operations end their block":        info.Class != ClassControl || op.Has(Terminator),
			"a symbol is an index":                      !op.NamesSymbol() || info.Aux == AuxIndex,
		} {
			if !holds {
				t.Errorf("%v breaks the rule that %s", op, rule)
			}
		}
	}
}

func TestRewriterMovesSuccessorsToTheLastPart(t *testing.T) {
	b := Builder{Func: new(Func)}
	b.Reset()
	entry, loop, exit := b.NewBlock(), b.NewBlock(), b.NewBlock()
	b.Block = entry
	b.Jump(loop)
	b.Block = loop
	b.TrapIf(b.Const(I32, 1), 1)
	b.Branch(b.Const(I32, 2), loop, exit, FirstLikely)
	b.Block = exit
	b.End(Inst{Op: Return})

	var r Rewriter
	r.Run(b.Func, func(v Value, inst Inst) {
		if inst.Op != TrapIf {
			r.Keep(v)
			return
		}
		r.LeaveIf(inst.Args[0], func() { r.Trap(inst.TrapCode()) })
	})

	if len(b.Blocks) != 5 || b.Blocks[1] != loop || b.Blocks[4] != exit {
		t.Fatalf("the new blocks are not between the old ones: %v", b.Blocks)
	}
	cold, last := b.Blocks[2], b.Blocks[3]
	if loop.Succs[0].Block != cold || loop.Succs[1].Block != last || loop.Hint != FirstCold {
		t.Error("the first part does not branch to the others")
	}
	if last.Succs[0].Block != loop || last.Succs[1].Block != exit || last.Hint != FirstLikely || loop.Preds[1].Block != last {
		t.Error("the old edges do not leave from the last part")
	}
}
