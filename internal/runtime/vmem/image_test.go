package vmem

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"runtime/debug"
	"testing"
)

const testRoom = MaxWarm + 4<<20

func mapImage(t testing.TB, im *Image) *Mapping {
	m, err := im.Map(Exactly(testRoom), 0)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// Each kind of image takes another way through a reset, as does each amount written.
func TestRecycledMappingsShowOnlyTheImage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ content, size int }{{0, 0}, {0, 1 << 16}, {100, 1 << 16}, {5000, 1 << 20}, {300_000, 1 << 19}, {1 << 20, 1 << 20}} {
		want := make([]byte, testRoom)
		for range c.content / 2000 {
			want[random.IntN(c.content)] = 7
		}
		copy(want[max(0, c.content-1):c.content], "x")
		im := NewImage(want[:c.content], uint64(c.size))
		var last *Mapping
		for round := range 60 {
			m := mapImage(t, im)
			if Vast && last != nil && m != last {
				t.Fatal("the mapping was not reused")
			}
			size := c.size + []int{0, 1 << 16, 1 << 20}[random.IntN(3)]
			if round == 30 {
				size = testRoom
			}
			if err := m.Commit(uint64(size)); err != nil {
				t.Fatal(err)
			}
			// Reading everything makes pages present, so not every round does.
			data := m.Bytes()[:size]
			if round%3 == 1 && !bytes.Equal(data, want[:size]) {
				t.Fatalf("%+v: round %d sees what an earlier one wrote", c, round)
			}
			for range min(size, 1<<random.IntN(9)) {
				data[random.IntN(size)] = byte(random.IntN(2) * 0xca)
			}
			for at := 0; round == 30 && at < size; at += 4096 {
				data[at] = 0xca
			}
			m.Recycle()
			last = m
		}
		im.Close()
	}
}

func TestRecyclingTakesBackGrowth(t *testing.T) {
	if !Vast {
		t.Skip("skipped: only 64-bit systems with virtual memory reuse mappings")
	}
	im := NewImage([]byte("x"), 1<<16)
	defer im.Close()
	m := mapImage(t, im)
	if err := m.Commit(1 << 20); err != nil {
		t.Fatal(err)
	}
	m.Bytes()[1<<16] = 1
	m.Recycle()
	m = mapImage(t, im)
	defer m.Release()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() == nil {
			t.Error("what the last user had committed is accessible")
		}
	}()
	m.Bytes()[1<<16] = 1
}

// Many users who do not grow must neither see nor cost the one who did its pages.
func TestStalePagesAreDroppedApartFromGrowth(t *testing.T) {
	const size, grown = 1 << 20, 3 << 20
	im := NewImage(nil, size)
	defer im.Close()
	m := mapImage(t, im)
	if !Vast || !m.eachPrivateRun(func(run) bool { return true }) {
		t.Skip("skipped: it takes Linux 6.7 to tell which pages were written")
	}
	if err := m.Commit(grown); err != nil {
		t.Fatal(err)
	}
	copy(m.Bytes(), bytes.Repeat([]byte{7}, grown))
	for range 2 * faultCost {
		m.Recycle()
		m = mapImage(t, im)
	}
	defer m.Release()
	if m.warm != grown-size {
		t.Errorf("%d bytes are kept", m.warm)
	}
	if err := m.Commit(grown); err != nil || !bytes.Equal(m.Bytes()[:grown], make([]byte, grown)) {
		t.Errorf("old data shows, or error %v", err)
	}
}

func TestMappingsOutliveTheirImage(t *testing.T) {
	Trim()
	before, _ := Usage()
	content := bytes.Repeat([]byte{7}, 1<<20)
	im := NewImage(content, 1<<20)
	kept := mapImage(t, im)
	mapImage(t, im).Recycle()
	im.Close()
	if _, err := im.Map(Exactly(testRoom), 0); !errors.Is(err, ErrImageClosed) {
		t.Errorf("mapping a closed image: %v", err)
	}
	if !bytes.Equal(kept.Bytes()[:1<<20], content) {
		t.Error("the content is gone")
	}
	kept.Recycle()
	if after, _ := Usage(); after > before {
		t.Errorf("%d areas are left", after-before)
	}
}

func TestIdleMappingsAreBoundedAndExpire(t *testing.T) {
	im := NewImage(nil, 1<<16)
	var all []*Mapping
	for range maxIdle + 10 {
		m, err := im.Map(Exactly(1<<16), 0)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, m)
	}
	for _, m := range all {
		m.Recycle()
	}
	if all[9].data != nil {
		t.Error("the oldest are kept beyond the bound")
	}
	idle.age()
	idle.age()
	if Trim() {
		t.Error("mappings wait for ever")
	}
}

// BenchmarkReuse sets the ways to get 32 written pages of a 4 MiB image back side by side.
func BenchmarkReuse(b *testing.B) {
	im := NewImage(bytes.Repeat([]byte{7}, 4<<20), 4<<20)
	defer im.Close()
	for name, end := range map[string]func(*Mapping){
		"unmap": (*Mapping).Release,
		"mend":  (*Mapping).Recycle,
		"drop": func(m *Mapping) {
			m.reach = m.committed
			if m.drop(m.reach) == nil {
				idle.put(m)
			}
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				m := mapImage(b, im)
				for page := range 32 {
					m.data[page<<17] = 1
				}
				end(m)
			}
		})
	}
}
