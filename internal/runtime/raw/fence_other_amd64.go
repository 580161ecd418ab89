//go:build !race && !linux

package raw

func systemFence() (done bool) { return false }
