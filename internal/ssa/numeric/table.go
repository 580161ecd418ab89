package numeric

import (
	"math"
	"math/bits"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// A row defines one operation. It has either lane or whole.
type row struct {
	shapes uint32 // a bit for each ssa.Type
	feed   feed
	// lane computes a scalar, or one lane of type t. It may leave any bits above t's.
	lane func(t ssa.Type, x, y, z uint64) uint64
	// traps says why a scalar has no result.
	traps func(t ssa.Type, x, y uint64) trap.Code
	// whole computes an operation that moves values between lanes of type t.
	whole func(t ssa.Type, imm uint64, x, y, z Vector) Vector
}

// A feed says where the operands of a lane come from.
type feed uint8

const (
	inPlace     feed = iota // the same lane of each operand
	byCount                 // the second operand is one count for all lanes
	fromLow                 // lanes of half the width, in the lower half
	fromHigh                // or in the upper half
	fromDoubles             // two f64 lanes, which leaves the upper half zero
)

// Sets of shapes.
const (
	i32   = 1 << ssa.I32
	i64   = 1 << ssa.I64
	f32   = 1 << ssa.F32
	f64   = 1 << ssa.F64
	v128  = 1 << ssa.V128
	i8x16 = 1 << ssa.I8x16
	i16x8 = 1 << ssa.I16x8
	i32x4 = 1 << ssa.I32x4
	i64x2 = 1 << ssa.I64x2
	f32x4 = 1 << ssa.F32x4
	f64x2 = 1 << ssa.F64x2

	refs       = 1<<ssa.Ref | 1<<ssa.FuncRef
	ints       = i32 | i64
	floats     = f32 | f64
	smallLanes = i8x16 | i16x8
	upTo32     = smallLanes | i32x4
	intLanes   = upTo32 | i64x2
	widened    = intLanes &^ i8x16
	floatLanes = f32x4 | f64x2
	anyLanes   = intLanes | floatLanes
	anyInt     = ints | intLanes
	anyFloat   = floats | floatLanes
)

// table holds no closure that captures a variable, so it needs no code to run at start-up.
var table = [ssa.NumOps]row{
	ssa.Eq:  {shapes: anyInt | anyFloat | refs, lane: equal},
	ssa.Ne:  {shapes: anyInt | anyFloat | refs, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return equal(t, x, y, 0) ^ 1 }},
	ssa.LtS: {shapes: anyInt, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return Bool(signed(t, x) < signed(t, y)) }},
	ssa.GtS: {shapes: anyInt, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return Bool(signed(t, x) > signed(t, y)) }},
	ssa.LeS: {shapes: anyInt, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return Bool(signed(t, x) <= signed(t, y)) }},
	ssa.GeS: {shapes: anyInt, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return Bool(signed(t, x) >= signed(t, y)) }},
	ssa.LtU: {shapes: ints | upTo32, lane: func(_ ssa.Type, x, y, _ uint64) uint64 { return Bool(x < y) }},
	ssa.GtU: {shapes: ints | upTo32, lane: func(_ ssa.Type, x, y, _ uint64) uint64 { return Bool(x > y) }},
	ssa.LeU: {shapes: ints | upTo32, lane: func(_ ssa.Type, x, y, _ uint64) uint64 { return Bool(x <= y) }},
	ssa.GeU: {shapes: ints | upTo32, lane: func(_ ssa.Type, x, y, _ uint64) uint64 { return Bool(x >= y) }},
	ssa.Lt:  {shapes: anyFloat, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return Bool(float(t, x) < float(t, y)) }},
	ssa.Gt:  {shapes: anyFloat, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return Bool(float(t, x) > float(t, y)) }},
	ssa.Le:  {shapes: anyFloat, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return Bool(float(t, x) <= float(t, y)) }},
	ssa.Ge:  {shapes: anyFloat, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return Bool(float(t, x) >= float(t, y)) }},

	ssa.Add:    {shapes: anyInt | anyFloat, lane: add},
	ssa.Sub:    {shapes: anyInt | anyFloat, lane: subtract},
	ssa.Mul:    {shapes: ints | widened | anyFloat, lane: multiply},
	ssa.Abs:    {shapes: intLanes | anyFloat, lane: absolute},
	ssa.Neg:    {shapes: intLanes | anyFloat, lane: negate},
	ssa.And:    {shapes: ints | v128, lane: func(_ ssa.Type, x, y, _ uint64) uint64 { return x & y }},
	ssa.Or:     {shapes: ints | v128, lane: func(_ ssa.Type, x, y, _ uint64) uint64 { return x | y }},
	ssa.Xor:    {shapes: ints | v128, lane: func(_ ssa.Type, x, y, _ uint64) uint64 { return x ^ y }},
	ssa.Andnot: {shapes: v128, lane: func(_ ssa.Type, x, y, _ uint64) uint64 { return x &^ y }},
	ssa.Not:    {shapes: v128, lane: func(_ ssa.Type, x, _, _ uint64) uint64 { return ^x }},
	ssa.Shl:    {shapes: anyInt, feed: byCount, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return x << count(t, y) }},
	ssa.ShrS:   {shapes: anyInt, feed: byCount, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return uint64(signed(t, x) >> count(t, y)) }},
	ssa.ShrU:   {shapes: anyInt, feed: byCount, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return x >> count(t, y) }},
	ssa.Rotl:   {shapes: ints, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return x<<count(t, y) | x>>count(t, -y) }},
	ssa.Rotr:   {shapes: ints, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return x>>count(t, y) | x<<count(t, -y) }},
	ssa.DivS:   {shapes: ints, traps: quotientTraps, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return uint64(signed(t, x) / signed(t, y)) }},
	ssa.RemS:   {shapes: ints, traps: divisorTraps, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return uint64(signed(t, x) % signed(t, y)) }},
	ssa.DivU:   {shapes: ints, traps: divisorTraps, lane: func(_ ssa.Type, x, y, _ uint64) uint64 { return x / y }},
	ssa.RemU:   {shapes: ints, traps: divisorTraps, lane: func(_ ssa.Type, x, y, _ uint64) uint64 { return x % y }},
	ssa.Clz:    {shapes: ints, lane: func(t ssa.Type, x, _, _ uint64) uint64 { return t.Bits() - uint64(bits.Len64(x)) }},
	ssa.Ctz:    {shapes: ints, lane: func(t ssa.Type, x, _, _ uint64) uint64 { return min(t.Bits(), uint64(bits.TrailingZeros64(x))) }},
	ssa.Popcnt: {shapes: ints | i8x16, lane: func(_ ssa.Type, x, _, _ uint64) uint64 { return uint64(bits.OnesCount64(x)) }},

	ssa.MulHighS: {shapes: i64, lane: mulHighSigned},
	ssa.MulHighU: {shapes: i64, lane: mulHigh},
	ssa.ByteSwap: {shapes: ints, lane: func(t ssa.Type, x, _, _ uint64) uint64 { return bits.ReverseBytes64(x) >> (64 - t.Bits()) }},

	ssa.Div:      {shapes: anyFloat, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return round(t, float(t, x)/float(t, y), x, y) }},
	ssa.Min:      {shapes: anyFloat, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return round(t, min(float(t, x), float(t, y)), x, y) }},
	ssa.Max:      {shapes: anyFloat, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return round(t, max(float(t, x), float(t, y)), x, y) }},
	ssa.Ceil:     {shapes: anyFloat, lane: func(t ssa.Type, x, _, _ uint64) uint64 { return round(t, math.Ceil(float(t, x)), x) }},
	ssa.Floor:    {shapes: anyFloat, lane: func(t ssa.Type, x, _, _ uint64) uint64 { return round(t, math.Floor(float(t, x)), x) }},
	ssa.Trunc:    {shapes: anyFloat, lane: func(t ssa.Type, x, _, _ uint64) uint64 { return round(t, math.Trunc(float(t, x)), x) }},
	ssa.Nearest:  {shapes: anyFloat, lane: func(t ssa.Type, x, _, _ uint64) uint64 { return round(t, math.RoundToEven(float(t, x)), x) }},
	ssa.Sqrt:     {shapes: anyFloat, lane: func(t ssa.Type, x, _, _ uint64) uint64 { return round(t, math.Sqrt(float(t, x)), x) }},
	ssa.Copysign: {shapes: floats, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return bitselect(t, y, x, signBit(t)) }},
	ssa.Pmin:     {shapes: floatLanes, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return choose(float(t, y) < float(t, x), y, x) }},
	ssa.Pmax:     {shapes: floatLanes, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return choose(float(t, x) < float(t, y), y, x) }},

	ssa.WrapI64:      {shapes: i32, lane: identity},
	ssa.ExtendI32U:   {shapes: i64, lane: identity},
	ssa.Reinterpret:  {shapes: ints | floats | refs, lane: identity},
	ssa.ExtendI32S:   {shapes: i64, lane: extend[int32]},
	ssa.Extend8S:     {shapes: ints, lane: extend[int8]},
	ssa.Extend16S:    {shapes: ints, lane: extend[int16]},
	ssa.Extend32S:    {shapes: i64, lane: extend[int32]},
	ssa.TruncF32S:    {shapes: ints, traps: truncationTraps[float32, int64], lane: truncate[float32, int64]},
	ssa.TruncF32U:    {shapes: ints, traps: truncationTraps[float32, uint64], lane: truncate[float32, uint64]},
	ssa.TruncF64S:    {shapes: ints, traps: truncationTraps[float64, int64], lane: truncate[float64, int64]},
	ssa.TruncF64U:    {shapes: ints, traps: truncationTraps[float64, uint64], lane: truncate[float64, uint64]},
	ssa.TruncSatF32S: {shapes: ints, lane: truncate[float32, int64]},
	ssa.TruncSatF32U: {shapes: ints, lane: truncate[float32, uint64]},
	ssa.TruncSatF64S: {shapes: ints, lane: truncate[float64, int64]},
	ssa.TruncSatF64U: {shapes: ints, lane: truncate[float64, uint64]},
	ssa.ConvertI32S:  {shapes: floats, lane: convert[int32]},
	ssa.ConvertI32U:  {shapes: floats, lane: convert[uint32]},
	ssa.ConvertI64S:  {shapes: floats, lane: convert[int64]},
	ssa.ConvertI64U:  {shapes: floats, lane: convert[uint64]},
	ssa.DemoteF64:    {shapes: f32, lane: demote},
	ssa.PromoteF32:   {shapes: f64, lane: promote},

	ssa.TruncSatS:     {shapes: i32x4, lane: truncate[float32, int64]},
	ssa.TruncSatU:     {shapes: i32x4, lane: truncate[float32, uint64]},
	ssa.TruncSatSZero: {shapes: i32x4, feed: fromDoubles, lane: truncate[float64, int64]},
	ssa.TruncSatUZero: {shapes: i32x4, feed: fromDoubles, lane: truncate[float64, uint64]},
	ssa.ConvertS:      {shapes: f32x4, lane: convert[int32]},
	ssa.ConvertU:      {shapes: f32x4, lane: convert[uint32]},
	ssa.ConvertLowS:   {shapes: f64x2, feed: fromLow, lane: convert[int32]},
	ssa.ConvertLowU:   {shapes: f64x2, feed: fromLow, lane: convert[uint32]},
	ssa.DemoteZero:    {shapes: f32x4, feed: fromDoubles, lane: demote},
	ssa.PromoteLow:    {shapes: f64x2, feed: fromLow, lane: promote},
	ssa.ExtendLowS:    {shapes: widened, feed: fromLow, lane: extendLower},
	ssa.ExtendHighS:   {shapes: widened, feed: fromHigh, lane: extendLower},
	ssa.ExtendLowU:    {shapes: widened, feed: fromLow, lane: identity},
	ssa.ExtendHighU:   {shapes: widened, feed: fromHigh, lane: identity},
	ssa.ExtmulLowS:    {shapes: widened, feed: fromLow, lane: multiplyLower},
	ssa.ExtmulHighS:   {shapes: widened, feed: fromHigh, lane: multiplyLower},
	ssa.ExtmulLowU:    {shapes: widened, feed: fromLow, lane: multiply},
	ssa.ExtmulHighU:   {shapes: widened, feed: fromHigh, lane: multiply},

	ssa.ExtaddPairwiseS: {shapes: i16x8 | i32x4, lane: func(t ssa.Type, x, _, _ uint64) uint64 { return uint64(lower(t, x) + upper(t, x)) }},
	ssa.ExtaddPairwiseU: {shapes: i16x8 | i32x4, lane: func(t ssa.Type, x, _, _ uint64) uint64 { return x&(t.Mask()>>(t.Bits()/2)) + x>>(t.Bits()/2) }},
	ssa.DotS:            {shapes: i32x4, lane: dot},
	ssa.AddSatS:         {shapes: smallLanes, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return clampSigned(t, signed(t, x)+signed(t, y)) }},
	ssa.SubSatS:         {shapes: smallLanes, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return clampSigned(t, signed(t, x)-signed(t, y)) }},
	ssa.AddSatU:         {shapes: smallLanes, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return clampUnsigned(t, int64(x+y)) }},
	ssa.SubSatU:         {shapes: smallLanes, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return clampUnsigned(t, int64(x-y)) }},
	ssa.AvgrU:           {shapes: smallLanes, lane: func(_ ssa.Type, x, y, _ uint64) uint64 { return (x + y + 1) / 2 }},
	ssa.MinS:            {shapes: upTo32, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return uint64(min(signed(t, x), signed(t, y))) }},
	ssa.MaxS:            {shapes: upTo32, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return uint64(max(signed(t, x), signed(t, y))) }},
	ssa.MinU:            {shapes: upTo32, lane: func(_ ssa.Type, x, y, _ uint64) uint64 { return min(x, y) }},
	ssa.MaxU:            {shapes: upTo32, lane: func(_ ssa.Type, x, y, _ uint64) uint64 { return max(x, y) }},
	ssa.Q15mulrSatS:     {shapes: i16x8, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return clampSigned(t, q15Product(x, y)) }},
	ssa.Bitselect:       {shapes: v128, lane: bitselect},

	ssa.Shuffle:      {shapes: i8x16, whole: shuffle},
	ssa.Swizzle:      {shapes: i8x16, whole: swizzle},
	ssa.Splat:        {shapes: anyLanes, whole: splat},
	ssa.ExtractLane:  {shapes: anyLanes &^ smallLanes, whole: extract},
	ssa.ExtractLaneU: {shapes: smallLanes, whole: extract},
	ssa.ExtractLaneS: {shapes: smallLanes, whole: extractSigned},
	ssa.ReplaceLane:  {shapes: anyLanes, whole: replace},
	ssa.AnyTrue:      {shapes: v128, whole: anyTrue},
	ssa.AllTrue:      {shapes: intLanes, whole: allTrue},
	ssa.Bitmask:      {shapes: intLanes, whole: bitmask},
	ssa.NarrowS:      {shapes: smallLanes, whole: narrowSigned},
	ssa.NarrowU:      {shapes: smallLanes, whole: narrowUnsigned},

	ssa.RelaxedTruncS:     {shapes: i32x4, lane: truncateOrLeast[float32]},
	ssa.RelaxedTruncU:     {shapes: i32x4, lane: truncate[float32, uint64]},
	ssa.RelaxedTruncSZero: {shapes: i32x4, feed: fromDoubles, lane: truncateOrLeast[float64]},
	ssa.RelaxedTruncUZero: {shapes: i32x4, feed: fromDoubles, lane: truncate[float64, uint64]},
	ssa.RelaxedSwizzle:    {shapes: i8x16, whole: relaxedSwizzle},
	ssa.RelaxedMin:        {shapes: floatLanes, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return choose(float(t, x) < float(t, y), x, y) }},
	ssa.RelaxedMax:        {shapes: floatLanes, lane: func(t ssa.Type, x, y, _ uint64) uint64 { return choose(float(t, x) > float(t, y), x, y) }},
	ssa.RelaxedMadd:       {shapes: floatLanes, lane: func(t ssa.Type, x, y, z uint64) uint64 { return fuse(t, float(t, x), x, y, z) }},
	ssa.RelaxedNmadd:      {shapes: floatLanes, lane: func(t ssa.Type, x, y, z uint64) uint64 { return fuse(t, -float(t, x), x, y, z) }},
	ssa.RelaxedQ15mulrS:   {shapes: i16x8, lane: func(_ ssa.Type, x, y, _ uint64) uint64 { return uint64(q15Product(x, y)) }},
	ssa.RelaxedDotS:       {shapes: i16x8, lane: dotMixed},
	ssa.RelaxedDotAddS:    {shapes: i32x4, lane: dotMixedAdd},
	ssa.RelaxedLaneselect: {shapes: intLanes, lane: laneselect},
}
