//go:build !linux || !(amd64 || arm64)

package native

import (
	"testing"
	"time"
)

func Storm(t *testing.T, _ time.Duration) { t.Skip("skipped: guests get no signals on this system") }

func FreeCodeSpace(t *testing.T) int {
	t.Skip("skipped: code has no arena on this system")
	return 0
}
