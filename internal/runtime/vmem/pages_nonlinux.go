//go:build !linux

package vmem

func adviseHugePages([]byte) {}

// AvoidHugePages is only advice.
func AvoidHugePages([]byte) {}

func populate([]byte) {}
