//go:build !linux

package sys

func adviseHugePages([]byte) {}

// AvoidHugePages is only advice.
func AvoidHugePages([]byte) {}
