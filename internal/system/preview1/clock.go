package preview1

import (
	"time"

	"github.com/tamarack/tamarack/internal/system/abi"
)

type clockID uint32

// The two clocks of processor time read as the monotonic one: a guest has no
// process or thread of the host to itself.
const (
	clockRealtime clockID = iota
	clockMonotonic
	clockProcess
	clockThread
)

func (p *Process) now(id clockID) (uint64, error) {
	switch id {
	case clockRealtime:
		return abi.Timestamp(p.clock.Now()), nil
	case clockMonotonic, clockProcess, clockThread:
		elapsed := p.clock.Elapsed() + time.Duration(p.clockLead.Load())
		if p.lenient {
			return uint64(max(elapsed, 0)), nil
		}
		// Go's runtime takes a reading of zero for a broken clock.
		return uint64(max(elapsed, 1)), nil
	}
	return 0, abi.EINVAL
}

func (c call) clockResGet(id clockID, resultAt address) error {
	if id > clockThread {
		return abi.EINVAL
	}
	result, err := c.mem.bytes(resultAt, 8)
	if err != nil {
		return err
	}
	resolution := c.monotonicResolution
	if id == clockRealtime {
		resolution = c.wallResolution
	}
	le.PutUint64(result, uint64(max(resolution, time.Nanosecond)))
	return nil
}

func (c call) clockTimeGet(id clockID, _ uint64, resultAt address) error {
	result, err := c.mem.bytes(resultAt, 8)
	if err != nil {
		return err
	}
	now, err := c.now(id)
	if err != nil {
		return err
	}
	le.PutUint64(result, now)
	return nil
}
