package wasi

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"sync"
	"time"
)

// deterministic fills in what [Config.Deterministic] implies.
func (c Config) deterministic() Config {
	c.MaxThreads = 0
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], c.Seed)
	if c.Random == nil {
		c.Random = rand.NewChaCha8(key)
	}
	if c.Clock == nil {
		offset := time.Duration(uint32(c.Seed)) * time.Second
		c.Clock = &virtualClock{start: virtualEpoch.Add(offset)}
	}
	return c
}

var virtualEpoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// virtualTick is the time that reading the clock takes, so that a guest that waits in a
// loop for a later time makes progress.
const virtualTick = time.Microsecond

// A virtualClock moves only when it is read or waited for.
type virtualClock struct {
	start   time.Time
	mu      sync.Mutex
	elapsed time.Duration
}

func (c *virtualClock) advance(d time.Duration) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.elapsed += min(d, math.MaxInt64-c.elapsed)
	return c.elapsed
}

func (c *virtualClock) Now() time.Time         { return c.start.Add(c.Elapsed()) }
func (c *virtualClock) Elapsed() time.Duration { return c.advance(virtualTick) }

func (c *virtualClock) After(d time.Duration) <-chan time.Time {
	rung := make(chan time.Time, 1)
	rung <- c.start.Add(c.advance(d))
	return rung
}
