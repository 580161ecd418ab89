package estate

import (
	"io"
	"net"
	"os"
	"reflect"
	"weak"
)

// maxWrappers bounds the search through wrappers, which might form a ring.
const maxWrappers = 16

// Detach returns the outermost part of a granted value that is a T and cannot lead
// back to a guest: the value itself, or else a listener, connection or file that it
// embeds.
func Detach[T any](granted any) (part T, found bool) {
	for range maxWrappers {
		part, found = granted.(T)
		if !found || isSealed(granted) {
			return part, found
		}
		granted = embedded(granted)
	}
	var none T
	return none, false
}

// CloserOf returns what an Estate may list for a value that the host has granted,
// or nil if there is nothing. It never goes behind a wrapper's own Close, which may
// be there to keep something open.
func CloserOf(granted io.Closer) io.Closer {
	for range maxWrappers {
		switch {
		case granted == nil, isHandle(granted):
			return granted
		case isSealed(granted):
			return Background{granted}
		case shapeOf(reflect.TypeOf(granted)).ownClose:
			return nil
		}
		granted, _ = embedded(granted).(io.Closer)
	}
	return nil
}

// A Tether closes a forgotten guest's socket when [CloserOf] finds nothing to list. Go's
// own finalizer closes such a socket, unless a goroutine is blocked on it. So that
// goroutine holds the Tether, and the Estate refers to it weakly: the Estate can close
// the socket exactly when the finalizer cannot.
type Tether struct{ socket io.Closer }

// AddSocket lists a listener or connection that the host has granted. Any goroutine
// that blocks on it must hold the Tether, which may be nil.
func (e *Estate) AddSocket(socket io.Closer) (Entry, *Tether) {
	if closer := CloserOf(socket); closer != nil {
		return e.Add(closer), nil
	}
	tether := &Tether{socket}
	return e.Add(Background{weakTether{weak.Make(tether)}}), tether
}

type weakTether struct{ weak.Pointer[Tether] }

func (w weakTether) Close() error {
	if tether := w.Value(); tether != nil {
		return tether.socket.Close()
	}
	return nil
}

// isHandle reports whether value is one of the standard library's descriptors.
func isHandle(value any) bool {
	switch value.(type) {
	case *os.File, *net.TCPListener, *net.UnixListener, *net.TCPConn, *net.UnixConn:
		return true
	}
	return false
}

// isSealed reports whether value holds nothing but plain data and wrappers of a handle.
func isSealed(value any) bool {
	for range maxWrappers {
		if value == nil || isHandle(value) {
			return true
		}
		if !shapeOf(reflect.TypeOf(value)).plain {
			return false
		}
		value = embedded(value)
	}
	return false
}

// embedded returns what value wraps, or nil.
func embedded(value any) any {
	if secured, ok := value.(interface{ NetConn() net.Conn }); ok { // as of TLS
		return secured.NetConn()
	}
	field := shapeOf(reflect.TypeOf(value)).wrapped
	wrapper := reflect.Indirect(reflect.ValueOf(value))
	if field < 0 || !wrapper.IsValid() {
		return nil
	}
	return wrapper.Field(field).Interface()
}
