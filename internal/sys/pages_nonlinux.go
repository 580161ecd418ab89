//go:build !linux

package sys

func adviseHugePages([]byte) {}

func systemLimits() (space, areas uint64) { return defaultSpace(), defaultAreas }

// AvoidHugePages is only advice.
func AvoidHugePages([]byte) {}
