package api_test

import (
	"math"
	"testing"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

func TestEncodings(t *testing.T) {
	for _, c := range [][2]uint64{
		{api.EncodeI32(-1), 0xffffffff},
		{api.EncodeU32(math.MaxUint32), 0xffffffff},
		{api.EncodeI64(-2), 0xfffffffffffffffe},
		{api.EncodeF32(-1.5), 0xbfc00000},
		{api.EncodeF64(-1.5), 0xbff8000000000000},
		{api.EncodeExternref(7), 7},
	} {
		if c[0] != c[1] {
			t.Errorf("encoded as %#x, want %#x", c[0], c[1])
		}
	}
	const junk = 0xabcd << 32
	for _, c := range [][2]any{
		{api.DecodeI32(junk | 0xffffffff), int32(-1)},
		{api.DecodeU32(junk | 5), uint32(5)},
		{api.DecodeF32(junk | 0xbfc00000), float32(-1.5)},
		{api.DecodeF64(0xbff8000000000000), -1.5},
		{api.DecodeExternref(7), uintptr(7)},
	} {
		if c[0] != c[1] {
			t.Errorf("decoded as %v, want %v", c[0], c[1])
		}
	}
}

func TestNames(t *testing.T) {
	for _, c := range [][2]string{
		{api.ValueTypeName(0x7f), "i32"},
		{api.ValueTypeName(0x7c), "f64"},
		{api.ValueTypeName(0x6f), "externref"},
		{api.ValueTypeName(0x7b), "unknown"},
		{api.ExternTypeName(0), "func"},
		{api.ExternTypeName(3), "global"},
		{api.ExternTypeName(4), "0x4"},
		{api.CoreFeatures(1 << 40).String(), ""},
		{api.CoreFeaturesV1.String(), "mutable-global"},
		{api.CoreFeaturesV2.String(), "bulk-memory-operations|multi-value|mutable-global|" +
			"nontrapping-float-to-int-conversion|reference-types|sign-extension-ops|simd"},
		{experimental.CoreFeaturesThreads.String(), "threads"},
		{experimental.CoreFeaturesTailCall.String(), "tail-call"},
		{experimental.CoreFeaturesExtendedConst.String(), "extended-const"},
		{experimental.CoreFeaturesExceptionHandling.String(), "exception-handling"},
		{experimental.CoreFeaturesTypedFunctionReferences.String(), "typed-function-references"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestFeatureSets(t *testing.T) {
	without := api.CoreFeaturesV2.SetEnabled(api.CoreFeatureSIMD, false)
	if without.IsEnabled(api.CoreFeatureSIMD) || without.SetEnabled(api.CoreFeatureSIMD, true) != api.CoreFeaturesV2 {
		t.Errorf("without SIMD: %v", without)
	}
	if err := without.RequireEnabled(api.CoreFeaturesV2); err != nil {
		t.Errorf("one member of a set is not enough: %v", err)
	}
	if err := without.RequireEnabled(api.CoreFeatureSIMD); err == nil || err.Error() != `feature "simd" is disabled` {
		t.Errorf("requiring SIMD: %v", err)
	}
}
