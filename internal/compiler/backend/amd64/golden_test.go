package amd64_test

import (
	"testing"

	"github.com/tamarack/tamarack/internal/compiler/backend/amd64"
	"github.com/tamarack/tamarack/internal/compiler/pipeline/jit/jittest"
)

func TestGolden(t *testing.T) { jittest.Golden(t, "testdata/*.wat", amd64.Target) }
