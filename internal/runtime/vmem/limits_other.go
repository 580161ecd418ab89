//go:build !linux

package vmem

import "math"

// No limits are read from the system here.

func systemLimits() (space, areas uint64) { return defaultSpace(), defaultAreas }

func spaceLeft() uint64 { return math.MaxUint64 }

func dataLeft() uint64 { return math.MaxUint64 }
