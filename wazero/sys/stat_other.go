//go:build !(linux || darwin || freebsd || windows)

package sys

func (*Stat_t) addHostDetails(any) {}
