package sys

import "syscall"

// addHostDetails takes over what the Sys of a file of the host knows. Windows keeps the
// time of creation in place of that of the last change.
func (s *Stat_t) addHostDetails(details any) {
	if host, ok := details.(*syscall.Win32FileAttributeData); ok {
		s.Atim = host.LastAccessTime.Nanoseconds()
		s.Ctim = host.CreationTime.Nanoseconds()
	}
}
