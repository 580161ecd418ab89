package arm64_test

import (
	"testing"

	"github.com/tamarack/tamarack/internal/backend/arm64"
	"github.com/tamarack/tamarack/internal/compile/compiletest"
)

func TestGolden(t *testing.T) { compiletest.Golden(t, "testdata/*.wat", arm64.TargetLSE) }

func TestGoldenWithoutLSE(t *testing.T) {
	compiletest.Golden(t, "testdata/baseline/*.wat", arm64.Target)
}

func TestGoldenVeneers(t *testing.T) {
	compiletest.Golden(t, "testdata/far/*.wat", arm64.NewTarget(arm64.Options{Reach: 8}))
}
