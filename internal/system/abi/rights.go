package abi

// Rights is the set of calls that a descriptor allows.
type Rights uint64

// The rights, each named for its call.
const (
	RightDatasync Rights = 1 << iota
	RightRead
	RightSeek
	RightSetFlags
	RightSync
	RightTell
	RightWrite
	RightAdvise
	RightAllocate
	RightCreateDirectory
	RightCreateFile
	RightLinkSource
	RightLinkTarget
	RightOpen
	RightReaddir
	RightReadlink
	RightRenameSource
	RightRenameTarget
	RightPathStat
	RightPathSetSize
	RightPathSetTimes
	RightStat
	RightSetSize
	RightSetTimes
	RightSymlink
	RightRemoveDirectory
	RightUnlink
	RightPoll
	RightShutdown
	RightAccept
)

// The rights that apply to each kind of descriptor.
const (
	StreamRights = RightRead | RightWrite | RightSetFlags | RightStat | RightPoll
	FileRights   = StreamRights | RightSeek | RightTell | RightSync | RightDatasync |
		RightAdvise | RightAllocate | RightSetSize | RightSetTimes
	DirRights = RightSetFlags | RightSync | RightDatasync | RightStat | RightSetTimes |
		RightOpen | RightReaddir | RightReadlink | RightPathStat | pathChangeRights
	ConnRights     = StreamRights | RightShutdown
	ListenerRights = StreamRights&^RightWrite | RightAccept
)

// WriteRights need a file that was opened for writing.
const WriteRights = RightWrite | RightAllocate | RightSetSize

// ChangeRights holds the right of every call that changes a file system. The
// source of a link counts, as its new name could be written through.
const ChangeRights = WriteRights | RightSetTimes | pathChangeRights

const pathChangeRights = RightCreateDirectory | RightCreateFile | RightLinkSource | RightLinkTarget |
	RightRenameSource | RightRenameTarget | RightPathSetSize | RightPathSetTimes |
	RightSymlink | RightRemoveDirectory | RightUnlink
