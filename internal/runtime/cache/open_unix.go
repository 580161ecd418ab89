//go:build unix

package cache

import "syscall"

// openNoFollowNoWait follows no link, waits for no pipe's writer and adopts no terminal.
const openNoFollowNoWait = syscall.O_NOFOLLOW | syscall.O_NONBLOCK | syscall.O_NOCTTY
