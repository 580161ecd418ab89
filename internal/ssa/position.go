package ssa

import "sort"

// A Pos is where an instruction came from. Below FirstInlined it is a byte
// offset in the source; from there up it stands for an offset in a function
// that was inlined, together with the chain of calls that led there.
type Pos uint32

// FirstInlined is the least Pos that an Inlining explains.
const FirstInlined Pos = 1 << 31

// An Inlining is one inlined call. The positions from Start up to the next
// Inlining's Start stand for the offsets from Offset up.
type Inlining struct {
	Start  Pos
	Offset uint32
	Call   Pos
}

// Inlinings are the inlined calls of one function, in order of Start.
type Inlinings []Inlining

// AppendOffsets appends the source offset of each frame at pos, innermost first.
func (all Inlinings) AppendOffsets(offsets []uint32, pos Pos) []uint32 {
	for pos >= FirstInlined {
		in := all[sort.Search(len(all), func(i int) bool { return all[i].Start > pos })-1]
		offsets = append(offsets, in.Offset+uint32(pos-in.Start))
		pos = in.Call
	}
	return append(offsets, uint32(pos))
}
