package stream

import (
	"io"
	"reflect"
	"runtime"
	"sync"
	"weak"
)

// A Read cannot be taken back. When a guest ends with one under way, what it
// brings is kept for the next guest that is given the same reader, for as long
// as that reader lives.
var orphans = struct {
	sync.Mutex
	of map[readerID][]orphan
}{of: map[readerID][]orphan{}}

type orphan struct {
	*backlog
	expiry runtime.Cleanup
}

// A readerID names a reader without keeping it alive.
type readerID struct {
	typ     reflect.Type
	address weak.Pointer[byte]
}

// addressOf returns what r points to, looking through structs that only wrap
// another value, such as that of [io.NopCloser]. It is nil if there is nothing.
func addressOf(r io.Reader) *byte {
	for v := reflect.ValueOf(r); ; {
		switch kind := v.Kind(); {
		case kind == reflect.Pointer:
			return (*byte)(v.UnsafePointer())
		case kind == reflect.Interface:
			v = v.Elem()
		case kind == reflect.Struct && v.NumField() == 1:
			v = v.Field(0)
		default:
			return nil
		}
	}
}

func leaveBacklog(r io.Reader, b *backlog) {
	address := addressOf(r)
	if address == nil {
		return
	}
	id := readerID{reflect.TypeOf(r), weak.Make(address)}
	orphans.Lock()
	defer orphans.Unlock()
	orphans.of[id] = append(orphans.of[id], orphan{b, runtime.AddCleanup(address, forgetReader, id)})
}

func forgetReader(id readerID) {
	orphans.Lock()
	defer orphans.Unlock()
	delete(orphans.of, id)
}

// adoptBacklog returns the oldest backlog left for r, or an empty one.
func adoptBacklog(r io.Reader) *backlog {
	orphans.Lock()
	defer orphans.Unlock()
	if len(orphans.of) == 0 {
		return new(backlog)
	}
	id := readerID{reflect.TypeOf(r), weak.Make(addressOf(r))}
	left := orphans.of[id]
	if len(left) == 0 {
		return new(backlog)
	}
	if orphans.of[id] = left[1:]; len(left) == 1 {
		delete(orphans.of, id)
	}
	left[0].expiry.Stop()
	return left[0].backlog
}
