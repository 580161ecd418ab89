package vmem

import "bytes"

// A page fault costs as much as comparing this many pages with an image. So a
// Mapping is reset by mending the pages that it has written, which stay in memory
// for its next user, rather than by dropping them.
const faultCost = 32

const (
	// Up to this size, rewriting every page is faster than asking the system.
	unscannedSize = 128 << 10
	// MaxWarm bounds the written bytes that one Mapping keeps in memory.
	MaxWarm = 32 << 20
	// What a user has grown into is dropped after this many who stayed below half of it.
	maxShortUses = 256
)

// reuse is the state of an Image's Mapping.
type reuse struct {
	image  *Image
	reach  int  // no page beyond this is in memory
	warm   int  // at least the bytes of its own that were in memory after the last reset
	short  int  // users in a row, as for maxShortUses
	wasted int  // pages compared in vain since the last drop
	aged   bool // it has waited in the pool for a whole period
	runs   *scanBuffer
}

// A run is a range of offsets.
type run struct{ start, end int }

// Recycle is Release, except that a Mapping of an Image may go back to what Map
// returned and wait for reuse. It must be the caller's last use of m.
func (m *Mapping) Recycle() {
	if m.viewing != nil && m.deferRecycling() {
		return
	}
	// One that has had huge pages is large, and its user has run for long.
	if im := m.image; im != nil && Vast && !m.huge {
		im.mu.RLock()
		defer im.mu.RUnlock()
		if !im.closed && m.prepareToWait() {
			idle.put(m)
			return
		}
	}
	m.Release()
}

// prepareToWait reports whether m is fit for the pool. A viewable one is reset only when it is
// taken out, since this may be a finalizer, which all others wait for.
func (m *Mapping) prepareToWait() bool {
	m.reach = max(m.reach, m.committed)
	if m.viewing == nil {
		return m.reset() == nil
	}
	m.warm = m.reach
	return m.warm <= MaxWarm
}

// reset needs the image's lock.
func (m *Mapping) reset() error {
	if m.viewing != nil {
		if err := m.resetShared(); err != nil {
			return err
		}
	} else if mended := m.mendWritten(); !mended {
		// What lies beyond this user's reach has cost nothing to keep.
		end := m.committed
		if m.short > maxShortUses || m.warm > MaxWarm {
			end = m.reach
		}
		if err := m.drop(end); err != nil {
			return err
		}
	}
	if size := m.image.size; m.committed > size {
		if err := uncommit(m.data[size:m.committed]); err != nil {
			return err
		}
		m.setCommitted(size)
	}
	return nil
}

// mendWritten restores each page that differs from the image, unless those are
// unknown or it is better to drop them.
func (m *Mapping) mendWritten() bool {
	if m.reach <= unscannedSize && m.image.file == nil {
		m.warm = m.reach
		copied := copy(m.data, m.image.content)
		clear(m.data[copied:m.committed])
		return true
	}
	m.short++
	grown, grownBefore := m.committed-m.image.size, m.reach-m.image.size
	if 2*grown >= grownBefore {
		m.short = 0
	}
	// What lies beyond was mended before it became inaccessible.
	m.warm = m.reach - m.committed
	pages, changed := 0, 0
	mendRun := func(r run) (goOn bool) {
		m.warm += r.end - r.start
		if m.warm > MaxWarm {
			return false
		}
		pages += (r.end - r.start) / int(pageSize)
		changed += m.mend(r)
		return true
	}
	complete := false
	if m.short <= maxShortUses {
		complete = m.eachPrivateRun(mendRun)
	}
	// Pages that only earlier users wrote are dropped once they have cost as much
	// as faulting all in again would. A copied image has pages that nobody wrote.
	if m.image.file == nil {
		changed += m.image.end / int(pageSize)
	}
	m.wasted += max(0, pages-changed)
	return complete && m.warm <= MaxWarm && m.wasted <= faultCost*pages
}

// mend returns the number of pages in r that it had to restore.
func (m *Mapping) mend(r run) (changed int) {
	for at := r.start; at < r.end; at += int(pageSize) {
		page := m.data[at:][:pageSize]
		want := m.image.page(at)
		if !bytes.Equal(page, want) {
			copy(page, want)
			changed++
		}
	}
	return changed
}

// drop gives back the pages below end. Those of an image's file then show that again.
func (m *Mapping) drop(end int) error {
	if err := m.Commit(uint64(end)); err != nil {
		return err
	}
	if end > 0 {
		if err := discard(m.data[:end]); err != nil {
			return err
		}
	}
	m.warm = m.reach - end
	m.wasted = 0
	if end == m.reach {
		m.reach, m.short = 0, 0
	}
	if m.image.file == nil {
		m.warm += copy(m.data, m.image.content)
	}
	return nil
}
