//go:build !darwin

package sys

func toleratesUnsignedCode() bool { return true }
