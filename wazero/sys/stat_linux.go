package sys

import "syscall"

func accessedAndChanged(host *syscall.Stat_t) (accessed, changed EpochNanos) {
	return host.Atim.Nano(), host.Ctim.Nano()
}
