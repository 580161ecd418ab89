package wazero

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/definition"
	"github.com/tetratelabs/wazero/internal/failure"
	"github.com/tetratelabs/wazero/internal/instance"
)

// CompilationCache lets runtimes share compiled code; see [RuntimeConfig.WithCompilationCache]. A
// module stays in memory until each [CompiledModule] for it is closed, or the cache is. Goroutines
// that ask for the same module at once wait for one compilation.
type CompilationCache interface{ api.Closer }

// NewCompilationCache returns a cache that is only in memory.
func NewCompilationCache() CompilationCache { return new(cache) }

// NewCompilationCacheWithDir returns a cache that also keeps code in a folder, which it makes if
// need be. Processes may share that. Whoever can write to it can run code in them.
func NewCompilationCacheWithDir(dirname string) (CompilationCache, error) {
	dir, err := filepath.Abs(dirname)
	if err != nil {
		return new(cache), err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return new(cache), fmt.Errorf("%s is not dir", dir)
	}
	dir = filepath.Join(dir, "tamarack") // The cache deletes what it no longer needs, so it has a folder to itself.
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return new(cache), fmt.Errorf("create directory %s: %w", dir, err)
	}
	return &cache{dir: dir}, nil
}

type cache struct {
	dir string // empty if it is only in memory

	mu      sync.Mutex
	engines map[engineKey]*tamarack.Engine
	entries map[entryKey]*cacheEntry
}

// An engineKey holds the settings of a runtime that its code depends on.
type engineKey struct {
	backend            tamarack.Backend
	features           api.CoreFeatures
	closeOnContextDone bool
}

type entryKey struct {
	engineKey
	digest [sha256.Size]byte // of the module
}

type cacheEntry struct {
	key   entryKey
	code  func() (*instance.Code, error) // compiles on the first call
	users int                            // the cache's lock guards it
}

func (c *cache) Close(context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries = nil
	return nil
}

// acquire returns the entry of a module, which the caller must release.
func (c *cache) acquire(ctx context.Context, settings engineKey, binary []byte, options tamarack.CompileOptions) *cacheEntry {
	key := entryKey{settings, sha256.Sum256(binary)}
	c.mu.Lock()
	defer c.mu.Unlock()
	entry := c.entries[key]
	if entry == nil {
		entry = &cacheEntry{key: key}
		entry.code = sync.OnceValues(func() (*instance.Code, error) { return c.compile(ctx, settings, binary, options) })
		if c.entries == nil {
			c.entries = map[entryKey]*cacheEntry{}
		}
		c.entries[key] = entry
	}
	entry.users++
	return entry
}

func (c *cache) release(entry *cacheEntry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry.users--
	if entry.users == 0 && c.entries[entry.key] == entry {
		delete(c.entries, entry.key)
	}
}

// holds reports whether the cache has the module of an entry, if only by another one.
func (c *cache) holds(entry *cacheEntry) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries[entry.key] != nil
}

func (c *cache) compile(ctx context.Context, settings engineKey, binary []byte, options tamarack.CompileOptions) (*instance.Code, error) {
	engine, err := c.engine(settings)
	if err != nil {
		return nil, err
	}
	module, err := engine.CompileWith(context.WithoutCancel(ctx), binary, options)
	if err != nil {
		return nil, failure.OfCompile(err)
	}
	return instance.NewCode(module), nil
}

func (c *cache) engine(settings engineKey) (*tamarack.Engine, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if known := c.engines[settings]; known != nil {
		return known, nil
	}
	engine, err := tamarack.NewEngine(tamarack.Config{
		Backend:      settings.backend,
		Features:     definition.Features(settings.features),
		Concurrent:   true,
		IgnoreCancel: !settings.closeOnContextDone,
		// A store may hold any number of modules, and the API limits each by itself.
		Limits:   tamarack.Limits{Memory: tamarack.NoLimit, TableElements: tamarack.NoLimit},
		CacheDir: c.dir,
	})
	if err != nil {
		return nil, err
	}
	if c.engines == nil {
		c.engines = map[engineKey]*tamarack.Engine{}
	}
	c.engines[settings] = engine
	return engine, nil
}
