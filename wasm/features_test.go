package wasm_test

import (
	"math/bits"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/wasm"
)

func TestFeaturesString(t *testing.T) {
	for features, want := range map[wasm.Features]string{0: "none", wasm.Wasm1: "core|mutable-globals", wasm.GC | 1<<31: "gc|0x80000000"} {
		if got := features.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if names := strings.Split(wasm.AllFeatures.String(), "|"); len(names) != bits.OnesCount32(uint32(wasm.AllFeatures)) {
		t.Errorf("some feature has no name: %s", names)
	}
}
