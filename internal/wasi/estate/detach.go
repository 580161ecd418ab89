package estate

import (
	"io"
	"net"
	"os"
	"reflect"
	"sync"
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
// or nil if closing it must be left to Go.
func CloserOf(granted io.Closer) io.Closer {
	closer, found := Detach[io.Closer](granted)
	switch {
	case !found:
		return nil
	case isHandle(closer):
		return closer
	}
	return Background{closer}
}

// A Tether is the last resort for a socket in a wrapper of which nothing can be
// detached. Go closes such a socket by itself, except while a goroutine is blocked on it.
// That goroutine therefore holds the Tether, which the Estate refers to weakly.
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

// A shape is what a type tells about its values. Only the wrapped field is ever
// read: the host may be changing the others.
type shape struct {
	wrapped int  // the index of an embedded closer, or -1
	plain   bool // all else is plain data
}

var shapes sync.Map // by reflect.Type

func shapeOf(t reflect.Type) shape {
	if known, ok := shapes.Load(t); ok {
		return known.(shape)
	}
	s := newShape(t)
	shapes.Store(t, s)
	return s
}

func newShape(t reflect.Type) shape {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	seen := map[reflect.Type]bool{}
	if t.Kind() != reflect.Struct {
		return shape{wrapped: -1, plain: isPlain(t, seen)}
	}
	s := shape{wrapped: -1, plain: true}
	for i := range t.NumField() {
		field := t.Field(i)
		wraps := field.Anonymous && field.IsExported() && field.Type.Implements(reflect.TypeFor[io.Closer]())
		if wraps && s.wrapped < 0 {
			s.wrapped = i
		} else if !isPlain(field.Type, seen) {
			s.plain = false
		}
	}
	return s
}

// isPlain reports whether a type leads to no interface, function or untyped pointer.
// A guest's state holds interfaces, so plain data cannot reach it.
func isPlain(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return true
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Interface, reflect.Func, reflect.UnsafePointer:
		return false
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Chan:
		return isPlain(t.Elem(), seen)
	case reflect.Map:
		return isPlain(t.Key(), seen) && isPlain(t.Elem(), seen)
	case reflect.Struct:
		for i := range t.NumField() {
			if !isPlain(t.Field(i).Type, seen) {
				return false
			}
		}
	}
	return true
}
