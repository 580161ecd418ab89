package stream

import (
	"context"
	"hash/maphash"
	"math/rand/v2"
	"os"
	"reflect"
	"time"
)

// blockedAfter is how long a transfer may take before it counts as blocked. A deadline
// breaks an HTTP response or a TLS session for good, so a Write gets this long, from its start,
// before a stop expires its deadline. A Read is recalled at once.
const blockedAfter = 10 * time.Millisecond

// maxWrappers bounds the search through wrappers, which might form a ring.
const maxWrappers = 32

var longAgo = time.Unix(1, 0)

// A deadline is a method such as SetWriteDeadline: the means of ending a blocked transfer.
type deadline func(time.Time) error

type readDeadliner interface{ SetReadDeadline(time.Time) error }

type writeDeadliner interface{ SetWriteDeadline(time.Time) error }

// A handshaker is a connection like that of TLS, whose Write may be waiting to read.
type handshaker interface {
	HandshakeContext(context.Context) error
	SetDeadline(time.Time) error
}

// The two directions of a stream hash with different seeds, and so have separate locks.
var readSeed, writeSeed = maphash.MakeSeed(), maphash.MakeSeed()

func readDeadline(holder readDeadliner) deadline {
	if file, ok := holder.(*os.File); ok {
		return fileDeadline(file, file.SetReadDeadline)
	}
	return holder.SetReadDeadline
}

func writeDeadline(holder writeDeadliner) deadline {
	switch holder := holder.(type) {
	case *os.File:
		return fileDeadline(holder, holder.SetWriteDeadline)
	case handshaker:
		return holder.SetDeadline
	}
	return holder.SetWriteDeadline
}

// identify hashes the value that holds a stream's deadlines. Equal values get the same
// id. A value that cannot be compared gets a new one each time.
func identify(seed maphash.Seed, holder any) streamID {
	if !reflect.ValueOf(holder).Comparable() {
		return streamID(rand.Uint64())
	}
	return streamID(maphash.Comparable(seed, holder))
}

// findWrapped returns the first T among a stream and those that it wraps. As for
// http.ResponseController, a wrapper has a method Unwrap that returns the next.
func findWrapped[T any](stream any) (holder T, found bool) {
	for range maxWrappers {
		holder, found = stream.(T)
		if found || stream == nil {
			break
		}
		stream = unwrap(stream)
	}
	return holder, found
}

// unwrap uses reflection, since to name the result's type would link net/http into
// every program. The method's name must stay a constant, or the linker keeps all methods.
func unwrap(stream any) any {
	method := reflect.ValueOf(stream).MethodByName("Unwrap")
	if !method.IsValid() || method.Type().NumIn() != 0 || method.Type().NumOut() != 1 {
		return nil
	}
	return method.Call(nil)[0].Interface()
}

// expire keeps the deadline in the past until the transfer has returned, or until
// giveUp delivers, and then clears it. It sets the deadline repeatedly, because many
// wrappers overwrite it with their own before each transfer.
func (set deadline) expire(returned <-chan struct{}, giveUp <-chan time.Time) {
	if set(longAgo) != nil {
		return // it has no deadlines after all, or is closed
	}
	defer func() { _ = set(time.Time{}) }() // it fails only once the stream is closed
	again := time.NewTicker(blockedAfter)
	defer again.Stop()
	for {
		select {
		case <-returned:
			return
		case <-giveUp:
			return
		case <-again.C:
			_ = set(longAgo)
		}
	}
}
