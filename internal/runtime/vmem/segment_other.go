//go:build !linux || !amd64

package vmem

// CanSetSegment reports whether the system lets a thread set the base of GS.
func CanSetSegment() bool { return false }
