package emscripten

import (
	"context"
	"errors"
	"fmt"

	"github.com/tamarack/tamarack"
)

// A function that calls setjmp makes its other calls through invoke_SIGNATURE, whose
// first argument is the callee's index in the table. If a longjmp unwinds to it, it
// restores the guest's stack pointer and returns zeros. The guest then reads from its
// own variables whether the jump was meant for it, or must go further.

func newInvoke(t tamarack.DefType) *tamarack.HostFunc {
	calleeType := tamarack.FuncType(t.Params()[1:], t.Results())
	return tamarack.NewRawHostFunc(t, func(c *tamarack.Caller, slots []uint64) error {
		g, err := guestOf(c)
		if err != nil {
			return err
		}
		return g.invoke(c.Context(), calleeType, slots)
	})
}

// A guest holds the exports of an instance that invoke needs.
type guest struct {
	table                             *tamarack.Table
	saveStack, restoreStack, setThrew *tamarack.Func
}

var guestKey tamarack.Key[*guest]

func guestOf(c *tamarack.Caller) (*guest, error) {
	if g := guestKey.Get(c); g != nil {
		return g, nil
	}
	in := c.Instance()
	if in == nil {
		return nil, errors.New("only the instance that imports an invoke function can call it")
	}
	var g guest
	var errs [4]error
	g.table, errs[0] = in.Table("__indirect_function_table")
	g.saveStack, errs[1] = funcNamed(in, "emscripten_stack_get_current", "stackSave")
	g.restoreStack, errs[2] = funcNamed(in, "_emscripten_stack_restore", "stackRestore")
	g.setThrew, errs[3] = in.Func("setThrew")
	if err := errors.Join(errs[:]...); err != nil {
		return nil, fmt.Errorf("the module lacks what Emscripten's invoke functions need: %w", err)
	}
	guestKey.Set(in, &g)
	return &g, nil
}

// funcNamed returns an exported function by its name, or by the name that older releases
// of Emscripten gave it.
func funcNamed(in *tamarack.Instance, name, older string) (*tamarack.Func, error) {
	if f, ok := in.Export(older).(*tamarack.Func); ok {
		return f, nil
	}
	return in.Func(name)
}

// invoke calls the function whose index in the table is slots[0], with the other slots as
// its arguments, and catches a longjmp.
func (g *guest) invoke(ctx context.Context, t tamarack.DefType, slots []uint64) error {
	callee, err := g.callee(ctx, slots[0], t)
	if err != nil {
		return err
	}
	var stack [1]uint64
	if err := g.saveStack.CallRaw(ctx, stack[:]); err != nil {
		return err
	}
	copy(slots, slots[1:])
	if err := callee.CallRaw(ctx, slots); !errors.Is(err, ErrLongjmp) {
		return err
	}
	clear(slots)
	if err := g.restoreStack.CallRaw(ctx, stack[:]); err != nil {
		return err
	}
	const threw, value = 1, 0
	return g.setThrew.CallRaw(ctx, []uint64{threw, value})
}

// callee returns the function at index in the table, or the trap that call_indirect would give.
func (g *guest) callee(ctx context.Context, index uint64, t tamarack.DefType) (*tamarack.Func, error) {
	element, err := g.table.Get(ctx, index)
	switch f, ok := element.(*tamarack.Func); {
	case errors.Is(err, tamarack.TrapTableOutOfBounds):
		return nil, tamarack.TrapUndefinedElement
	case err != nil:
		return nil, err
	case !ok:
		return nil, tamarack.TrapUninitializedElement
	case f.Type().Func != t:
		return nil, tamarack.TrapIndirectCallType
	default:
		return f, nil
	}
}
