package sys

import "io/fs"

// An Inode tells the files of one device apart. Zero means that it is not known.
type Inode = uint64

// EpochNanos is a time in nanoseconds since 1970.
type EpochNanos = int64

// Stat_t describes a file, as stat does in POSIX.
//
// A mounted [fs.FS] can give a guest all of these by returning a *Stat_t from the Sys
// method of its [fs.FileInfo].
//
//nolint:staticcheck // the name is wazero's
type Stat_t struct {
	// Dev is the device that holds the file.
	Dev uint64
	// Ino is the file's number on that device.
	Ino Inode
	// Mode holds the type and the permissions.
	Mode fs.FileMode
	// Nlink counts the file's hard links.
	Nlink uint64
	// Size is the length of a regular file, or of the target of a symbolic link.
	Size int64
	// Atim is when the file was last read.
	Atim EpochNanos
	// Mtim is when its content last changed.
	Mtim EpochNanos
	// Ctim is when its status last changed.
	Ctim EpochNanos
}

// NewStat_t converts info. If info.Sys is a *Stat_t, the result is a copy of that. What
// neither it nor the host tells is made up: one link, and the same time three times.
//
//nolint:staticcheck // the name is wazero's
func NewStat_t(info fs.FileInfo) Stat_t {
	details := info.Sys()
	if given, ok := details.(*Stat_t); ok {
		return *given
	}
	modified := info.ModTime().UnixNano()
	stat := Stat_t{Mode: info.Mode(), Nlink: 1, Size: info.Size(), Atim: modified, Mtim: modified, Ctim: modified}
	stat.addHostDetails(details)
	return stat
}
