//go:build !race && !linux

package sys

func systemFence() (done bool) { return false }
