package mach

import "github.com/tamarack/tamarack/internal/base/container"

// A Buffer collects one function's code. Branches and padding take no room in it
// until Finish, which gives each branch the shortest form that reaches.
type Buffer struct {
	Bytes  []byte // everything but branches and padding
	gaps   []gap
	labels []Mark
	fixups []fixup
	shifts []uint32 // the total size of the gaps before each one
}

// A Mark is a place in the code, which Offset resolves after Finish.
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

// A gap is a branch or, without a form, padding to a multiple of align that is
// left out if it would exceed cond bytes.
type gap struct {
	form   *BranchForm
	at     uint32
	target Label
	cond   uint32
	align  uint8
	size   uint8
}

type fixup struct {
	form     FixupForm
	at, from Mark
	target   Label
}

// Reset empties b and gives it the given number of labels.
func (b *Buffer) Reset(labels int) {
	b.Bytes, b.gaps, b.fixups = b.Bytes[:0], b.gaps[:0], b.fixups[:0]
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
		out, copied = append(out, b.Bytes[copied:g.at]...), g.at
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

func (b *Buffer) distance(i int) int32 {
	return int32(b.LabelOffset(b.gaps[i].target) - b.gaps[i].at - b.shifts[i])
}

// relax lengthens branches until all reach. Each may push others out of range,
// so after some rounds it lengthens them all, which keeps the time linear.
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
			if d := b.distance(i); d < g.form.Min || d > g.form.Max || round == maxRounds {
				g.size, grown = g.form.LongSize, true
			}
		}
	}
}

func (b *Buffer) measure() {
	shift := uint32(0)
	for i := range b.gaps {
		g := &b.gaps[i]
		if g.form == nil {
			if g.size = uint8(-(g.at + shift) & uint32(g.align-1)); uint32(g.size) > g.cond {
				g.size = 0
			}
		}
		b.shifts[i] = shift
		shift += uint32(g.size)
	}
	b.shifts[len(b.gaps)] = shift
}
