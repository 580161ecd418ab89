//go:build !amd64 && !arm64

package code

// SuitsProcessor is false: nothing is compiled for this one.
func SuitsProcessor() bool { return false }

func publish([]byte) {}

func flushPipelines() error { return nil }
