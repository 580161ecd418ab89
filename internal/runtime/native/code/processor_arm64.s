#include "textflag.h"

// Bits of CTR_EL0 that say a step is not needed.
#define IDC 28
#define DIC 29

// LINE_SIZE reads the size of a cache's lines from CTR_EL0 in R2 into R3, and puts the
// start of the line of R0 into R4.
#define LINE_SIZE(at) \
	UBFX $at, R2, $4, R4 \
	MOVD $4, R3          \
	LSL  R4, R3          \
	NEG  R3, R4          \
	AND  R0, R4

// func flushCode(code []byte)
TEXT ·flushCode(SB), NOSPLIT|NOFRAME, $0-24
	MOVD code_base+0(FP), R0
	MOVD code_len+8(FP), R1
	CBZ  R1, done
	ADD  R0, R1

#ifdef GOOS_windows
	JMP done // the system has done it
#endif
#ifdef GOOS_darwin
	MOVD $(1<<IDC|4), R2 // the register cannot be read here, and lines have 64 bytes
#else
	MRS CTR_EL0, R2
#endif

	TBNZ $IDC, R2, cleaned
	LINE_SIZE(16)

clean:
	DC  CVAU, R4
	ADD R3, R4
	CMP R1, R4
	BLO clean

cleaned:
	DSB  $11 // ish
	TBNZ $DIC, R2, done
	LINE_SIZE(0)

invalidate:
	WORD $0xd50b7524 // ic ivau, x4

#ifdef GOOS_darwin
	DSB $11 // Apple's own routine does not let many be outstanding
#endif

	ADD  R3, R4
	CMP  R1, R4
	BLO  invalidate
	DSB  $11

done:
	ISB $15
	RET
