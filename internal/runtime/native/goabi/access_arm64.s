#include "textflag.h"

// func Current() Goroutine
TEXT ·Current(SB), NOSPLIT, $0-8
	MOVD g, ret+0(FP)
	RET

// func stackPointer() uintptr
TEXT ·stackPointer(SB), NOSPLIT, $0-8
	MOVD RSP, R0
	MOVD R0, ret+0(FP)
	RET

// func loadWord(address uintptr) uintptr
TEXT ·loadWord(SB), NOSPLIT, $0-16
	MOVD address+0(FP), R0
	MOVD (R0), R0
	MOVD R0, ret+8(FP)
	RET

// func storeWord(address, value uintptr)
TEXT ·storeWord(SB), NOSPLIT, $0-16
	MOVD address+0(FP), R0
	MOVD value+8(FP), R1
	STLR R1, (R0)
	RET
