//go:build darwin || freebsd

package sys

import "syscall"

func accessedAndChanged(host *syscall.Stat_t) (accessed, changed EpochNanos) {
	return host.Atimespec.Nano(), host.Ctimespec.Nano()
}
