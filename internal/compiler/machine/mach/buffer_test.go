package mach_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
)

// The toy machine has a filler byte, padding, a short and a long branch, and an
// instruction that holds a distance from its own end.
const (
	filler, padding, short, long, distance = '.', '_', 's', 'l', 'd'
	shortSize, longSize                    = 2, 5
)

func branchForm(reach int32) *mach.BranchForm {
	return &mach.BranchForm{
		ShortSize: shortSize, LongSize: longSize, Min: -reach, Max: reach,
		Encode: func(code []byte, _ uint32, distance int32, isLong bool) []byte {
			if isLong {
				return binary.LittleEndian.AppendUint32(append(code, long), uint32(distance))
			}
			return append(code, short, byte(distance))
		},
	}
}

func pad(code []byte, n int) []byte { return append(code, bytes.Repeat([]byte{padding}, n)...) }

func putDistance(code []byte, distance int32) { binary.LittleEndian.PutUint32(code, uint32(distance)) }

// An item is one thing written to a buffer, with the marks around it.
type item struct {
	kind       byte
	start, end mach.Mark
	target     mach.Label
	align      uint8
	limit      uint32
}

func writeRandomly(r *rand.Rand, b *mach.Buffer, form *mach.BranchForm, aligned bool) (items []item, labels []mach.Mark) {
	count := 1 + r.IntN(60)
	b.Reset(count)
	for i := range count {
		b.Bind(mach.Label(i))
		it := item{kind: "..ssssd_"[r.IntN(8)], start: b.Here(), target: mach.Label(min(max(i+r.IntN(21)-10, 0), count-1))}
		switch {
		case it.kind == short:
			b.Branch(form, 0, it.target)
		case it.kind == distance:
			b.Bytes = append(b.Bytes, distance, 0, 0, 0, 0)
			b.Fixup(putDistance, b.Here().Back(4), b.Here(), it.target)
		case it.kind == padding && aligned:
			it.align, it.limit = 4<<r.IntN(4), r.Uint32N(32)
			b.Align(it.align, it.limit)
		default:
			it.kind, b.Bytes = filler, append(b.Bytes, bytes.Repeat([]byte{filler}, r.IntN(6))...)
		}
		it.end = b.Here()
		items, labels = append(items, it), append(labels, it.start)
	}
	return items, labels
}

func TestBufferResolvesEverything(t *testing.T) {
	var b mach.Buffer
	forms := map[byte]int{}
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 0))
		reach, aligned := r.Int32N(40), seed%2 == 0
		items, labels := writeRandomly(r, &b, branchForm(reach), aligned)
		const prefix = "earlier"
		code := b.Finish([]byte(prefix), pad)[len(prefix):]
		if end := b.Offset(items[len(items)-1].end); int(end) != len(code) {
			t.Fatalf("seed %d: the code has %d bytes and ends at %d", seed, len(code), end)
		}
		for i, it := range items {
			start, target := b.Offset(it.start), b.Offset(labels[it.target])
			own, want := code[start:b.Offset(it.end)], int32(target-start)
			var ok bool
			switch it.kind {
			case filler:
				ok = bytes.Count(own, []byte{filler}) == len(own)
			case padding:
				missing := -start % uint32(it.align)
				if missing > it.limit {
					missing = 0
				}
				ok = bytes.Equal(own, pad(nil, int(missing)))
			case distance:
				ok = bytes.Equal(own, binary.LittleEndian.AppendUint32([]byte{distance}, uint32(want-longSize)))
			case short:
				forms[own[0]]++
				ok = bytes.Equal(own, branchForm(0).Encode(nil, 0, want, own[0] == long))
				// Only padding that has shrunk again excuses a long branch over a short way.
				if near := max(want, -want) <= reach; own[0] == short && !near || own[0] == long && near && !aligned {
					ok = false
				}
			}
			if !ok || b.LabelOffset(it.target) != target {
				t.Fatalf("seed %d: item %d, %q at %d for %d, is %q", seed, i, it.kind, start, target, own)
			}
		}
	}
	if forms[short] == 0 || forms[long] == 0 {
		t.Errorf("the forms used are %v", forms)
	}
}

// Each branch jumps over the next, and is pushed out of range when that one grows.
func TestBufferEndsAChainReaction(t *testing.T) {
	const count = 200_000
	var b mach.Buffer
	b.Reset(count + 2)
	form := branchForm(2 * shortSize)
	for i := range mach.Label(count) {
		b.Bind(i)
		b.Branch(form, 0, i+2)
	}
	b.Bind(count)
	b.Bytes = append(b.Bytes, filler, filler, filler)
	b.Bind(count + 1)
	if code := b.Finish(nil, pad); len(code) != count*longSize+3 {
		t.Errorf("the code has %d bytes, want every branch long", len(code))
	}
}
