package preview1

import (
	"net"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/stream"
)

// The flags of sock_recv.
const (
	recvPeek    = 1
	recvWaitAll = 2
)

// The flags of sock_shutdown.
const (
	shutRead  = 1
	shutWrite = 2
)

// Listen gives the guest a listening socket. The Process owns it from now on,
// even if there is no descriptor left for it.
func (p *Process) Listen(l net.Listener) error {
	d := &descriptor{listener: stream.NewListener(l, p.signal, &p.estate)}
	d.init(abi.ListenerRights, abi.ConnRights, 0)
	return p.addGranted(d)
}

func (d *descriptor) isSocket() bool { return d.listener != nil || d.conn != nil }

func (d *descriptor) mode() stream.Mode { return stream.Mode{NoWait: d.has(abi.FDNonblock)} }

// withConn runs act on descriptor fd, if that is a connected socket with the needed rights.
func (c call) withConn(fd uint32, needed abi.Rights, act func(*descriptor) error) error {
	return c.with(fd, 0, func(d *descriptor) error {
		switch {
		case d.listener != nil:
			return abi.ENOTCONN
		case d.conn == nil:
			return abi.ENOTSOCK
		}
		if err := d.permit(needed); err != nil {
			return err
		}
		return act(d)
	})
}

func (c call) sockAccept(fd uint32, flags abi.FDFlags, resultAt address) error {
	return c.withResult(fd, 0, resultAt, 4, func(d *descriptor, result []byte) error {
		switch {
		case !d.isSocket():
			return abi.ENOTSOCK
		case d.listener == nil, flags&^abi.FDNonblock != 0:
			return abi.EINVAL
		}
		if err := d.permit(abi.RightAccept); err != nil {
			return err
		}
		accepted, err := c.descriptors.add(func() (*descriptor, error) {
			conn, err := d.listener.Accept(c.stop, d.mode())
			if err != nil {
				return nil, err
			}
			connected := &descriptor{conn: conn}
			connected.init(abi.Rights(d.inheriting.Load()), 0, flags)
			return connected, nil
		})
		if err == nil {
			le.PutUint32(result, accepted)
		}
		return err
	})
}

func (c call) sockRecv(fd uint32, iovecs address, count, flags uint32, resultAt, resultFlagsAt address) error {
	return c.withConn(fd, abi.RightRead, func(d *descriptor) error {
		resultFlags, err := c.mem.bytes(resultFlagsAt, 2)
		if err != nil {
			return err
		}
		if flags&^(recvPeek|recvWaitAll) != 0 {
			return abi.EINVAL
		}
		mode := d.mode()
		mode.Peek = flags&recvPeek != 0
		mode.Fill = flags&recvWaitAll != 0
		err = c.withBuffers(iovecs, count, resultAt, func(bufs [][]byte) (int, error) {
			return progress(d.conn.Read(c.stop, bufs, mode))
		})
		if err == nil {
			clear(resultFlags) // a stream truncates nothing
		}
		return err
	})
}

func (c call) sockSend(fd uint32, iovecs address, count, flags uint32, resultAt address) error {
	return c.withConn(fd, abi.RightWrite, func(d *descriptor) error {
		if flags != 0 {
			return abi.EINVAL
		}
		return c.withBuffers(iovecs, count, resultAt, func(bufs [][]byte) (int, error) {
			return progress(d.conn.Write(c.stop, bufs, d.mode()))
		})
	})
}

func (c call) sockShutdown(fd, how uint32) error {
	return c.withConn(fd, abi.RightShutdown, func(d *descriptor) error {
		if how == 0 || how&^(shutRead|shutWrite) != 0 {
			return abi.EINVAL
		}
		if how&shutRead != 0 {
			d.conn.CloseRead()
		}
		if how&shutWrite != 0 {
			return d.conn.CloseWrite()
		}
		return nil
	})
}
