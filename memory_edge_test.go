package tamarack_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/format/wasm"
)

// everyAccess returns a function for each instruction that reads or writes memory $m at an
// address and an offset. Its other operands are constants.
func everyAccess(index string, offset uint64) (source string, infos map[string]*wasm.OpInfo) {
	infos = map[string]*wasm.OpInfo{}
	for op := range wasm.Op(wasm.NumOps) {
		info := op.Info()
		if info.Width == 0 || strings.Contains(info.Name, "wait") {
			continue
		}
		operands := ""
		for _, t := range info.Params[1:] {
			operands += fmt.Sprintf("(%s.const -1)", t)
		}
		operands = strings.ReplaceAll(operands, "v128.const", "v128.const i64x2 -1")
		lane := strings.Repeat(" 0", min(int(info.Lanes), 1))
		infos[info.Name] = info
		source += fmt.Sprintf(`(func (export %q) (param %s) (%[1]s $m offset=%[3]d%s (local.get 0) %s) return)`, info.Name, index, offset, lane, operands)
	}
	return source, infos
}

func TestEveryAccessStopsAtTheLastByte(t *testing.T) {
	const size = 1 << 16
	eachBackend(t, tamarack.Config{CheckCompiler: true}, func(r rig) {
		for _, memory := range []struct{ before, index, limits string }{
			{"", "i32", "1"}, {"(memory 2)", "i32", "1"}, {"", "i32", "65536 (pagesize 1)"}, {"", "i64", "1"}, {"", "i64", "1 2 shared"},
		} {
			offsets := []uint64{0, 16, 1<<32 - 16}
			if memory.index == "i64" {
				offsets = append(offsets, 1<<32, 1<<64-16)
			}
			for _, offset := range offsets {
				funcs, infos := everyAccess(memory.index, offset)
				in := r.instantiate(fmt.Sprintf(`%s (memory $m (export "m") %s %s) %s`, memory.before, memory.index, memory.limits, funcs), nil)
				// With a huge offset, the sum is in bounds only if it wraps.
				at := func(sum int) any {
					if memory.index == "i32" {
						return int32(uint64(sum) - offset)
					}
					return int64(uint64(sum) - offset)
				}
				for name, info := range infos {
					width, step := int(info.Width), 1
					if info.Effects&wasm.Atomic != 0 {
						step = width
					}
					tail := make([]byte, 32)
					must(must(in.Memory("m")).WriteAt(tail, size-32))
					r.is(r.fail(in, name, at(size-width+step)), tamarack.TrapMemoryOutOfBounds)
					if offset > size {
						r.is(r.fail(in, name, at(32)), tamarack.TrapMemoryOutOfBounds)
					}
					must(must(in.Memory("m")).ReadAt(tail, size-32))
					if !bytes.Equal(tail, make([]byte, 32)) {
						r.Errorf("%s in %v wrote %x before it trapped", name, memory, tail)
					}
					if offset < size {
						r.call(in, name, at(size-width))
					}
				}
				check(in.Store().Close())
			}
		}
	})
}
