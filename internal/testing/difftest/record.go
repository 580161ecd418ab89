package difftest

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tamarack/tamarack"
)

// A Record is all that one instance has been seen to do, in order.
type Record []Event

// An Event is a call, or a look at the state between calls.
type Event struct {
	Kind Kind
	Name string
	Args []any
	// Values are a call's results or what it throws, a global's value, a memory's size and
	// checksum, or the fuel that is left.
	Values []any
	Err    error
}

// A Kind is what an Event is about.
type Kind string

// The kinds of event.
const (
	Call     Kind = "call"
	HostCall Kind = "host call"
	Global   Kind = "global"
	Memory   Kind = "memory"
	Fuel     Kind = "fuel"
)

func (e Event) String() string {
	return fmt.Sprintf("%s %s %#x: %#x, error %v", e.Kind, e.Name, exact(e.Args), exact(e.Values), e.Err)
}

func (e Event) equal(other Event) bool {
	if e.Kind != other.Kind || e.Name != other.Name {
		return false
	}
	return sameBits(e.Args, other.Args) && sameBits(e.Values, other.Values) && sameMessage(e.Err, other.Err)
}

func sameBits(a, b []any) bool {
	return slices.EqualFunc(a, b, func(x, y any) bool { return bitsOf(x) == bitsOf(y) })
}

func sameMessage(a, b error) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Error() == b.Error()
}

func exact(values []any) (list []any) {
	for _, value := range values {
		list = append(list, bitsOf(value))
	}
	return list
}

// bitsOf returns the bits of a number, and of an object only its kind.
func bitsOf(value any) any {
	switch x := value.(type) {
	case float32:
		return math.Float32bits(x)
	case float64:
		return math.Float64bits(x)
	case int32, int64, uint32, uint64, tamarack.I31, [16]byte:
		return x
	}
	return kindOf(fmt.Sprintf("%T", value))
}

// A kindOf is the name of a Go type, which prints as itself under any verb.
type kindOf string

func (k kindOf) Format(f fmt.State, _ rune) { _, _ = f.Write([]byte(k)) }

// Differs returns an error that shows where r first departs from want, or nil.
func (r Record) Differs(want Record) error {
	at := 0
	for at < min(len(r), len(want)) && r[at].equal(want[at]) {
		at++
	}
	if at == len(r) && at == len(want) {
		return nil
	}
	var before strings.Builder
	for _, e := range want[max(at-4, 0):at] {
		fmt.Fprintln(&before, e)
	}
	return fmt.Errorf("after\n%sgot  %v\nwant %v", &before, r[at:min(at+1, len(r))], want[at:min(at+1, len(want))])
}

// WithErrors returns a copy of r in which each error has been through simplify.
func (r Record) WithErrors(simplify func(error) error) Record {
	r = slices.Clone(r)
	for i := range r {
		if r[i].Err != nil {
			r[i].Err = simplify(r[i].Err)
		}
	}
	return r
}
