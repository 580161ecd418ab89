package wasi_test

import (
	"bufio"
	"io"
	"net"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/tamarack/tamarack/wasi"
)

func TestEndedReadLeavesLaterInputToTheHost(t *testing.T) {
	eachPipeAndStopper(t, func(t *testing.T, r io.Reader, w io.Writer, how string) {
		newStreamer(t, wasi.Config{Stdin: r}).interrupt(how, "read", stdin, 100)
		newStreamer(t, wasi.Config{Stdin: r}).interrupt(how, "poll", stdin)
		newStreamer(t, wasi.Config{Stdin: r, Deterministic: true}).interrupt(how, "read", stdin, 100)
		s := newStreamer(t, wasi.Config{Stdin: r})
		s.call("nonblock", stdin)
		if got := s.call("read", stdin, 100); got != again {
			t.Errorf("a read that does not wait gave %d", got)
		}
		time.Sleep(moment)
		must(t, s.system.Close())

		send(w, "the host's")
		got := make([]byte, 10)
		_, err := io.ReadFull(r, got)
		if string(got) != "the host's" {
			t.Errorf("the host read %q, and %v", got, err)
		}
	})
}

func TestStoppingOneGuestSparesAnotherAtTheSameReader(t *testing.T) {
	r, w := net.Pipe()
	spared := newStreamer(t, wasi.Config{Stdin: r})
	got := make(chan int)
	go func() { got <- spared.call("read", stdin, 100) }()
	newStreamer(t, wasi.Config{Stdin: r}).interrupt("System.Close", "read", stdin, 100)
	newStreamer(t, wasi.Config{Stdin: r}).interrupt("cancel", "read", stdin, 100)
	send(w, "mine")
	if text := spared.text(<-got); text != "mine" {
		t.Errorf("read %q", text)
	}
}

func TestInputOfOneGuestNeverReachesAnother(t *testing.T) {
	for _, deterministic := range []bool{false, true} {
		entered, closed, returned := make(chan struct{}), make(chan struct{}), make(chan struct{}, 2)
		shared := bufio.NewReader(readerFunc(func(p []byte) (int, error) {
			close(entered)
			<-closed
			return copy(p, "secret"), nil
		}))
		reader := readerFunc(func(p []byte) (int, error) {
			defer func() { returned <- struct{}{} }()
			return shared.Read(p)
		})
		first := newStreamer(t, wasi.Config{Stdin: &reader, Deterministic: deterministic})
		ended := first.start(t.Context(), "read", stdin, 100)
		<-entered
		must(t, first.system.Close())
		<-ended
		close(closed)
		<-returned

		shared.Reset(strings.NewReader("public"))
		if got := newStreamer(t, wasi.Config{Stdin: &reader}).read(stdin, 100); got != "public" {
			t.Errorf("the next guest read %q", got)
		}
	}
}

func TestNoMoreIsTakenThanWasAskedFor(t *testing.T) {
	source := strings.NewReader("0123456789")
	s := newStreamer(t, wasi.Config{Stdin: readerFunc(source.Read)})
	if got := s.read(stdin, 3); got != "012" || source.Len() != 7 {
		t.Errorf("read %q, and left %d bytes", got, source.Len())
	}
	s.call("poll", stdin)
	s.call("poll", stdin)
	must(t, s.system.Close())
	if source.Len() != 6 {
		t.Errorf("polling left %d bytes", source.Len())
	}
}

func TestPollingGuestGetsItsInputInBulk(t *testing.T) {
	const size = 1 << 20
	s := newStreamer(t, wasi.Config{Stdin: io.LimitReader(zeros{}, size)})
	total, reads := 0, 0
	for n := 1; n > 0; reads++ {
		s.call("poll", stdin)
		n = s.call("read", stdin, 4096)
		total += n
	}
	if total != size || reads > size/1000 {
		t.Errorf("%d bytes took %d reads", total, reads)
	}
}

func TestDeterministicReadsIgnoreHowInputArrives(t *testing.T) {
	const input = "one\nlonger line\nend"
	for _, r := range []io.Reader{strings.NewReader(input), iotest.OneByteReader(strings.NewReader(input)), iotest.DataErrReader(strings.NewReader(input))} {
		s := newStreamer(t, wasi.Config{Stdin: r, Deterministic: true})
		for _, want := range []string{"one\n", "longer l", "ine\n", "end", ""} {
			if got := s.read(stdin, 8); got != want {
				t.Errorf("%T: read %q, want %q", r, got, want)
			}
		}
	}
}
