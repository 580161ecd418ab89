package amd64_test

import (
	"testing"

	"github.com/tamarack/tamarack/internal/backend/amd64"
	"github.com/tamarack/tamarack/internal/compile/compiletest"
)

func TestGolden(t *testing.T) { compiletest.Golden(t, "testdata/*.wat", amd64.Target) }
