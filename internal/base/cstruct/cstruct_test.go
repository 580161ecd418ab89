package cstruct

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
)

type point struct {
	X   int32
	Tag uint8
}

type record struct {
	Flag   bool
	Wide   uint64
	_      uint8
	Shorts [2]uint16
	Points [2]point
}

func TestPaddingIsSkippedInBothDirections(t *testing.T) {
	const pad = 0xee
	value := record{Flag: true, Wide: 0x0102, Shorts: [2]uint16{3, 4}, Points: [2]point{{-1, 5}, {6, 7}}}
	want := []byte{
		1, pad, pad, pad, pad, pad, pad, pad,
		2, 1, 0, 0, 0, 0, 0, 0,
		pad, pad, 3, 0, 4, 0, pad, pad,
		0xff, 0xff, 0xff, 0xff, 5, pad, pad, pad,
		6, 0, 0, 0, 7, pad, pad, pad,
	}
	layout, err := Of(reflect.TypeFor[record]())
	if err != nil {
		t.Fatal(err)
	}
	data := bytes.Repeat([]byte{pad}, layout.Size)
	layout.Write(data, reflect.ValueOf(&value).Elem())
	if !bytes.Equal(data, want) {
		t.Errorf("wrote % x\nwant  % x", data, want)
	}
	var read record
	layout.Read(want, reflect.ValueOf(&read).Elem())
	if read != value {
		t.Errorf("read %+v, want %+v", read, value)
	}
}

func TestTypesWithoutALayout(t *testing.T) {
	for _, test := range []struct {
		value any
		want  string
	}{
		{0, "int has no fixed size"},
		{[1]string{}, "string has no fixed size"},
		{struct{ Next *point }{}, "field Next of"},
		{struct{ hidden int32 }{hidden: 1}, "is not exported"},
	} {
		_, err := Of(reflect.TypeOf(test.value))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%T: got %v, want %q", test.value, err, test.want)
		}
	}
}
