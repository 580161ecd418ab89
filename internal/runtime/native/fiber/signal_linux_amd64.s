#include "textflag.h"
#include "go_asm.h"
#include "switch_amd64.h"

// Offsets in Linux's ucontext_t and siginfo_t.
#define uc_rax 144
#define uc_rsp 160
#define uc_rip 168
#define si_code 8
#define si_addr 16
#define si_overrun 20
#define si_value 24

#define SIGSTKFLT 16
#define SIGURG 23
#define SI_TIMER -2
#define SI_TKILL -6

// The C convention holds: DI is the signal, SI its siginfo_t and DX the ucontext_t.
TEXT handler<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	// R10 is 0 if the signal is only ours. Then R11 is the ticks that it stands for.
	MOVL $1, R10
	XORL R11, R11
	CMPL DI, $SIGSTKFLT
	JNE  locate
	CMPL si_code(SI), $SI_TKILL
	JEQ  ours
	CMPL si_code(SI), $SI_TIMER
	JNE  forward
	CMPQ si_value(SI), $0
	JEQ  ours
	MOVL si_overrun(SI), R11
	INCL R11

ours:
	XORL R10, R10

locate:
	MOVQ uc_rip(DX), AX
	CMPQ AX, ·arenaStart(SB)
	JB   outside
	CMPQ AX, ·arenaEnd(SB)
	JAE  outside
	MOVQ uc_rsp(DX), R8
	MOVQ R8, CX
	FIND_CONTROL(CX)
	ADDL R11, control_ticks(CX)
	CMPL DI, $SIGSTKFLT
	JEQ  preempt
	CMPL DI, $SIGURG
	JEQ  preempt
	CMPL si_code(SI), $0
	JLE  forward            // sent by a process, not caused by the guest
	MOVQ si_addr(SI), R8
	XORL R10, R10

fault:
	MOVQ AX, control_faultPC(CX)
	MOVQ R8, control_faultAddress(CX)
	MOVQ CX, uc_rax(DX)
	LEAQ ·onFault(SB), AX
	MOVQ AX, uc_rip(DX)
	JMP  handled

outside:
	TESTL R11, R11
	JEQ   handled
	MOVQ  si_value(SI), AX
	ADDL  R11, (AX)
	RET

preempt:
	MOVQ R8, R9
	ANDQ $(const_regionSize-1), R9
	CMPQ R9, $(const_guardSize+const_stackMargin)
	JLT  fault
	MOVQ AX, -8(R8)
	SUBQ $8, uc_rsp(DX)
	LEAQ ·onPreempt(SB), AX
	MOVQ AX, uc_rip(DX)

	// Go's handler must see SIGURG too: it acknowledges the signal, or the
	// scheduler never sends another.
handled:
	TESTL R10, R10
	JEQ   done

forward:
	MOVL  DI, CX
	LEAQ  ·previousHandlers(SB), AX
	MOVQ  (AX)(CX*8), AX
	TESTQ AX, AX
	JEQ   done
	JMP   AX

done:
	RET

// func signalHandler() uintptr
TEXT ·signalHandler(SB), NOSPLIT, $0-8
	LEAQ handler<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
