package wasm

import (
	"fmt"
	"slices"
	"testing"
)

func TestTableIsConsistent(t *testing.T) {
	secondEncodings := []Op{OpSelectTyped, OpRefTestNull, OpRefCastNull}
	seen := map[string]bool{}
	for op := range Op(NumOps) {
		info := op.Info()
		found, ok := LookupOp(info.Prefix, info.Opcode)
		if ok != (info.Name != "") || ok && found != op {
			t.Errorf("%s: its encoding finds %s, %v", op, found, ok)
		}
		if !ok {
			continue
		}
		if seen[info.Name] != slices.Contains(secondEncodings, op) {
			t.Errorf("%s: the name is used an unexpected number of times", op)
		}
		seen[info.Name] = true
		access := info.Immediates == ImmMemArg || info.Immediates == ImmMemArgLane
		if access != (info.Width != 0) || access && (info.Params[0] != I32 || info.Effects&Traps == 0) {
			t.Errorf("%s: an access must have a width, an address and a trap: %+v", op, info)
		}
		if lane := info.Immediates == ImmLane || info.Immediates == ImmMemArgLane; lane != (info.Lanes != 0) {
			t.Errorf("%s has %d lanes", op, info.Lanes)
		}
	}
}

func TestLookupOp(t *testing.T) {
	for encoding, want := range map[[2]uint32]string{
		{0, 0x6a}: "i32.add", {PrefixGC, 0x1e}: "i31.get_u", {PrefixMisc, 0x16}: "i64.mul_wide_u",
		{PrefixVector, 0x113}: "i32x4.relaxed_dot_i8x16_i7x16_add_s", {PrefixAtomic, 0x4e}: "i64.atomic.rmw32.cmpxchg_u",
		{0, PrefixGC}: "", {0, 0x100}: "", {PrefixGC, 0x1f}: "", {PrefixAtomic, 0x4f}: "", {PrefixMisc, 1 << 16}: "", {0xff, 0}: "",
	} {
		if op, ok := LookupOp(byte(encoding[0]), encoding[1]); ok != (want != "") || ok && op.String() != want {
			t.Errorf("%x: got %s, %v; want %q", encoding, op, ok, want)
		}
	}
}

func TestStrings(t *testing.T) {
	for want, value := range map[string]fmt.Stringer{
		"(func)":                              FuncType{},
		"(func (param i32 f64) (result i64))": FuncType{[]ValType{I32, F64}, []ValType{I64}},
		"(mut externref)":                     GlobalType{ExternRef, true},
		"1 anyref":                            TableType{Limits{Min: 1}, AnyRef},
		"Op(255)":                             Op(0xff),
	} {
		if got := value.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestGroups(t *testing.T) {
	m := Module{Types: make([]DefType, 4), RecGroups: []uint32{2, 0}}
	var got [][2]int
	for first, types := range m.Groups() {
		got = append(got, [2]int{first, len(types)})
	}
	if want := [][2]int{{0, 2}, {2, 0}, {2, 1}, {3, 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
