//go:build linux || freebsd

package vfs

import "golang.org/x/sys/unix"

func syncToDisk(fd int) error { return unix.Fsync(fd) }
