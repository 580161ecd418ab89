#include "textflag.h"

// func Current() Goroutine
TEXT ·Current(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET

// func stackPointer() uintptr
TEXT ·stackPointer(SB), NOSPLIT, $0-8
	MOVQ SP, ret+0(FP)
	RET

// func loadWord(address uintptr) uintptr
TEXT ·loadWord(SB), NOSPLIT, $0-16
	MOVQ address+0(FP), AX
	MOVQ (AX), AX
	MOVQ AX, ret+8(FP)
	RET

// func storeWord(address, value uintptr)
TEXT ·storeWord(SB), NOSPLIT, $0-16
	MOVQ address+0(FP), AX
	MOVQ value+8(FP), CX
	MOVQ CX, (AX)
	RET
