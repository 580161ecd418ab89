package mach

import "github.com/tamarack/tamarack/internal/base/container"

// The size of a branch depends on how far it goes, which depends on the sizes of other branches. So
// a Buffer keeps branches and padding out of its bytes, as gaps whose sizes are still open. Finish
// starts with every branch short, lengthens those that do not reach until none is left (branch
// relaxation), and only then writes the code. Branches never shrink, so this ends.
//
// A fixup is a field of fixed size that holds a distance. It is filled in last.

// A Buffer collects one function's code.
type Buffer struct {
	Bytes  []byte // everything but branches and padding
	gaps   []gap
	labels []Mark
	fixups []fixup
	shifts []uint32 // the total size of the gaps before each one
}

// A Mark is a place in the code, given as the number of bytes and of gaps before it. Offset
// resolves it after Finish.
type Mark struct{ bytes, gaps uint32 }

// A Label is a place that code may refer to before it is bound.
type Label uint32

// A BranchForm describes one kind of branch, which has a short encoding of
// limited range and a long one that reaches anywhere in a function. On targets
// without such an instruction the long one is a veneer: a short branch around,
// or to, a jump.
type BranchForm struct {
	ShortSize, LongSize uint8
	// The distances, from the start of the branch, that the short form covers.
	Min, Max int32
	Encode   func(code []byte, cond uint32, distance int32, long bool) []byte
}

// A FixupForm writes a distance into the field at the start of code.
type FixupForm func(code []byte, distance int32)

// A gap is a branch or, if it has no form, padding.
type gap struct {
	form   *BranchForm
	at     uint32 // the index in Bytes before which it goes
	target Label
	cond   uint32 // for a branch, what its form makes of it; for padding, the most bytes allowed
	align  uint8  // for padding
	size   uint8  // under the current choice of forms
}

type fixup struct {
	form     FixupForm
	at, from Mark
	target   Label
}

// Reset empties b and gives it the given number of labels.
func (b *Buffer) Reset(labels int) {
	b.Bytes = b.Bytes[:0]
	b.gaps = b.gaps[:0]
	b.fixups = b.fixups[:0]
	b.labels = container.Sized(b.labels, labels)
}

// Here returns the end of the code so far.
func (b *Buffer) Here() Mark { return Mark{uint32(len(b.Bytes)), uint32(len(b.gaps))} }

// Back returns the place n bytes before m, with no branch in between.
func (m Mark) Back(n uint32) Mark { return Mark{m.bytes - n, m.gaps} }

// NewLabel returns a label that is not bound yet.
func (b *Buffer) NewLabel() Label {
	b.labels = append(b.labels, Mark{})
	return Label(len(b.labels) - 1)
}

// Bind puts l at the end of the code so far.
func (b *Buffer) Bind(l Label) { b.labels[l] = b.Here() }

// Branch appends a branch. What cond means is up to form.
func (b *Buffer) Branch(form *BranchForm, cond uint32, target Label) {
	b.gaps = append(b.gaps, gap{form: form, at: uint32(len(b.Bytes)), target: target, cond: cond, size: form.ShortSize})
}

// Align pads the code to a multiple of align, unless that takes over limit bytes.
func (b *Buffer) Align(align uint8, limit uint32) {
	b.gaps = append(b.gaps, gap{at: uint32(len(b.Bytes)), align: align, cond: limit})
}

// Fixup has Finish write the distance between from and target at a field.
func (b *Buffer) Fixup(form FixupForm, field, from Mark, target Label) {
	b.fixups = append(b.fixups, fixup{form, field, from, target})
}

// Offset returns where m is in the finished code.
func (b *Buffer) Offset(m Mark) uint32 { return m.bytes + b.shifts[m.gaps] }

// LabelOffset returns where l is in the finished code.
func (b *Buffer) LabelOffset(l Label) uint32 { return b.Offset(b.labels[l]) }

// Finish appends the code to out. It pads with pad, which appends n bytes that do
// nothing.
func (b *Buffer) Finish(out []byte, pad func(code []byte, n int) []byte) []byte {
	b.relax()
	start, copied := len(out), uint32(0)
	for i := range b.gaps {
		g := &b.gaps[i]
		out = append(out, b.Bytes[copied:g.at]...)
		copied = g.at
		if g.form == nil {
			out = pad(out, int(g.size))
		} else {
			out = g.form.Encode(out, g.cond, b.distance(i), g.size != g.form.ShortSize)
		}
	}
	out = append(out, b.Bytes[copied:]...)
	for _, f := range b.fixups {
		f.form(out[start+int(b.Offset(f.at)):], int32(b.LabelOffset(f.target)-b.Offset(f.from)))
	}
	return out
}

// distance returns how far the branch in gap i goes, from its own start.
func (b *Buffer) distance(i int) int32 {
	return int32(b.LabelOffset(b.gaps[i].target) - b.gaps[i].at - b.shifts[i])
}

// relax lengthens branches until all reach. Each one that grows may push others out of range, so
// after maxRounds it lengthens them all, which keeps the time linear.
func (b *Buffer) relax() {
	const maxRounds = 16
	b.shifts = container.Sized(b.shifts, len(b.gaps)+1)
	for round, grown := 0, true; grown; round++ {
		b.measure()
		grown = false
		for i := range b.gaps {
			g := &b.gaps[i]
			if g.form == nil || g.size == g.form.LongSize {
				continue
			}
			distance := b.distance(i)
			reaches := distance >= g.form.Min && distance <= g.form.Max
			if !reaches || round == maxRounds {
				g.size = g.form.LongSize
				grown = true
			}
		}
	}
}

// measure works out the padding and the shifts for the branches' current sizes.
func (b *Buffer) measure() {
	shift := uint32(0)
	for i := range b.gaps {
		g := &b.gaps[i]
		if g.form == nil {
			g.size = uint8(-(g.at + shift) & uint32(g.align-1))
			if uint32(g.size) > g.cond {
				g.size = 0
			}
		}
		b.shifts[i] = shift
		shift += uint32(g.size)
	}
	b.shifts[len(b.gaps)] = shift
}
