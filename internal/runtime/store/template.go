package store

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

// A template is what a module keeps of an instance as it was before its start
// function, so that later ones need not be built. It is taken from the second
// instance: a module that runs once never pays for it.
type template struct {
	images atomic.Pointer[[]*vmem.Image] // by memory, for any instance
	first  atomic.Pointer[Snapshot]      // for a pristine instance

	mu       sync.Mutex
	seen     bool
	hopeless bool // instances differ in their data, or that is too sparse
}

// An image may be this much larger than the data in it.
const sparseFactor, sparseAllowance = 4, 32 << 20

// learnFrom is shown each instance that has been built, before it runs.
func (t *template) learnFrom(in *Instance) {
	if !t.mu.TryLock() {
		return
	}
	defer t.mu.Unlock()
	if !t.seen || t.hopeless {
		t.seen = true
		return
	}
	if t.images.Load() == nil {
		ends, ok := in.dataEnds()
		if !ok {
			t.hopeless = true
			return
		}
		images := make([]*vmem.Image, len(ends))
		for i, end := range ends {
			content := in.Memories[i].Bytes()
			images[i] = vmem.NewImage(content[:end], uint64(len(content)))
		}
		t.images.Store(&images)
	}
	if in.pristine && t.first.Load() == nil && in.checkCapture() == nil {
		t.first.Store(in.capture(*t.images.Load()))
	}
}

// dataEnds returns how far the active segments reach in each memory, if images can
// stand for them.
func (in *Instance) dataEnds() (ends []uint64, ok bool) {
	m := in.Module
	// An instance whose element segment fails has no data yet, and an imported
	// table would let others see that.
	isActive := func(e wasm.Elem) bool { return e.Mode == wasm.Active }
	mayFailInView := m.Imported[wasm.ExternTable] > 0 && slices.ContainsFunc(m.Elems, isActive)
	if m.Imported[wasm.ExternMemory] > 0 || mayFailInView {
		return nil, false
	}
	ends = make([]uint64, len(m.Memories))
	var data, span uint64
	for i := range m.Datas {
		def := &m.Datas[i]
		if def.Mode != wasm.Active {
			continue
		}
		offset, err := in.evaluate(def.Offset)
		mayVary := m.Imported[wasm.ExternGlobal] > 0 && readsGlobal(def.Offset)
		if err != nil || mayVary {
			return nil, false
		}
		end := max(ends[def.Memory], offset[0]+uint64(len(def.Bytes)))
		data += uint64(len(def.Bytes))
		span += end - ends[def.Memory]
		ends[def.Memory] = end
	}
	return ends, span <= sparseFactor*data+sparseAllowance
}

func readsGlobal(expr wasm.Expr) bool {
	var instr wasm.Instr
	for r := binary.NewReader(expr); !r.Done(); {
		err := r.Next(&instr)
		if err != nil || instr.Op == wasm.OpGlobalGet {
			return true
		}
	}
	return false
}
