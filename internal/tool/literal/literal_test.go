package literal

import (
	"math"
	"strconv"
	"testing"

	"github.com/tamarack/tamarack"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		word string
		t    tamarack.ValType
		want any
		err  error
	}{
		{"010", tamarack.I32, uint32(10), nil},
		{"-0X10", tamarack.I32, uint32(1<<32 - 16), nil},
		{"4294967295", tamarack.I32, uint32(math.MaxUint32), nil},
		{"-2147483648", tamarack.I32, uint32(1 << 31), nil},
		{"4294967296", tamarack.I32, nil, strconv.ErrRange},
		{"-2147483649", tamarack.I32, nil, strconv.ErrRange},
		{"-1", tamarack.I64, uint64(math.MaxUint64), nil},
		{"1.5", tamarack.I64, nil, strconv.ErrSyntax},
		{"0x0102", tamarack.V128, [16]byte{2, 1}, nil},
		{"1.5", tamarack.F32, float32(1.5), nil},
		{"1e39", tamarack.F32, nil, strconv.ErrRange},
		{"null", tamarack.ExternRef, nil, nil},
	} {
		got, err := Parse(c.word, c.t)
		if err != c.err || err == nil && got != c.want {
			t.Errorf("%s as %v: got %v and %v, want %v and %v", c.word, c.t, got, err, c.want, c.err)
		}
	}
}

func TestFormat(t *testing.T) {
	for want, value := range map[string]any{"-1": int32(-1), "0.1": float32(0.1), "-inf": math.Inf(-1), "258": [16]byte{2, 1}} {
		if got := Format(value, tamarack.ValType{}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
