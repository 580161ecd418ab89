package native

import "golang.org/x/sys/cpu"

// Every processor that has BMI2 also has LZCNT.
func suitableProcessor() bool {
	x := &cpu.X86
	return x.HasAVX2 && x.HasBMI1 && x.HasBMI2 && x.HasFMA && x.HasPOPCNT
}

// An x86 processor sees new code by itself.

func publish(code []byte) { flushCode(code) }

func flushCode([]byte) {}

func flushPipelines() error { return nil }
