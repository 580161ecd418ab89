package abi

import (
	"io/fs"
	"math"
	"time"
)

// A FileType is the kind of a file.
type FileType uint8

// The kinds of file. Pipes have none of their own and count as unknown.
const (
	TypeUnknown FileType = iota
	TypeBlockDevice
	TypeCharacterDevice
	TypeDirectory
	TypeRegular
	TypeDatagramSocket
	TypeStreamSocket
	TypeSymlink
)

// TypeOf returns the kind of a file with the given mode.
func TypeOf(mode fs.FileMode) FileType {
	switch mode.Type() {
	case 0:
		return TypeRegular
	case fs.ModeDir:
		return TypeDirectory
	case fs.ModeSymlink:
		return TypeSymlink
	case fs.ModeDevice:
		return TypeBlockDevice
	case fs.ModeDevice | fs.ModeCharDevice:
		return TypeCharacterDevice
	case fs.ModeSocket:
		return TypeStreamSocket
	}
	return TypeUnknown
}

// Stat describes a file. Times are in nanoseconds since 1970.
type Stat struct {
	Device, Inode               uint64
	Type                        FileType
	Links, Size                 uint64
	Accessed, Modified, Changed uint64
}

// Timestamp returns t in nanoseconds since 1970, or the nearest time that has
// such a form.
func Timestamp(t time.Time) uint64 {
	const second = uint64(time.Second)
	switch seconds := t.Unix(); {
	case seconds < 0:
		return 0
	case uint64(seconds) >= math.MaxUint64/second:
		return math.MaxUint64
	default:
		return uint64(seconds)*second + uint64(t.Nanosecond())
	}
}

// Time is the inverse of [Timestamp].
func Time(timestamp uint64) time.Time {
	const second = uint64(time.Second)
	return time.Unix(int64(timestamp/second), int64(timestamp%second))
}

// FDFlags are the modes of an open descriptor.
type FDFlags uint32

// The modes of a descriptor.
const (
	FDAppend FDFlags = 1 << iota
	FDDataSync
	FDNonblock
	FDReadSync
	FDSync

	AllFDFlags FDFlags = 1<<iota - 1
)

// OpenFlags say how path_open treats a file that does or does not exist.
type OpenFlags uint32

// The flags of path_open.
const (
	OpenCreate OpenFlags = 1 << iota
	OpenDirectory
	OpenExclusive
	OpenTruncate

	AllOpenFlags OpenFlags = 1<<iota - 1
)

// LookupFlags say how a path is resolved.
type LookupFlags uint32

// LookupFollow follows a symbolic link at the end of a path.
const LookupFollow LookupFlags = 1

// TimeFlags select the times of a file to set.
type TimeFlags uint32

// Each time is set to a given value, to the present, or not at all.
const (
	SetAccessed TimeFlags = 1 << iota
	SetAccessedNow
	SetModified
	SetModifiedNow

	AllTimeFlags TimeFlags = 1<<iota - 1
)
