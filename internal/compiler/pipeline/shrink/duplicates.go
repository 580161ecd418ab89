package shrink

import (
	"hash/maphash"
	"slices"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
)

// mergeDuplicates lets one of several equal functions stand in for the others.
// That can make their callers equal, so it repeats. An exported function is never
// replaced, since a host can tell it from another.
func (u *unit) mergeDuplicates() error {
	const maxRounds = 10
	exported := make([]bool, len(u.FuncTypes))
	for _, export := range u.Exports {
		if export.Kind == wasm.ExternFunc {
			exported[export.Index] = true
		}
	}
	type identity struct {
		typ  *canon.Type
		body string
	}
	suspects := u.similarFunctions()
	var body []byte
	for range maxRounds {
		seen, before := make(map[identity]uint32, len(suspects)), len(suspects)
		suspects = slices.DeleteFunc(suspects, func(index uint32) bool {
			f := u.defined(index)
			body = f.appendPatched(binary.AppendLocals(body[:0], f.Locals), func(b []byte, r reference) []byte {
				if spaceOf(r.op) == funcs {
					return r.appendTo(b, u.standIn[r.index])
				}
				return r.appendTo(b, r.index)
			})
			key := identity{u.Canon[f.Type], string(body)}
			first, isCopy := seen[key]
			if !isCopy {
				seen[key] = index
			} else if isCopy = !exported[index]; isCopy {
				u.standIn[index] = first
			}
			return isCopy
		})
		if len(suspects) == before {
			break
		}
		for i, other := range u.standIn {
			u.standIn[i] = u.standIn[other] // which comes before, and is settled
		}
	}
	return nil
}

// similarFunctions lists, in order, the needed functions that may equal another
// but for their indices.
func (u *unit) similarFunctions() []uint32 {
	needed, seed := u.takeCensus().reached, maphash.MakeSeed()
	hashes, counts := make([]uint64, len(u.FuncTypes)), map[uint64]int{}
	var body []byte
	for _, index := range needed {
		body = u.defined(index).appendPatched(body[:0], func(b []byte, _ reference) []byte { return b })
		hashes[index] = maphash.Bytes(seed, body)
		counts[hashes[index]]++
	}
	slices.Sort(needed)
	return slices.DeleteFunc(needed, func(index uint32) bool { return counts[hashes[index]] == 1 })
}
