//go:build !windows

package stream

import "os"

func fileDeadline(_ *os.File, set deadline) deadline { return set }
