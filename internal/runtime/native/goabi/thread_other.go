//go:build !linux

package goabi

// Guests get no signals here, so nothing asks for a thread.
const hasThreadIDs = false

func threadID() int { return 0 }
