package preview1

import (
	"errors"
	"sync"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/iovec"
	"github.com/tamarack/tamarack/internal/system/stream"
)

// Most reads and writes are the only call that is under way, and are so small that locking
// would be most of their cost. Such a call goes solo: one atomic operation both counts it
// and notes its descriptor in Process.calls, and it then neither counts as a user of the
// descriptor nor takes the lock of its stream.
//
// A call that arrives meanwhile cannot wait, as the solo call may be blocked. It covers for
// it instead: before it does anything else, it takes on the solo call's behalf what that has
// left out. This never waits, since no other call has got any further. From then on the solo
// call is an ordinary one, and releases those things when it ends.

// errNotSolo says that a call has had no effect, and must be made in the ordinary way.
var errNotSolo = errors.New("the call cannot go solo")

// transferSolo tries fd_read, fd_write, fd_pread or fd_pwrite as a solo call. It leaves it to
// the ordinary way to explain bad arguments.
func (p *Process) transferSolo(stop stream.Interrupt, needed abi.Rights, mem memory, args []uint64) error {
	// The arguments are the descriptor, the iovecs, their number, any offset, and the result.
	fd := uint32(args[0])
	offset := int64(iovec.Current)
	resultAt := address(args[3])
	if needed&abi.RightSeek != 0 {
		if args[3] > maxOffset {
			return errNotSolo
		}
		offset = int64(args[3])
		resultAt = address(args[4])
	}
	result, err := mem.bytes(resultAt, 4)
	if err != nil || !p.calls.CompareAndSwap(0, soloMark(fd)) {
		return errNotSolo
	}
	defer p.endSolo(fd)
	d := p.descriptors.at(fd)
	// A call that has arrived since may have covered for another descriptor, and replaced that.
	if d == nil || p.calls.Load() != soloMark(fd) || d.permit(needed) != nil {
		return errNotSolo
	}
	err = p.soloVector.fill(mem, address(args[1]), uint32(args[2]))
	if err != nil || len(p.soloVector.bufs) == 0 {
		return errNotSolo
	}
	p.noteCaller()
	n, err := d.moveSolo(stop, needed, p.soloVector.bufs, offset)
	if err == nil {
		le.PutUint32(result, uint32(n))
	}
	return err
}

// moveSolo is move without the lock that soloLock returns.
func (d *descriptor) moveSolo(stop stream.Interrupt, needed abi.Rights, bufs [][]byte, offset int64) (int, error) {
	reads := needed&abi.RightRead != 0
	switch {
	case d.node == nil && d.output != nil:
		return progress(d.output.WriteLocked(stop, bufs))
	case d.node == nil && d.input != nil:
		n, err := d.input.TryReadLocked(bufs)
		if err == abi.EAGAIN && d.waitsForInput() {
			return 0, errNotSolo
		}
		return n, err
	case d.file == nil:
		return d.move(stop, needed, bufs, offset)
	case reads && d.locked != nil:
		return d.locked.ReadLocked(bufs, offset)
	case reads:
		return d.file.Read(bufs, offset)
	case d.has(abi.FDSync | abi.FDDataSync):
		return 0, errNotSolo
	case d.locked != nil:
		return d.locked.WriteLocked(bufs, offset)
	}
	return d.file.Write(bufs, offset)
}

// soloLock returns the lock that a solo call on d leaves out, or nil.
func (d *descriptor) soloLock() sync.Locker {
	switch {
	case d.locked != nil:
		return d.locked
	case d.node != nil:
		return nil // a device's streams take their own locks, as there are two
	case d.input != nil:
		return d.input
	case d.output != nil:
		return d.output
	}
	return nil
}

// soloMark returns the value of Process.calls while a solo call on fd is the only one.
func soloMark(fd uint32) int64 { return int64(fd)<<soloShift | soloBit | 1 }

func (p *Process) endSolo(fd uint32) {
	p.soloVector.empty()
	if !p.calls.CompareAndSwap(soloMark(fd), 0) {
		p.endCoveredSolo()
	}
}

// endCoveredSolo ends a solo call that another has met, though that may not have covered for it yet.
func (p *Process) endCoveredSolo() {
	defer p.leave()
	p.covering.Lock()
	p.calls.And(^soloBits)
	d := p.covered
	p.covered = nil
	p.covering.Unlock()
	if d == nil {
		return
	}
	if lock := d.soloLock(); lock != nil {
		lock.Unlock()
	}
	d.release()
}

// cover turns the solo call, if there still is one, into an ordinary one. The caller is counted.
func (p *Process) cover() {
	p.covering.Lock()
	defer p.covering.Unlock()
	calls := p.calls.Load()
	if calls&soloBit == 0 {
		return
	}
	defer p.calls.And(^soloBits)
	d := p.descriptors.at(uint32(calls >> soloShift))
	if d == nil {
		return
	}
	d.users.Add(1)
	if lock := d.soloLock(); lock != nil {
		lock.Lock()
	}
	p.covered = d
}
