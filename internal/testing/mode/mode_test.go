package mode

import (
	"slices"
	"testing"

	"github.com/tamarack/tamarack"
)

func TestEachRunsTheAvailableModesWithTheGivenSettings(t *testing.T) {
	const fuel = 1000
	var ran []Mode
	Each(t, tamarack.Config{Fuel: fuel, Checked: true}, func(t *testing.T, engine *tamarack.Engine) {
		ran = append(ran, Of(engine))
		if got := engine.Config().Fuel; got != fuel {
			t.Errorf("the engine has %d fuel", got)
		}
	})
	if want := Available(t); !slices.Equal(ran, want) {
		t.Errorf("ran %v, want %v", ran, want)
	}
}
