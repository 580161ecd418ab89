//go:build !windows

package abi

var systemErrors []hostError
