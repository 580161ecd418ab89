package iovec

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestListsActLikeOneBuffer(t *testing.T) {
	const text = "abcdef"
	for n := range len(text) + 1 {
		bufs := [][]byte{make([]byte, 2), nil, make([]byte, 1), make([]byte, 3)}
		if got := Scatter(bufs, []byte(text+"excess")); got != len(text) {
			t.Fatalf("%d bytes were scattered", got)
		}
		if got := Gather(nil, bufs, n); string(got) != text[:n] {
			t.Errorf("the first %d bytes are %q", n, got)
		}
		rest := Skip(bufs, n)
		if got := Gather(nil, rest, Len(rest)); string(got) != text[n:] {
			t.Errorf("the bytes after %d are %q", n, got)
		}
	}
}

func TestEachReportsAFailureOnlyBeforeProgress(t *testing.T) {
	broken := errors.New("broken")
	for input, want := range map[string]error{"": broken, "ab": nil, "abc": nil} {
		r := io.MultiReader(strings.NewReader(input), iotest.ErrReader(broken))
		bufs := [][]byte{make([]byte, 2), make([]byte, 2)}
		n, err := Each(bufs, func(buf []byte, _ int64) (int, error) { return r.Read(buf) })
		if n != len(input) || err != want {
			t.Errorf("%q: got %d and %v", input, n, err)
		}
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(buf []byte) (int, error) { return f(buf) }

func TestRelayHidesTheDestination(t *testing.T) {
	var kept []byte
	keeper := readerFunc(func(buf []byte) (int, error) {
		kept = buf
		return copy(buf, "ab"), nil
	})
	dst := make([]byte, 5)
	n, err := new(Relay).Fill(dst, keeper)
	clear(kept)
	if n != len(dst) || err != nil || !bytes.Equal(dst, []byte("ababa")) {
		t.Errorf("got %q, %d and %v", dst, n, err)
	}
}

func TestRelayRefusesBrokenReaders(t *testing.T) {
	for _, count := range []int{-1, 0, 5} {
		broken := readerFunc(func([]byte) (int, error) { return count, nil })
		if n, err := new(Relay).Fill(make([]byte, 4), broken); n != 0 || err != io.ErrNoProgress {
			t.Errorf("a reader that returns %d gives %d and %v", count, n, err)
		}
	}
}
