package preview1

import (
	"sync"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/vfs"
)

// A Mount is shared by all that is opened beneath one granted directory. Files can be
// renamed and linked only within one.
type Mount struct {
	ReadOnly bool
	// RefusesLate lets a file of a read-only mount be opened for writing. The writes fail.
	RefusesLate bool
	// FilesDecide leaves it to each file to refuse a transfer that it was not opened for.
	FilesDecide bool
	// Private and HostPath are as in [vfs.Path].
	Private  bool
	HostPath string
	// TakesTurns keeps the calls that resolve a path apart, as a [vfs.Tree] needs.
	TakesTurns bool

	turn sync.Mutex
}

// Mount gives the guest dir under the given name. The Process owns dir from now on, even
// if there is no descriptor left for it. To show one directory under several names, open it
// for each, and pass the same mount.
func (p *Process) Mount(name string, dir vfs.Dir, mount *Mount) error {
	d := &descriptor{node: dir, dir: dir, mount: mount, preopen: name}
	d.entry = p.enlist(dir)
	d.init(abi.DirRights, abi.DirRights|abi.FileRights, 0)
	return p.addGranted(d)
}

// usesPath reports whether a call that needs these rights of d may have to find a file
// in d's mount.
func (d *descriptor) usesPath(needed abi.Rights) bool {
	if d.dir != nil {
		return needed&^abi.RightSetFlags != 0
	}
	return needed&abi.RightSetTimes != 0 && d.mount != nil
}

// enter runs act on one of the mount's descriptors, once that is open and it is the call's turn.
func (m *Mount) enter(d *descriptor, act func(*descriptor) error) error {
	if _, err := vfs.Opened(d.dir); err != nil {
		return err
	}
	if m.TakesTurns {
		m.turn.Lock()
		defer m.turn.Unlock()
	}
	return act(d)
}
