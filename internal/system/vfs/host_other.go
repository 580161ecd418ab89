//go:build !(linux || darwin || freebsd)

package vfs

// OpenHost opens a folder of the host.
func OpenHost(path string) (Dir, error) { return OpenRoot(path) }
