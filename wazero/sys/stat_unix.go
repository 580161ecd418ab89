//go:build linux || darwin || freebsd

package sys

import "syscall"

// addHostDetails takes over what the Sys of a file of the host knows.
func (s *Stat_t) addHostDetails(details any) {
	host, ok := details.(*syscall.Stat_t)
	if !ok {
		return
	}
	s.Dev = uint64(host.Dev)
	s.Ino = host.Ino
	s.Nlink = uint64(host.Nlink)
	s.Atim, s.Ctim = accessedAndChanged(host)
}
