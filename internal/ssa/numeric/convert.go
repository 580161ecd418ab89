package numeric

import (
	"math"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

type (
	floating interface{ float32 | float64 }
	// A sign is int64 for a signed result and uint64 for an unsigned one.
	sign interface{ int64 | uint64 }
)

// integral returns the float x without its fraction, and the range of the
// integers of type t, from least up to but not including limit.
func integral[From floating, To sign](t ssa.Type, x uint64) (value, least, limit float64) {
	from := ssa.F64
	if _, single := any(From(0)).(float32); single {
		from = ssa.F32
	}
	value, limit = math.Trunc(float(from, x)), float64(signBit(t))
	if ^To(0) < 0 {
		return value, -limit, limit
	}
	return value, 0, 2 * limit
}

func truncationTraps[From floating, To sign](t ssa.Type, x, _ uint64) trap.Code {
	switch value, least, limit := integral[From, To](t, x); {
	case math.IsNaN(value):
		return trap.InvalidConversion
	case value < least || value >= limit:
		return trap.IntegerOverflow
	}
	return trap.None
}

// truncate saturates. Go leaves a conversion that is out of range to the host,
// so none is made.
func truncate[From floating, To sign](t ssa.Type, x, _, _ uint64) uint64 {
	switch value, least, limit := integral[From, To](t, x); {
	case math.IsNaN(value):
		return 0
	case value >= limit:
		return t.Mask() >> Bool(least < 0)
	default:
		return uint64(To(max(value, least)))
	}
}

// truncateOrLeast is cvttps2dq or cvttpd2dq.
func truncateOrLeast[From floating](t ssa.Type, x, _, _ uint64) uint64 {
	return choose(truncationTraps[From, int64](t, x, 0) == trap.None, truncate[From, int64](t, x, 0, 0), signBit(t))
}

func convert[From int32 | uint32 | int64 | uint64](t ssa.Type, x, _, _ uint64) uint64 {
	if t == ssa.F32 {
		return uint64(math.Float32bits(float32(From(x))))
	}
	return math.Float64bits(float64(From(x)))
}

// payloadGap is how many more bits of payload an f64 has than an f32.
const payloadGap = 52 - 23

func demote(t ssa.Type, x, _, _ uint64) uint64 {
	if infinity, quiet := nanBits(t); isNaN(ssa.F64, x) {
		return x>>63<<31 | infinity | quiet | x>>payloadGap&(quiet-1)
	}
	return round(t, float(ssa.F64, x))
}

func promote(t ssa.Type, x, _, _ uint64) uint64 {
	if infinity, quiet := nanBits(t); isNaN(ssa.F32, x) {
		return x>>31<<63 | infinity | quiet | x<<payloadGap&(quiet-1)
	}
	return round(t, float(ssa.F32, x))
}
