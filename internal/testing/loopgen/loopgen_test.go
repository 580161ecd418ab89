package loopgen

import (
	"reflect"
	"testing"
)

func TestASeedFixesTheModule(t *testing.T) {
	for seed := range uint64(50) {
		m := Generate(seed)
		if !reflect.DeepEqual(m, Generate(seed)) {
			t.Errorf("seed %d gives two modules", seed)
		}
		if m.Text == Generate(seed+1).Text {
			t.Errorf("seeds %d and %d give the same text", seed, seed+1)
		}
	}
}
