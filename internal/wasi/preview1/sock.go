package preview1

import "github.com/tamarack/tamarack/internal/wasi/abi"

// A guest cannot be granted a socket, so no descriptor is one.

func (c call) sockAccept(fd, _, _ uint32) error        { return c.notSocket(fd) }
func (c call) sockRecv(fd, _, _, _, _, _ uint32) error { return c.notSocket(fd) }
func (c call) sockSend(fd, _, _, _, _ uint32) error    { return c.notSocket(fd) }
func (c call) sockShutdown(fd, _ uint32) error         { return c.notSocket(fd) }

func (c call) notSocket(fd uint32) error {
	return c.with(fd, 0, func(*descriptor) error { return abi.ENOTSOCK })
}
