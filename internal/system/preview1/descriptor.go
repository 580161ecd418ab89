package preview1

import (
	"sync"
	"sync/atomic"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/estate"
	"github.com/tamarack/tamarack/internal/system/stream"
	"github.com/tamarack/tamarack/internal/system/vfs"
)

// A descriptor is an open file, directory, stream or socket. Its rights are only
// ever those of its kind, so a call that was allowed finds the fields that it needs.
type descriptor struct {
	node   vfs.Node // nil for stdio that is a stream
	file   vfs.File
	locked vfs.LockedFile // file, if it is one
	dir    vfs.Dir
	input  *stream.Input
	output *stream.Output
	stdio  any  // the host's reader or writer
	steady bool // input always polls as ready and never gives EAGAIN; see Grants.SteadyStdio

	listener *stream.Listener
	conn     *stream.Conn

	entry estate.Entry // of node, to be closed if the guest is forgotten

	mount   *Mount // nil for stdio
	preopen string // the guest's name for a mount
	grant   int    // one more than the number under which the host granted it, or zero

	users      atomic.Int32 // the table, and each call under way
	rights     atomic.Uint64
	inheriting atomic.Uint64
	flags      atomic.Uint32

	mu      sync.Mutex // guards listing, and orders changes of rights and flags
	listing vfs.Listing
}

func (d *descriptor) init(rights, inheriting abi.Rights, flags abi.FDFlags) {
	d.users.Store(1)
	d.rights.Store(uint64(rights))
	d.inheriting.Store(uint64(inheriting))
	d.flags.Store(uint32(flags))
}

// newDescriptor wraps what was opened through parent. As in Wasmtime, the
// rights that a guest asks for only choose between reading and writing.
func (p *Process) newDescriptor(parent *descriptor, node vfs.Node, how vfs.OpenMode, flags abi.FDFlags) *descriptor {
	d := &descriptor{node: node, mount: parent.mount, entry: p.enlist(node)}
	allowed := abi.Rights(parent.inheriting.Load())
	var rights, inheriting abi.Rights
	switch node := node.(type) {
	case vfs.Dir:
		d.dir = node
		rights = abi.DirRights
		inheriting = allowed
	case vfs.File:
		d.file = node
		d.locked, _ = node.(vfs.LockedFile)
		rights = abi.FileRights
	case vfs.Device:
		d.input = stream.NewInput(node.Stream(), p.signal, &p.estate)
		d.output = stream.NewOutput(node.Stream(), p.signal)
		rights = abi.StreamRights
	}
	// To be truncated, a file is opened for writing, so it could not refuse a write.
	fileDecides := parent.mount.FilesDecide && how.Flags&abi.OpenTruncate == 0
	if !how.Read && !fileDecides {
		rights &^= abi.RightRead
	}
	if !how.Write && !fileDecides {
		rights &^= abi.WriteRights
	}
	d.init(rights&allowed, inheriting, flags)
	return d
}

// enlist adds a node to the estate, so that it is closed even if the Process never is.
func (p *Process) enlist(node vfs.Node) estate.Entry {
	closer, holds := vfs.Leftover(node)
	if !holds {
		return estate.Entry{}
	}
	return p.estate.Add(closer)
}

// permit is the only check of rights and of read-only mounts. A read-only mount
// advertises all rights, and refuses a change here. If it advertised fewer, a C library
// would quietly open for reading what a program opens for writing.
func (d *descriptor) permit(needed abi.Rights) error {
	missing := needed &^ abi.Rights(d.rights.Load())
	if missing != 0 {
		return d.refusal(missing)
	}
	changes := needed&abi.ChangeRights != 0
	if changes && d.mount != nil && d.mount.ReadOnly {
		return abi.EROFS
	}
	return nil
}

// refusal returns the error for missing rights. Where POSIX has one for using this kind
// of descriptor in that way, programs expect that rather than ENOTCAPABLE.
func (d *descriptor) refusal(missing abi.Rights) abi.Errno {
	isStream := d.dir == nil && d.file == nil
	switch {
	case d.isSocket() && missing&(abi.RightShutdown|abi.RightAccept) != 0:
		return abi.ENOTCAPABLE
	case d.dir != nil && missing&^abi.DirRights != 0:
		return abi.EISDIR
	case d.dir == nil && missing&^abi.FileRights != 0:
		return abi.ENOTDIR
	case isStream && missing&(abi.RightSeek|abi.RightTell|abi.RightAdvise) != 0:
		return abi.ESPIPE
	case missing&(abi.RightRead|abi.WriteRights) != 0:
		return abi.EBADF
	case isStream && missing&^abi.StreamRights != 0:
		return abi.EINVAL
	}
	return abi.ENOTCAPABLE
}

func (d *descriptor) has(flags abi.FDFlags) bool { return abi.FDFlags(d.flags.Load())&flags != 0 }

// stat tells nothing about the host's stdio but whether it is a terminal.
func (d *descriptor) stat() (abi.Stat, error) {
	switch {
	case d.node != nil:
		return d.node.Stat()
	case d.isSocket():
		return abi.Stat{Type: abi.TypeStreamSocket}, nil
	case stream.IsTerminal(d.stdio):
		return abi.Stat{Type: abi.TypeCharacterDevice}, nil
	}
	return abi.Stat{}, nil
}

// release ends a call's use. If that closes the file, nobody is left to tell.
func (d *descriptor) release() { _ = d.drop() }

// drop ends one use, and closes the file after the last.
func (d *descriptor) drop() error {
	if d.users.Add(-1) > 0 {
		return nil
	}
	d.entry.Remove()
	d.listing.Close()
	if d.input != nil {
		d.input.Close()
	}
	switch {
	case d.node != nil:
		return d.node.Close()
	case d.conn != nil:
		return d.conn.Close()
	case d.listener != nil:
		return d.listener.Close()
	}
	return nil
}
