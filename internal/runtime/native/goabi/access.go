//go:build amd64 || arm64

package goabi

// Current returns the running goroutine. It relies only on what Go's assembler documents.
func Current() Goroutine

func stackPointer() uintptr

// These access the runtime's records where neither the race detector nor checkptr looks.

func loadWord(address uintptr) uintptr

func storeWord(address, value uintptr)
