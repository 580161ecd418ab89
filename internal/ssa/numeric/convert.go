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
	value = math.Trunc(float(from, x))
	limit = float64(signBit(t))
	if isSigned := ^To(0) < 0; isSigned {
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

// truncate converts a float to an integer, and saturates. In Go, the result of a conversion that
// is out of range depends on the host, so it makes none.
func truncate[From floating, To sign](t ssa.Type, x, _, _ uint64) uint64 {
	switch value, least, limit := integral[From, To](t, x); {
	case math.IsNaN(value):
		return 0
	case value >= limit:
		return t.Mask() >> Bool(least < 0) // the greatest t, signed or unsigned
	default:
		return uint64(To(max(value, least)))
	}
}

// truncateOrLeast is cvttps2dq or cvttpd2dq, which give the least integer where wasm would trap.
func truncateOrLeast[From floating](t ssa.Type, x, _, _ uint64) uint64 {
	if truncationTraps[From, int64](t, x, 0) != trap.None {
		return signBit(t)
	}
	return truncate[From, int64](t, x, 0, 0)
}

func convert[From int32 | uint32 | int64 | uint64](t ssa.Type, x, _, _ uint64) uint64 {
	if t == ssa.F32 {
		return uint64(math.Float32bits(float32(From(x))))
	}
	return math.Float64bits(float64(From(x)))
}

// payloadGap is how many more bits of payload an f64 has than an f32.
const payloadGap = 52 - 23

// demote and promote keep a NaN's sign and the upper bits of its payload, and make it quiet.
func demote(t ssa.Type, x, _, _ uint64) uint64 {
	if isNaN(ssa.F64, x) {
		infinity, quiet := nanBits(t)
		return x>>63<<31 | infinity | quiet | x>>payloadGap&(quiet-1)
	}
	return round(t, float(ssa.F64, x))
}

func promote(t ssa.Type, x, _, _ uint64) uint64 {
	if isNaN(ssa.F32, x) {
		infinity, quiet := nanBits(t)
		return x>>31<<63 | infinity | quiet | x<<payloadGap&(quiet-1)
	}
	return round(t, float(ssa.F32, x))
}
