package goabi

import "syscall"

const hasThreadIDs = true

func threadID() int { return syscall.Gettid() }
