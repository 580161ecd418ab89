package preview1

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tamarack/tamarack/internal/system/abi"
)

// pipes are the kinds of stream that block: the host's, one with deadlines, and any other.
var pipes = map[string]func(testing.TB) (io.Reader, io.WriteCloser){
	"os.Pipe": func(t testing.TB) (io.Reader, io.WriteCloser) {
		r, w, err := os.Pipe()
		must(t, err)
		t.Cleanup(func() { _, _ = w.Close(), r.Close() })
		r.Fd() // blocking, like inherited stdio
		w.Fd()
		return r, w
	},
	"net.Pipe": func(t testing.TB) (io.Reader, io.WriteCloser) {
		r, w := net.Pipe()
		t.Cleanup(func() { _ = w.Close() })
		return r, w
	},
	"io.Pipe": func(t testing.TB) (io.Reader, io.WriteCloser) {
		r, w := io.Pipe()
		t.Cleanup(func() { _ = w.Close() })
		return r, w
	},
}

// soon returns a thread that is cancelled after a moment.
func (g *guest) soon() *guest {
	ctx, cancel := context.WithTimeout(g.ctx, 10*time.Millisecond)
	g.Cleanup(cancel)
	return g.thread(ctx)
}

func send(w io.WriteCloser, text string) {
	go func() {
		_, _ = io.WriteString(w, text)
		_ = w.Close()
	}()
}

// drain reads standard input to its end.
func (g *guest) drain() (all string) {
	for {
		got, errno := g.tryRead(0, 4)
		if got == "" {
			if errno != abi.Success {
				g.Error(errno)
			}
			return all
		}
		all += got
	}
}

func TestCancelledReadLosesNothing(t *testing.T) {
	for name, pipe := range pipes {
		r, w := pipe(t)
		g := newGuest(t, Grants{Stdin: r})
		if _, errno := g.soon().tryRead(0, 6); errno != abi.ECANCELED {
			t.Errorf("%s: got %v", name, errno)
		}
		send(w, "every single byte")
		if got := g.drain(); got != "every single byte" {
			t.Errorf("%s: read %q", name, got)
		}
	}
}

func TestResetReaderShowsNoEarlierInput(t *testing.T) {
	pooled := bufio.NewReader(strings.NewReader("private"))
	g := newGuest(t, Grants{Stdin: pooled})
	g.wantEvents(g.poll(subscribe(eventRead, 0, 0, 0)), event{0, 0})
	must(t, g.Close())
	pooled.Reset(strings.NewReader("public"))
	if got := newGuest(t, Grants{Stdin: pooled}).drain(); got != "public" {
		t.Errorf("the next guest read %q", got)
	}
}

func TestLargeWriteArrivesWhole(t *testing.T) {
	for name, pipe := range pipes {
		r, w := pipe(t)
		g := newGuest(t, Grants{Stdout: w})
		g.mem = make([]byte, 1<<20)
		parts := []string{strings.Repeat("abc", 70000), "-", strings.Repeat("defg", 50000)}
		go func() {
			g.do("fd_write", 1, parts, result)
			_ = w.Close()
		}()
		if got, err := io.ReadAll(r); err != nil || string(got) != strings.Join(parts, "") {
			t.Errorf("%s: got %d bytes, and %v", name, len(got), err)
		}
	}
}

func TestBlockedReadHoldsUpNobody(t *testing.T) {
	for name, pipe := range pipes {
		r, w := pipe(t)
		g := newGuest(t, Grants{Stdin: r})
		got := make(chan string)
		go func() {
			text, _ := g.thread(g.ctx).tryRead(0, 8)
			got <- text
		}()
		if _, errno := g.soon().tryRead(0, 8); errno != abi.ECANCELED {
			t.Errorf("%s: a second reader got %v", name, errno)
		}
		g.do("fd_write", 1, []string{"x"}, result)
		g.do("fd_fdstat_get", 0, result)
		send(w, "late")
		if text := <-got; text != "late" {
			t.Errorf("%s: read %q", name, text)
		}
	}
}

func subscribe(kind byte, subject uint32, timeout time.Duration, flags uint16) []byte {
	record := make([]byte, subscriptionSize)
	record[8] = kind
	le.PutUint32(record[16:], subject)
	le.PutUint64(record[24:], uint64(timeout))
	le.PutUint16(record[40:], flags)
	return record
}

// An event is the index of a subscription, and its error.
type event struct {
	index uint64
	errno abi.Errno
}

// poll returns nil if the call fails.
func (g *guest) poll(subscriptions ...[]byte) (events []event) {
	for i, record := range subscriptions {
		le.PutUint64(record, uint64(i))
	}
	// The events overwrite the subscriptions.
	at := g.put(slices.Concat(subscriptions...))
	if g.try("poll_oneoff", at, at, len(subscriptions), result) != abi.Success {
		return nil
	}
	for record := range slices.Chunk(g.mem[at:][:le.Uint32(g.mem[result:])*eventSize], eventSize) {
		events = append(events, event{le.Uint64(record), abi.Errno(record[8])})
	}
	return events
}

func (g *guest) wantEvents(got []event, want ...event) {
	g.Helper()
	if !slices.Equal(got, want) {
		g.Errorf("got events %v, want %v", got, want)
	}
}

func TestPollClocks(t *testing.T) {
	clock := &fakeClock{elapsed: time.Hour}
	g := newGuest(t, Grants{Clock: clock})
	g.wantEvents(g.poll(
		subscribe(eventClock, 1, 3*time.Second, 0),
		subscribe(eventClock, 1, time.Hour+2*time.Second, absoluteTime),
		subscribe(eventClock, 0, time.Duration(clock.Now().UnixNano())+2*time.Second, absoluteTime),
		subscribe(eventClock, 1, -1, 0),
	), event{1, 0}, event{2, 0})
	g.wantEvents(g.poll(subscribe(eventClock, 1, 1, absoluteTime)), event{0, 0})
	g.wantEvents(g.poll(subscribe(eventClock, 1, time.Hour, 0), subscribe(eventRead, 9, 0, 0), subscribe(7, 0, 0, 0)),
		event{1, abi.EBADF}, event{2, abi.EINVAL})
	if slept := clock.elapsed - time.Hour; slept != 2*time.Second {
		t.Errorf("slept %v, want 2s", slept)
	}
	clock.stopped = true
	g.wantEvents(g.soon().poll(subscribe(eventClock, 1, time.Hour, 0)))
}

func TestPollAndNonblockingInput(t *testing.T) {
	for _, pipe := range pipes {
		r, w := pipe(t)
		g := newGuest(t, Grants{Stdin: r})
		stdin := subscribe(eventRead, 0, 0, 0)
		g.do("fd_fdstat_set_flags", 0, abi.FDNonblock)
		g.want(abi.EAGAIN, "fd_read", 0, []string{"...."}, result)
		g.wantEvents(g.poll(stdin, subscribe(eventClock, 1, time.Second, 0)), event{1, 0})
		g.wantEvents(g.soon().poll(stdin))
		g.want(abi.EAGAIN, "fd_read", 0, []string{"...."}, result)
		send(w, "data")
		for _, want := range []string{"data", ""} {
			g.wantEvents(g.poll(stdin), event{0, 0})
			g.wantRead(want, 0, 4)
		}
	}
}

type panickingWriter struct{}

func (panickingWriter) Write([]byte) (int, error) { panic("from the writer") }

func TestPanicOfAWriterReachesTheCaller(t *testing.T) {
	defer func() {
		if got := recover(); got != "from the writer" {
			t.Errorf("recovered %v", got)
		}
	}()
	newGuest(t, Grants{Stdout: panickingWriter{}}).want(abi.Success, "fd_write", 1, []string{"x"}, result)
}
