package numeric

import (
	"math"
	"math/bits"

	"github.com/tamarack/tamarack/internal/ir"
	"github.com/tamarack/tamarack/internal/trap"
)

// A row defines one operation, by lane or else as a whole.
type row struct {
	shapes uint32 // a bit for each ir.Type
	feed   feed
	// lane computes a scalar, or one lane of type t. It may leave any bits above t's.
	lane func(t ir.Type, x, y, z uint64) uint64
	// traps says why a scalar has no result.
	traps func(t ir.Type, x, y uint64) trap.Code
	// whole computes an operation on lanes of type t that crosses them.
	whole func(t ir.Type, imm uint64, x, y, z Vector) Vector
}

// A feed says where the operands of a lane come from.
type feed uint8

const (
	inPlace     feed = iota
	byCount          // the second operand is one count for all lanes
	fromLow          // lanes of half the width, in the lower half
	fromHigh         // or in the upper half
	fromDoubles      // two f64 lanes, which leaves the upper half zero
)

// Sets of shapes.
const (
	i32   = 1 << ir.I32
	i64   = 1 << ir.I64
	f32   = 1 << ir.F32
	f64   = 1 << ir.F64
	v128  = 1 << ir.V128
	i8x16 = 1 << ir.I8x16
	i16x8 = 1 << ir.I16x8
	i32x4 = 1 << ir.I32x4
	i64x2 = 1 << ir.I64x2
	f32x4 = 1 << ir.F32x4
	f64x2 = 1 << ir.F64x2

	refs       = 1<<ir.Ref | 1<<ir.FuncRef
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

// The table holds no closure that captures, so the linker fills it in.
var table = [ir.NumOps]row{
	ir.Eq:  {shapes: anyInt | anyFloat | refs, lane: equal},
	ir.Ne:  {shapes: anyInt | anyFloat | refs, lane: func(t ir.Type, x, y, _ uint64) uint64 { return equal(t, x, y, 0) ^ 1 }},
	ir.LtS: {shapes: anyInt, lane: func(t ir.Type, x, y, _ uint64) uint64 { return Bool(signed(t, x) < signed(t, y)) }},
	ir.GtS: {shapes: anyInt, lane: func(t ir.Type, x, y, _ uint64) uint64 { return Bool(signed(t, x) > signed(t, y)) }},
	ir.LeS: {shapes: anyInt, lane: func(t ir.Type, x, y, _ uint64) uint64 { return Bool(signed(t, x) <= signed(t, y)) }},
	ir.GeS: {shapes: anyInt, lane: func(t ir.Type, x, y, _ uint64) uint64 { return Bool(signed(t, x) >= signed(t, y)) }},
	ir.LtU: {shapes: ints | upTo32, lane: func(_ ir.Type, x, y, _ uint64) uint64 { return Bool(x < y) }},
	ir.GtU: {shapes: ints | upTo32, lane: func(_ ir.Type, x, y, _ uint64) uint64 { return Bool(x > y) }},
	ir.LeU: {shapes: ints | upTo32, lane: func(_ ir.Type, x, y, _ uint64) uint64 { return Bool(x <= y) }},
	ir.GeU: {shapes: ints | upTo32, lane: func(_ ir.Type, x, y, _ uint64) uint64 { return Bool(x >= y) }},
	ir.Lt:  {shapes: anyFloat, lane: func(t ir.Type, x, y, _ uint64) uint64 { return Bool(float(t, x) < float(t, y)) }},
	ir.Gt:  {shapes: anyFloat, lane: func(t ir.Type, x, y, _ uint64) uint64 { return Bool(float(t, x) > float(t, y)) }},
	ir.Le:  {shapes: anyFloat, lane: func(t ir.Type, x, y, _ uint64) uint64 { return Bool(float(t, x) <= float(t, y)) }},
	ir.Ge:  {shapes: anyFloat, lane: func(t ir.Type, x, y, _ uint64) uint64 { return Bool(float(t, x) >= float(t, y)) }},

	ir.Add:    {shapes: anyInt | anyFloat, lane: add},
	ir.Sub:    {shapes: anyInt | anyFloat, lane: subtract},
	ir.Mul:    {shapes: ints | widened | anyFloat, lane: multiply},
	ir.Abs:    {shapes: intLanes | anyFloat, lane: absolute},
	ir.Neg:    {shapes: intLanes | anyFloat, lane: negate},
	ir.And:    {shapes: ints | v128, lane: func(_ ir.Type, x, y, _ uint64) uint64 { return x & y }},
	ir.Or:     {shapes: ints | v128, lane: func(_ ir.Type, x, y, _ uint64) uint64 { return x | y }},
	ir.Xor:    {shapes: ints | v128, lane: func(_ ir.Type, x, y, _ uint64) uint64 { return x ^ y }},
	ir.Andnot: {shapes: v128, lane: func(_ ir.Type, x, y, _ uint64) uint64 { return x &^ y }},
	ir.Not:    {shapes: v128, lane: func(_ ir.Type, x, _, _ uint64) uint64 { return ^x }},
	ir.Shl:    {shapes: anyInt, feed: byCount, lane: func(t ir.Type, x, y, _ uint64) uint64 { return x << count(t, y) }},
	ir.ShrS:   {shapes: anyInt, feed: byCount, lane: func(t ir.Type, x, y, _ uint64) uint64 { return uint64(signed(t, x) >> count(t, y)) }},
	ir.ShrU:   {shapes: anyInt, feed: byCount, lane: func(t ir.Type, x, y, _ uint64) uint64 { return x >> count(t, y) }},
	ir.Rotl:   {shapes: ints, lane: func(t ir.Type, x, y, _ uint64) uint64 { return x<<count(t, y) | x>>count(t, -y) }},
	ir.Rotr:   {shapes: ints, lane: func(t ir.Type, x, y, _ uint64) uint64 { return x>>count(t, y) | x<<count(t, -y) }},
	ir.DivS:   {shapes: ints, traps: quotientTraps, lane: func(t ir.Type, x, y, _ uint64) uint64 { return uint64(signed(t, x) / signed(t, y)) }},
	ir.RemS:   {shapes: ints, traps: divisorTraps, lane: func(t ir.Type, x, y, _ uint64) uint64 { return uint64(signed(t, x) % signed(t, y)) }},
	ir.DivU:   {shapes: ints, traps: divisorTraps, lane: func(_ ir.Type, x, y, _ uint64) uint64 { return x / y }},
	ir.RemU:   {shapes: ints, traps: divisorTraps, lane: func(_ ir.Type, x, y, _ uint64) uint64 { return x % y }},
	ir.Clz:    {shapes: ints, lane: func(t ir.Type, x, _, _ uint64) uint64 { return t.Bits() - uint64(bits.Len64(x)) }},
	ir.Ctz:    {shapes: ints, lane: func(t ir.Type, x, _, _ uint64) uint64 { return min(t.Bits(), uint64(bits.TrailingZeros64(x))) }},
	ir.Popcnt: {shapes: ints | i8x16, lane: func(_ ir.Type, x, _, _ uint64) uint64 { return uint64(bits.OnesCount64(x)) }},

	ir.MulHighS: {shapes: i64, lane: mulHighSigned},
	ir.MulHighU: {shapes: i64, lane: mulHigh},
	ir.ByteSwap: {shapes: ints, lane: func(t ir.Type, x, _, _ uint64) uint64 { return bits.ReverseBytes64(x) >> (64 - t.Bits()) }},

	ir.Div:      {shapes: anyFloat, lane: func(t ir.Type, x, y, _ uint64) uint64 { return round(t, float(t, x)/float(t, y), x, y) }},
	ir.Min:      {shapes: anyFloat, lane: func(t ir.Type, x, y, _ uint64) uint64 { return round(t, min(float(t, x), float(t, y)), x, y) }},
	ir.Max:      {shapes: anyFloat, lane: func(t ir.Type, x, y, _ uint64) uint64 { return round(t, max(float(t, x), float(t, y)), x, y) }},
	ir.Ceil:     {shapes: anyFloat, lane: func(t ir.Type, x, _, _ uint64) uint64 { return round(t, math.Ceil(float(t, x)), x) }},
	ir.Floor:    {shapes: anyFloat, lane: func(t ir.Type, x, _, _ uint64) uint64 { return round(t, math.Floor(float(t, x)), x) }},
	ir.Trunc:    {shapes: anyFloat, lane: func(t ir.Type, x, _, _ uint64) uint64 { return round(t, math.Trunc(float(t, x)), x) }},
	ir.Nearest:  {shapes: anyFloat, lane: func(t ir.Type, x, _, _ uint64) uint64 { return round(t, math.RoundToEven(float(t, x)), x) }},
	ir.Sqrt:     {shapes: anyFloat, lane: func(t ir.Type, x, _, _ uint64) uint64 { return round(t, math.Sqrt(float(t, x)), x) }},
	ir.Copysign: {shapes: floats, lane: func(t ir.Type, x, y, _ uint64) uint64 { return bitselect(t, y, x, signBit(t)) }},
	ir.Pmin:     {shapes: floatLanes, lane: func(t ir.Type, x, y, _ uint64) uint64 { return choose(float(t, y) < float(t, x), y, x) }},
	ir.Pmax:     {shapes: floatLanes, lane: func(t ir.Type, x, y, _ uint64) uint64 { return choose(float(t, x) < float(t, y), y, x) }},

	ir.WrapI64:      {shapes: i32, lane: identity},
	ir.ExtendI32U:   {shapes: i64, lane: identity},
	ir.Reinterpret:  {shapes: ints | floats | refs, lane: identity},
	ir.ExtendI32S:   {shapes: i64, lane: extend[int32]},
	ir.Extend8S:     {shapes: ints, lane: extend[int8]},
	ir.Extend16S:    {shapes: ints, lane: extend[int16]},
	ir.Extend32S:    {shapes: i64, lane: extend[int32]},
	ir.TruncF32S:    {shapes: ints, traps: truncationTraps[float32, int64], lane: truncate[float32, int64]},
	ir.TruncF32U:    {shapes: ints, traps: truncationTraps[float32, uint64], lane: truncate[float32, uint64]},
	ir.TruncF64S:    {shapes: ints, traps: truncationTraps[float64, int64], lane: truncate[float64, int64]},
	ir.TruncF64U:    {shapes: ints, traps: truncationTraps[float64, uint64], lane: truncate[float64, uint64]},
	ir.TruncSatF32S: {shapes: ints, lane: truncate[float32, int64]},
	ir.TruncSatF32U: {shapes: ints, lane: truncate[float32, uint64]},
	ir.TruncSatF64S: {shapes: ints, lane: truncate[float64, int64]},
	ir.TruncSatF64U: {shapes: ints, lane: truncate[float64, uint64]},
	ir.ConvertI32S:  {shapes: floats, lane: convert[int32]},
	ir.ConvertI32U:  {shapes: floats, lane: convert[uint32]},
	ir.ConvertI64S:  {shapes: floats, lane: convert[int64]},
	ir.ConvertI64U:  {shapes: floats, lane: convert[uint64]},
	ir.DemoteF64:    {shapes: f32, lane: demote},
	ir.PromoteF32:   {shapes: f64, lane: promote},

	ir.TruncSatS:     {shapes: i32x4, lane: truncate[float32, int64]},
	ir.TruncSatU:     {shapes: i32x4, lane: truncate[float32, uint64]},
	ir.TruncSatSZero: {shapes: i32x4, feed: fromDoubles, lane: truncate[float64, int64]},
	ir.TruncSatUZero: {shapes: i32x4, feed: fromDoubles, lane: truncate[float64, uint64]},
	ir.ConvertS:      {shapes: f32x4, lane: convert[int32]},
	ir.ConvertU:      {shapes: f32x4, lane: convert[uint32]},
	ir.ConvertLowS:   {shapes: f64x2, feed: fromLow, lane: convert[int32]},
	ir.ConvertLowU:   {shapes: f64x2, feed: fromLow, lane: convert[uint32]},
	ir.DemoteZero:    {shapes: f32x4, feed: fromDoubles, lane: demote},
	ir.PromoteLow:    {shapes: f64x2, feed: fromLow, lane: promote},
	ir.ExtendLowS:    {shapes: widened, feed: fromLow, lane: extendLower},
	ir.ExtendHighS:   {shapes: widened, feed: fromHigh, lane: extendLower},
	ir.ExtendLowU:    {shapes: widened, feed: fromLow, lane: identity},
	ir.ExtendHighU:   {shapes: widened, feed: fromHigh, lane: identity},
	ir.ExtmulLowS:    {shapes: widened, feed: fromLow, lane: multiplyLower},
	ir.ExtmulHighS:   {shapes: widened, feed: fromHigh, lane: multiplyLower},
	ir.ExtmulLowU:    {shapes: widened, feed: fromLow, lane: multiply},
	ir.ExtmulHighU:   {shapes: widened, feed: fromHigh, lane: multiply},

	ir.ExtaddPairwiseS: {shapes: i16x8 | i32x4, lane: func(t ir.Type, x, _, _ uint64) uint64 { return uint64(lower(t, x) + upper(t, x)) }},
	ir.ExtaddPairwiseU: {shapes: i16x8 | i32x4, lane: func(t ir.Type, x, _, _ uint64) uint64 { return x&(t.Mask()>>(t.Bits()/2)) + x>>(t.Bits()/2) }},
	ir.DotS:            {shapes: i32x4, lane: dot},
	ir.AddSatS:         {shapes: smallLanes, lane: func(t ir.Type, x, y, _ uint64) uint64 { return clampSigned(t, signed(t, x)+signed(t, y)) }},
	ir.SubSatS:         {shapes: smallLanes, lane: func(t ir.Type, x, y, _ uint64) uint64 { return clampSigned(t, signed(t, x)-signed(t, y)) }},
	ir.AddSatU:         {shapes: smallLanes, lane: func(t ir.Type, x, y, _ uint64) uint64 { return clampUnsigned(t, int64(x+y)) }},
	ir.SubSatU:         {shapes: smallLanes, lane: func(t ir.Type, x, y, _ uint64) uint64 { return clampUnsigned(t, int64(x-y)) }},
	ir.AvgrU:           {shapes: smallLanes, lane: func(_ ir.Type, x, y, _ uint64) uint64 { return (x + y + 1) / 2 }},
	ir.MinS:            {shapes: upTo32, lane: func(t ir.Type, x, y, _ uint64) uint64 { return uint64(min(signed(t, x), signed(t, y))) }},
	ir.MaxS:            {shapes: upTo32, lane: func(t ir.Type, x, y, _ uint64) uint64 { return uint64(max(signed(t, x), signed(t, y))) }},
	ir.MinU:            {shapes: upTo32, lane: func(_ ir.Type, x, y, _ uint64) uint64 { return min(x, y) }},
	ir.MaxU:            {shapes: upTo32, lane: func(_ ir.Type, x, y, _ uint64) uint64 { return max(x, y) }},
	ir.Q15mulrSatS:     {shapes: i16x8, lane: func(t ir.Type, x, y, _ uint64) uint64 { return clampSigned(t, q15Product(x, y)) }},
	ir.Bitselect:       {shapes: v128, lane: bitselect},

	ir.Shuffle:      {shapes: i8x16, whole: shuffle},
	ir.Swizzle:      {shapes: i8x16, whole: swizzle},
	ir.Splat:        {shapes: anyLanes, whole: splat},
	ir.ExtractLane:  {shapes: anyLanes &^ smallLanes, whole: extract},
	ir.ExtractLaneU: {shapes: smallLanes, whole: extract},
	ir.ExtractLaneS: {shapes: smallLanes, whole: extractSigned},
	ir.ReplaceLane:  {shapes: anyLanes, whole: replace},
	ir.AnyTrue:      {shapes: v128, whole: anyTrue},
	ir.AllTrue:      {shapes: intLanes, whole: allTrue},
	ir.Bitmask:      {shapes: intLanes, whole: bitmask},
	ir.NarrowS:      {shapes: smallLanes, whole: narrowSigned},
	ir.NarrowU:      {shapes: smallLanes, whole: narrowUnsigned},

	ir.RelaxedTruncS:     {shapes: i32x4, lane: truncateOrLeast[float32]},
	ir.RelaxedTruncU:     {shapes: i32x4, lane: truncate[float32, uint64]},
	ir.RelaxedTruncSZero: {shapes: i32x4, feed: fromDoubles, lane: truncateOrLeast[float64]},
	ir.RelaxedTruncUZero: {shapes: i32x4, feed: fromDoubles, lane: truncate[float64, uint64]},
	ir.RelaxedSwizzle:    {shapes: i8x16, whole: relaxedSwizzle},
	ir.RelaxedMin:        {shapes: floatLanes, lane: func(t ir.Type, x, y, _ uint64) uint64 { return choose(float(t, x) < float(t, y), x, y) }},
	ir.RelaxedMax:        {shapes: floatLanes, lane: func(t ir.Type, x, y, _ uint64) uint64 { return choose(float(t, x) > float(t, y), x, y) }},
	ir.RelaxedMadd:       {shapes: floatLanes, lane: func(t ir.Type, x, y, z uint64) uint64 { return fuse(t, float(t, x), x, y, z) }},
	ir.RelaxedNmadd:      {shapes: floatLanes, lane: func(t ir.Type, x, y, z uint64) uint64 { return fuse(t, -float(t, x), x, y, z) }},
	ir.RelaxedQ15mulrS:   {shapes: i16x8, lane: func(_ ir.Type, x, y, _ uint64) uint64 { return uint64(q15Product(x, y)) }},
	ir.RelaxedDotS:       {shapes: i16x8, lane: dotMixed},
	ir.RelaxedDotAddS:    {shapes: i32x4, lane: dotMixedAdd},
	ir.RelaxedLaneselect: {shapes: intLanes, lane: laneselect},
}
