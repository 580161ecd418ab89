//go:build !darwin

package vmem

func toleratesUnsignedCode() bool { return true }
