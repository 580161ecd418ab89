package estate

import (
	"io"
	"net"
	"os"
	"testing"
)

type (
	counted struct {
		net.Listener
		Closed chan struct{}
	}
	owned struct {
		net.Listener
		owner any
	}
	sharedByValue        owned
	sharedByPointer      owned
	sharedGeneric[T any] owned
	hidden               struct{ io.Closer }
)

func (counted) Close() error          { return nil }
func (sharedByValue) Close() error    { return nil }
func (*sharedByPointer) Close() error { return nil }
func (sharedGeneric[T]) Close() error { return nil }

func TestCloserOf(t *testing.T) {
	socket, file := new(net.TCPListener), new(os.File)
	wrapper := owned{socket, t}
	ring := new(owned)
	ring.Listener = ring
	for name, c := range map[string]struct{ granted, want io.Closer }{
		"a handle":                  {file, file},
		"a wrapper with plain data": {counted{Listener: socket}, Background{counted{Listener: socket}}},
		"a wrapper with an owner":   {wrapper, socket},
		"a pointer to one":          {&wrapper, socket},
		"two wrappers":              {hidden{wrapper}, socket},
		"its own Close":             {sharedByValue(wrapper), nil},
		"that, by a pointer":        {new(sharedByValue(wrapper)), nil},
		"that, of a pointer":        {new(sharedByPointer(wrapper)), nil},
		"that, of a generic type":   {sharedGeneric[int](wrapper), nil},
		"that, further in":          {hidden{sharedByValue(wrapper)}, nil},
		"a ring":                    {ring, nil},
	} {
		if got := CloserOf(c.granted); got != c.want {
			t.Errorf("%s: got %T, want %T", name, got, c.want)
		}
	}
}
