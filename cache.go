package tamarack

import (
	"context"
	"fmt"
	"io"

	"github.com/tamarack/tamarack/internal/format/precompiled"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
	"github.com/tamarack/tamarack/internal/runtime/cache"
)

// compileCached is Compile by way of the cache. Whatever is wrong with the folder
// or an entry makes it compile as if there were none.
//
// An entry is a compiled file whose target includes its key, so that it cannot
// pass for another. If source is the module's binary, the entry leaves that out.
func (e *Engine) compileCached(ctx context.Context, source []byte) (*Module, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	folder := cache.Cache{Dir: e.config.CacheDir, Limit: e.config.CacheLimit}
	source, key := cache.Snapshot(precompiled.Build()+"\n"+e.target(), source)
	target := fmt.Sprintf("%s %x", e.target(), key)
	if m, err := e.loadEntry(folder, key, target, source); err == nil {
		return m, nil
	}
	m, err := e.compile(ctx, source)
	if err != nil {
		return nil, err
	}
	var assembled []byte
	if wat.Is(source) {
		assembled = m.binary
	}
	keep := func() {
		_ = m.withFile(target, assembled, func(entry precompiled.Pieces) error { return folder.Put(key, entry, entry.Size()) })
	}
	if !e.config.Lazy {
		keep()
		return m, nil
	}
	m.cached = make(chan struct{})
	go func() {
		defer close(m.cached)
		keep()
	}()
	return m, nil
}

func (e *Engine) loadEntry(folder cache.Cache, key cache.Key, target string, source []byte) (m *Module, err error) {
	encoded := source
	if wat.Is(source) {
		encoded = nil // the entry has it
	}
	err = folder.Get(key, func(entry io.ReaderAt, size int64) error {
		m, err = e.load(entry, size, encoded, target)
		return err
	})
	return m, err
}
