//go:build !amd64 && !arm64

package goabi

// Current returns zero: no native code runs here, so goroutines are not told apart.
func Current() Goroutine { return 0 }

func stackPointer() uintptr { return 0 }

func loadWord(uintptr) uintptr { return 0 }

func storeWord(_, _ uintptr) {}
