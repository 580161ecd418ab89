package engine

import (
	"context"
	"fmt"
	"io"

	"github.com/tamarack/tamarack/internal/format/precompiled"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/runtime/cache"
)

// A cacheEntry is the place of one module in the cache.
//
// What is kept there is a compiled file whose label includes the key, so that it cannot pass
// for another. It holds the module's binary only if the source is text: otherwise whoever
// looks the entry up has the binary already.
type cacheEntry struct {
	key    cache.Key
	label  string
	source []byte // a copy, which is what the key was computed from
}

// compileCached is Compile by way of the cache. Whatever is wrong with the folder or an entry
// makes it compile as if there were none.
func (s *Settings) compileCached(ctx context.Context, source []byte) (*Module, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	entry := s.entryFor(source)
	m, err := s.loadEntry(entry)
	if err == nil {
		return m, nil
	}
	m, err = s.compileOwned(ctx, entry.source)
	if err != nil {
		return nil, err
	}
	if !s.Lazy {
		m.saveEntry(entry)
		return m, nil
	}
	m.cached = make(chan struct{})
	go func() {
		defer close(m.cached)
		m.saveEntry(entry)
	}()
	return m, nil
}

func (s *Settings) entryFor(source []byte) cacheEntry {
	label := s.label(s.processor())
	copied, key := cache.Snapshot(precompiled.Build()+"\n"+label, source)
	return cacheEntry{key: key, label: fmt.Sprintf("%s %x", label, key), source: copied}
}

func (s *Settings) loadEntry(entry cacheEntry) (m *Module, err error) {
	var encoded []byte
	if !wat.Is(entry.source) {
		encoded = entry.source
	}
	err = s.Cache.Get(entry.key, func(file io.ReaderAt, size int64) error {
		m, err = s.load(file, size, encoded, entry.label)
		return err
	})
	return m, err
}

// saveEntry waits for all of m's code, and keeps it. A failure only costs time later.
func (m *Module) saveEntry(entry cacheEntry) {
	var encoded []byte
	if wat.Is(entry.source) {
		encoded = m.Binary
	}
	_ = m.withFile(entry.label, encoded, func(file precompiled.Pieces) error {
		return m.settings.Cache.Put(entry.key, file, file.Size())
	})
}
