package code

import "golang.org/x/sys/cpu"

// SuitsProcessor reports whether this one has all that compiled code uses. Every one that has
// BMI2 also has LZCNT.
func SuitsProcessor() bool {
	x := &cpu.X86
	return x.HasAVX2 && x.HasBMI1 && x.HasBMI2 && x.HasFMA && x.HasPOPCNT
}

// An x86 processor sees new code by itself.

func publish(code []byte) { flushCode(code) }

func flushCode([]byte) {}

func flushPipelines() error { return nil }
