#include "textflag.h"
#include "go_asm.h"
#include "switch_arm64.h"

// Offsets in Linux's ucontext_t and siginfo_t.
#define uc_x16 312
#define uc_lr 424
#define uc_sp 432
#define uc_pc 440
#define si_code 8
#define si_addr 16
#define si_overrun 20
#define si_value 24

#define SIGSTKFLT 16
#define SIGURG 23
#define SI_TIMER -2
#define SI_TKILL -6

// LOAD_GLOBAL spares R27, which a handler must keep.
#define LOAD_GLOBAL(symbol, r) \
	MOVD $symbol, r \
	MOVD (r), r

// The C convention holds: R0 is the signal, R1 its siginfo_t and R2 the ucontext_t.
TEXT handler<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	// R11 is 0 if the signal is only ours. Then R12 is the ticks that it stands for.
	MOVD  $1, R11
	MOVD  ZR, R12
	MOVW  si_code(R1), R13
	CMPW  $SIGSTKFLT, R0
	BNE   locate
	CMN   $-(SI_TKILL), R13
	BEQ   ours
	CMN   $-(SI_TIMER), R13
	BNE   forward
	MOVD  si_value(R1), R3
	CBZ   R3, ours
	MOVWU si_overrun(R1), R12
	ADD   $1, R12

ours:
	MOVD ZR, R11

locate:
	MOVD  uc_pc(R2), R3
	LOAD_GLOBAL(·arenaStart(SB), R4)
	LOAD_GLOBAL(·arenaEnd(SB), R5)
	CMP   R4, R3
	BLO   outside
	CMP   R5, R3
	BHS   outside
	MOVD  uc_sp(R2), R4
	FIND_CONTROL(R4, R5)
	MOVWU control_ticks(R5), R6
	ADD   R12, R6
	MOVW  R6, control_ticks(R5)
	CMPW  $SIGSTKFLT, R0
	BEQ   preempt
	CMPW  $SIGURG, R0
	BEQ   preempt
	CMP   $0, R13
	BLE   forward               // sent by a process, not caused by the guest
	MOVD  si_addr(R1), R4
	MOVD  ZR, R11

fault:
	MOVD R3, control_faultPC(R5)
	MOVD R4, control_faultAddress(R5)
	MOVD R5, uc_x16(R2)
	MOVD $·onFault(SB), R3
	MOVD R3, uc_pc(R2)
	JMP  handled

outside:
	CBZ   R12, handled
	MOVD  si_value(R1), R3
	MOVWU (R3), R4
	ADD   R12, R4
	MOVW  R4, (R3)
	RET

preempt:
	ROOM(R4, R6)
	CMP   $const_stackMargin, R6
	BLT   fault
	MOVD  uc_lr(R2), R6
	STP.W (R6, R3), -16(R4)
	MOVD  $·onPreempt(SB), R3
	STP   (R4, R3), uc_sp(R2)

	// Go's handler must see SIGURG too: it acknowledges the signal, or the
	// scheduler never sends another.
handled:
	CBZ R11, done

forward:
	MOVWU R0, R3
	MOVD  $·previousHandlers(SB), R16
	MOVD  (R16)(R3<<3), R16
	CBZ   R16, done
	JMP   (R16)

done:
	RET

// func signalHandler() uintptr
TEXT ·signalHandler(SB), NOSPLIT, $0-8
	MOVD $handler<>(SB), R0
	MOVD R0, ret+0(FP)
	RET
