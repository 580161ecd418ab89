package arm64_test

import (
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/backend/arm64"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit/jittest"
)

func TestGolden(t *testing.T) { jittest.Golden(t, "testdata/*.wat", arm64.TargetLSE) }

func TestGoldenWithoutLSE(t *testing.T) {
	jittest.Golden(t, "testdata/baseline/*.wat", arm64.Target)
}

func TestGoldenVeneers(t *testing.T) {
	jittest.Golden(t, "testdata/far/*.wat", arm64.NewTarget(arm64.Options{Reach: 8}))
}
