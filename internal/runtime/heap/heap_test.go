package heap

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/tamarack/tamarack/internal/contract/layout"
)

// The types of the tests. A node has two references and a number.
const nodeType, refsType, bytesType, hostType = 40, 80, 120, 160

type fixture struct {
	Heap
	roots []uint32
}

func newFixture(t testing.TB, limit uint64, stress bool) *fixture {
	f := new(fixture)
	f.Init(f, limit, stress)
	f.Define(nodeType, Shape{Size: 16, Refs: []uint32{4, 8}})
	f.Define(refsType, Shape{ElemSize: 4, TracedElem: true})
	f.Define(bytesType, Shape{ElemSize: 1})
	f.Define(hostType, HostShape)
	t.Cleanup(f.Close)
	return f
}

func (f *fixture) VisitRoots(visit func(uint32) uint32) {
	for i, ref := range f.roots {
		f.roots[i] = visit(ref)
	}
}

func (f *fixture) HeapMoved() {}

func (f *fixture) make(id, length uint32) uint32 {
	size := uint64(f.shapes[TypeIndex(id)].sizeOf(uint64(length) << 32))
	ref := f.TryAllocate(size)
	if ref == 0 {
		ref = f.Allocate(size)
	}
	if ref != 0 {
		f.Store(ref, 8, uint64(length)<<32|uint64(id))
	}
	return ref
}

// A model is what an object should be.
type model struct {
	id, number uint32
	edges      []*model
}

func TestRandomGraphsSurvive(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			f := newFixture(t, 256<<10, seed%2 == 0)
			f.roots = make([]uint32, 16)
			models := make([]*model, len(f.roots))
			for step := range uint32(5000) {
				i, j := random.IntN(len(models)), random.IntN(len(models))
				if m := models[i]; m != nil && len(m.edges) > 0 && random.IntN(3) > 0 {
					k := random.IntN(len(m.edges))
					m.edges[k] = models[j]
					f.Store(m.edge(f.roots[i], k), 4, uint64(f.roots[j]))
				} else {
					f.roots[i], models[i] = f.makeRandom(t, random, step)
				}
				if step%50 == 0 {
					seen := map[*model]uint32{}
					for i, m := range models {
						f.compare(t, f.roots[i], m, seen)
					}
				}
			}
			if _, collections := f.Stats(); collections == 0 {
				t.Error("nothing was collected")
			}
		})
	}
}

func (m *model) edge(ref uint32, k int) uint32 {
	if m.id == nodeType {
		return ref + layout.FirstField + 4*uint32(k)
	}
	return ref + layout.ArrayElems + 4*uint32(k)
}

func (f *fixture) makeRandom(t *testing.T, random *rand.Rand, number uint32) (ref uint32, m *model) {
	length := random.Uint32N(9)
	switch random.IntN(5) {
	case 0:
		return number<<1 | layout.I31Tag, &model{number: number}
	case 1:
		return f.NewHost(hostType, number), &model{id: hostType, number: number}
	case 2:
		return f.make(refsType, length), &model{id: refsType, edges: make([]*model, length)}
	case 3:
		ref = f.make(bytesType, 4+500*length)
		content := f.Bytes[ref+layout.ArrayElems:][:f.Length(ref)]
		if slices.Max(content) != 0 {
			t.Fatal("a new array is not zeroed")
		}
		for i := range content {
			content[i] = 0xfe
		}
		f.Store(ref+layout.ArrayElems, 4, uint64(number))
		return ref, &model{id: bytesType, number: number}
	default:
		ref = f.make(nodeType, 0)
		f.Store(ref+12, 4, uint64(number))
		return ref, &model{id: nodeType, number: number, edges: make([]*model, 2)}
	}
}

func (f *fixture) compare(t *testing.T, ref uint32, m *model, seen map[*model]uint32) {
	if known, ok := seen[m]; ok || m == nil {
		if known != ref {
			t.Fatalf("reference %d should be %d", ref, known)
		}
		return
	}
	seen[m] = ref
	got := model{number: ref >> 1}
	if IsObject(ref) {
		got = model{id: f.TypeID(ref)}
		switch got.id {
		case hostType:
			got.number = f.Host(ref).(uint32)
		case bytesType:
			got.number = uint32(f.Load(ref+layout.ArrayElems, 4))
		case nodeType:
			got.number = uint32(f.Load(ref+12, 4))
		}
	}
	if got.id != m.id || got.number != m.number {
		t.Fatalf("got %v, want %v", got, *m)
	}
	for k, edge := range m.edges {
		f.compare(t, uint32(f.Load(m.edge(ref, k), 4)), edge, seen)
	}
}

func TestLimitIsExactAndLeavesHeapUsable(t *testing.T) {
	const limit = 6 << 20
	f := newFixture(t, limit, false)
	f.roots = []uint32{0}
	nodes := 0
	for ref := f.make(nodeType, 0); ref != 0; ref = f.make(nodeType, 0) {
		f.Store(ref+4, 4, uint64(f.roots[0]))
		f.roots[0] = ref
		nodes++
	}
	if nodes != limit/16 {
		t.Errorf("%d nodes fit, want %d", nodes, limit/16)
	}
	f.roots[0] = 0
	if f.make(bytesType, limit-8) == 0 || f.make(bytesType, limit) != 0 {
		t.Error("an emptied heap must hold an object as large as its limit, and no larger")
	}
}

func TestUnusedHeapMapsNothing(t *testing.T) {
	f := newFixture(t, 1<<20, true)
	f.Collect()
	if f.TryAllocate(8) != 0 || f.current.Mapping != nil || f.Base() == 0 {
		t.Error("an unused heap must have a base, no free stretch and no mapping")
	}
}

func TestMemoryIsGivenBack(t *testing.T) {
	f := newFixture(t, 128<<20, false)
	f.roots = []uint32{f.make(bytesType, 20<<20)}
	f.Store(f.roots[0]+20<<20, 8, 77)
	for range 3 {
		f.Collect()
		garbage := f.make(bytesType, 1<<20)
		if f.Load(f.roots[0]+20<<20, 8) != 77 || f.Load(garbage+8, 8) != 0 || !f.large() {
			t.Fatal("a large heap has lost an object, or not zeroed a new one")
		}
		f.Store(garbage+8, 8, 1)
	}
	f.roots = nil
	f.Collect()
	if dirty := f.current.dirty + f.spare.dirty; dirty > 3*minFree {
		t.Errorf("an empty heap keeps %d bytes", dirty)
	}
}

func TestStressPoisonsStaleReferences(t *testing.T) {
	f := newFixture(t, 1<<20, true)
	f.roots = []uint32{f.make(nodeType, 0)}
	for range 5 {
		stale := f.roots[0]
		f.make(nodeType, 0)
		if f.TypeID(stale) != poisonByte*0x01010101 || f.TypeID(f.roots[0]) != nodeType {
			t.Fatalf("%d has not been poisoned, or has not moved to %d", stale, f.roots[0])
		}
	}
}

func TestDeadHandlesDoNotExhaustHeap(t *testing.T) {
	f := newFixture(t, 1<<20, false)
	kept := f.NewHandle(f.make(bytesType, 77))
	for i := range 30 {
		ref := f.make(bytesType, 200<<10)
		if ref == 0 {
			t.Fatalf("exhausted after %d arrays", i)
		}
		f.NewHandle(ref)
	}
	if f.Length(kept.Ref) != 77 {
		t.Error("a live handle lost its object")
	}
	runtime.KeepAlive(kept)
}

func TestDeadGoValuesDoNotPileUp(t *testing.T) {
	f := newFixture(t, 1<<20, false)
	for i := range 10 * minValues {
		f.NewHost(hostType, i)
	}
	if len(f.values) > minValues {
		t.Errorf("%d dead values are held", len(f.values))
	}
}

// tree leaves a complete tree on the roots.
func (f *fixture) tree(depth int) {
	if depth == 0 {
		ref := f.make(nodeType, 0)
		f.roots = append(f.roots, ref)
		return
	}
	f.tree(depth - 1)
	f.tree(depth - 1)
	ref, n := f.make(nodeType, 0), len(f.roots)
	f.Store(ref+4, 4, uint64(f.roots[n-2]))
	f.Store(ref+8, 4, uint64(f.roots[n-1]))
	f.roots = append(f.roots[:n-2], ref)
}

func benchmarkWithLive(b *testing.B, step func(*fixture)) {
	for _, megabytes := range []int{1, 10, 100} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			f := newFixture(b, 1<<30, false)
			for range megabytes {
				f.tree(15)
			}
			for b.Loop() {
				step(f)
			}
		})
	}
}

func BenchmarkPause(b *testing.B) { benchmarkWithLive(b, (*fixture).Collect) }

// BenchmarkGarbage allocates 1 MiB of short-lived nodes a step.
func BenchmarkGarbage(b *testing.B) {
	benchmarkWithLive(b, func(f *fixture) {
		for range 1 << 16 {
			f.make(nodeType, 0)
		}
	})
}

func TestImageKeepsReferencesWithinTheLimit(t *testing.T) {
	const length = 1 << 16
	source := newFixture(t, 1<<20, false)
	array := source.make(bytesType, length)
	node := source.make(nodeType, 0)
	source.Store(node+4, 4, uint64(array))
	image := source.Capture()

	restore := func(limit uint64) (*fixture, error) {
		f := &fixture{roots: []uint32{node}}
		f.Init(f, limit, false)
		t.Cleanup(f.Close)
		return f, f.Restore(&image)
	}
	f, err := restore(1 << 20)
	if err != nil {
		t.Fatal(err)
	}
	f.Collect()
	if got := f.Length(uint32(f.Load(f.roots[0]+4, 4))); got != length {
		t.Errorf("the restored array has %d elements, want %d", got, length)
	}
	small, err := restore(length / 2)
	if err == nil || small.current.Mapping != nil {
		t.Errorf("a heap that is too small must fail and map nothing; the error is %v", err)
	}
}
