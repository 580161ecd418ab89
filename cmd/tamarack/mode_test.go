package main

import (
	"testing"

	"github.com/tamarack/tamarack/internal/testing/mode"
)

func TestMode(t *testing.T) { mode.Check(t) }
