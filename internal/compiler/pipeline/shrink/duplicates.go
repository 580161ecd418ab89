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
	suspects := u.similarFunctions()
	for range maxRounds {
		before := len(suspects)
		suspects = u.mergeOnce(suspects, exported)
		if len(suspects) == before {
			break
		}
		// A stand-in may have got one itself. It has a lower index, so it is settled first.
		for i, other := range u.standIn {
			u.standIn[i] = u.standIn[other]
		}
	}
	return nil
}

// mergeOnce gives a stand-in to each suspect that equals an earlier one, and returns the others.
func (u *unit) mergeOnce(suspects []uint32, exported []bool) []uint32 {
	type identity struct {
		typ  *canon.Type
		body string
	}
	firstWith := make(map[identity]uint32, len(suspects))
	withStandIn := func(b []byte, r reference) []byte {
		if spaceOf(r.op) == funcs {
			return r.appendTo(b, u.standIn[r.index])
		}
		return r.appendTo(b, r.index)
	}
	var body []byte
	kept := suspects[:0]
	for _, index := range suspects {
		f := u.defined(index)
		body = binary.AppendLocals(body[:0], f.Locals)
		body = f.appendPatched(body, withStandIn)
		key := identity{u.Canon[f.Type], string(body)}
		first, isCopy := firstWith[key]
		if isCopy && !exported[index] {
			u.standIn[index] = first
			continue
		}
		if !isCopy {
			firstWith[key] = index
		}
		kept = append(kept, index)
	}
	return kept
}

// similarFunctions lists, in order, the needed functions that may equal another
// but for their indices.
func (u *unit) similarFunctions() []uint32 {
	needed := u.takeCensus().reached
	seed := maphash.MakeSeed()
	hashes := make([]uint64, len(u.FuncTypes))
	counts := map[uint64]int{}
	omit := func(b []byte, _ reference) []byte { return b }
	var body []byte
	for _, index := range needed {
		body = u.defined(index).appendPatched(body[:0], omit)
		hashes[index] = maphash.Bytes(seed, body)
		counts[hashes[index]]++
	}
	slices.Sort(needed)
	return slices.DeleteFunc(needed, func(index uint32) bool { return counts[hashes[index]] == 1 })
}
