#include "textflag.h"
#include "funcdata.h"
#include "go_asm.h"

// Guest code follows the convention of internal/backend/amd64. Every CALL here is
// paired with its own RET, in both directions, which keeps the return predictor right.

// The fields of layout.FuncRecord.
#define record_code 0
#define record_context 8
#define record_memory 16

#define guestSP (control_suspended+suspended_guestSP)
#define withVectors (control_suspended+suspended_withVectors)
#define saved(i) (control_suspended+suspended_saved+8*i)

// FIND_CONTROL turns an address on a guest stack into that of its control block.
#define FIND_CONTROL(r) \
	ORQ  $(const_regionSize-1), r \
	SUBQ $(const_controlSize-1), r

// SET_SEGMENT makes the base of GS, which belongs to the thread, follow R14. Reading
// it is far cheaper than writing it. See amd64.SegmentTarget.
#define SET_SEGMENT(c, temporary) \
	TESTQ     R14, control_segmentMask(c) \
	JEQ       5(PC)                       \
	RDGSBASEQ temporary                   \
	CMPQ      temporary, R14              \
	JEQ       2(PC)                       \
	WRGSBASEQ R14

// The offset of a goroutine's thread, which Go's linker relies on too.
#define g_m 48

// CHECK_THREAD records Go's stack pointer, and only then compares the thread with the one that
// has checked in, so that the monitor cannot miss the guest.
#define CHECK_THREAD(c, a, b) \
	MOVQ SP, control_goSP(c)     \
	MOVQ (TLS), a                \
	MOVQ g_m(a), a               \
	MOVQ ·threadKeyIndex(SB), b  \
	MOVQ (a)(b*8), a             \
	CMPQ a, control_thread(c)

#define TO_GO_STACK(c) \
	MOVQ control_goSP(c), SP \
	MOVQ control_goBP(c), BP \
	MOVQ $0, control_goSP(c)

#define LOAD_INTEGERS(c) \
	MOVQ    (control_integers+0)(c), DI  \
	MOVQ    (control_integers+8)(c), SI  \
	MOVQ    (control_integers+16)(c), DX \
	MOVQ    (control_integers+24)(c), CX \
	MOVQ    (control_integers+32)(c), R8 \
	MOVQ    (control_integers+40)(c), R9

// Go writes a vector in halves, and one load of both would have to wait for the stores.
#define LOAD_VECTOR(c, i, r) \
	VMOVQ   (control_vectors+16*i)(c), r \
	VMOVHPS (control_vectors+16*i+8)(c), r, r

#define LOAD_VECTORS(c) \
	LOAD_VECTOR(c, 0, X0) \
	LOAD_VECTOR(c, 1, X1) \
	LOAD_VECTOR(c, 2, X2) \
	LOAD_VECTOR(c, 3, X3) \
	LOAD_VECTOR(c, 4, X4) \
	LOAD_VECTOR(c, 5, X5) \
	LOAD_VECTOR(c, 6, X6) \
	LOAD_VECTOR(c, 7, X7)

#define STORE_INTEGERS(c) \
	MOVQ    DI, (control_integers+0)(c)  \
	MOVQ    SI, (control_integers+8)(c)  \
	MOVQ    DX, (control_integers+16)(c) \
	MOVQ    CX, (control_integers+24)(c) \
	MOVQ    R8, (control_integers+32)(c) \
	MOVQ    R9, (control_integers+40)(c)

#define STORE_VECTORS(c) \
	VMOVUPS X0, (control_vectors+0)(c)   \
	VMOVUPS X1, (control_vectors+16)(c)  \
	VMOVUPS X2, (control_vectors+32)(c)  \
	VMOVUPS X3, (control_vectors+48)(c)  \
	VMOVUPS X4, (control_vectors+64)(c)  \
	VMOVUPS X5, (control_vectors+80)(c)  \
	VMOVUPS X6, (control_vectors+96)(c)  \
	VMOVUPS X7, (control_vectors+112)(c)

// func enter(c *control, record *layout.FuncRecord, sp uintptr, vectors bool)
TEXT ·enter(SB), NOSPLIT|NOFRAME, $0-25
	MOVQ    c+0(FP), BX
	MOVQ    record+8(FP), AX
	MOVQ    sp+16(FP), R10
	MOVBLZX vectors+24(FP), R12

	MOVQ  BP, control_goBP(BX)
	CHECK_THREAD(BX, CX, DX)
	JNE   refuse
	MOVQ  record_context(AX), R15
	MOVQ  record_memory(AX), R14
	SET_SEGMENT(BX, R11)
	MOVQ  record_code(AX), R11
	LOAD_INTEGERS(BX)
	TESTL R12, R12
	JNE   load
	VMOVQ control_vectors(BX), X0

call:
	MOVQ  R10, SP
	CALL  R11
	TO_GO_STACK(BX)
	STORE_INTEGERS(BX)
	TESTL R12, R12
	JNE   store
	VMOVQ X0, control_vectors(BX)
	RET

load:
	LOAD_VECTORS(BX)
	JMP call

store:
	STORE_VECTORS(BX)
	RET

refuse:
	MOVQ $0, control_goSP(BX)
	MOVQ $const_refused, control_state(BX)
	RET

// SUSPEND needs the guest's BX in X15. On Go's stack, callGo takes the
// place of enter, whose return address is on top.
#define SUSPEND \
	MOVQ  AX, control_request(BX)  \
	STORE_INTEGERS(BX)             \
	MOVQ  SP, guestSP(BX)          \
	VMOVQ X15, saved(0)(BX)        \
	MOVQ  BP, saved(1)(BX)         \
	MOVQ  R10, saved(2)(BX)        \
	MOVQ  R11, saved(3)(BX)        \
	MOVQ  R12, saved(4)(BX)        \
	MOVQ  R13, saved(5)(BX)        \
	MOVQ  R14, saved(6)(BX)        \
	MOVQ  R15, saved(7)(BX)        \
	TO_GO_STACK(BX)                \
	JMP   ·callGo(SB)

// Guests call this with their request in AX.
TEXT toGo<>(SB), NOSPLIT|NOFRAME, $0
	VMOVQ BX, X15
	MOVQ  SP, BX
	FIND_CONTROL(BX)
	STORE_VECTORS(BX)
	MOVB  $1, withVectors(BX)
	SUSPEND

// toGo for a request that has neither arguments nor results in vector registers.
TEXT toGoWithIntegers<>(SB), NOSPLIT|NOFRAME, $0
	VMOVQ BX, X15
	MOVQ  SP, BX
	FIND_CONTROL(BX)
	MOVB  $0, withVectors(BX)
	SUSPEND

TEXT ·callGo(SB), NOSPLIT, $16-0
	NO_LOCAL_POINTERS
	MOVQ control_machine(BX), AX
	MOVQ AX, 0(SP)
	MOVQ BX, 8(SP)
	CALL ·serve(SB)
	MOVQ 8(SP), AX
	RET  backToGuest<>(SB)

// Returns to the guest or, if that was stopped, to the caller of enter.
TEXT backToGuest<>(SB), NOSPLIT|NOFRAME, $0
	CMPQ control_state(AX), $const_running
	JNE  leave
	MOVQ BP, control_goBP(AX) // Go's stack may have moved
	CHECK_THREAD(AX, CX, DX)
	JNE  checkIn
	CMPB withVectors(AX), $0
	JNE  vectors
	VMOVQ control_vectors(AX), X0

integers:
	LOAD_INTEGERS(AX)
	MOVQ saved(6)(AX), R14
	SET_SEGMENT(AX, BX)
	MOVQ saved(0)(AX), BX
	MOVQ saved(1)(AX), BP
	MOVQ saved(2)(AX), R10
	MOVQ saved(3)(AX), R11
	MOVQ saved(4)(AX), R12
	MOVQ saved(5)(AX), R13
	MOVQ saved(7)(AX), R15
	MOVQ guestSP(AX), SP

leave:
	RET

vectors:
	LOAD_VECTORS(AX)
	JMP integers

checkIn:
	MOVQ AX, BX
	MOVQ $0, control_goSP(BX)
	MOVQ $const_checkInRequest, control_request(BX)
	LEAQ ·callGo(SB), AX // the linker would take a direct jump for recursion
	JMP  AX

// The handler sends a guest that has faulted here, with its control block in AX.
TEXT onFault<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ SP, guestSP(AX)
	MOVQ BP, saved(1)(AX)
	MOVQ $const_faulted, control_state(AX)
	TO_GO_STACK(AX)
	RET

// The handler makes a guest look as if it had called this. It saves what a call to
// Go does not: the flags, and the registers that a call may change.
TEXT onPreempt<>(SB), NOSPLIT|NOFRAME, $0
	PUSHFQ
	PUSHQ   AX
	PUSHQ   CX
	PUSHQ   DX
	PUSHQ   SI
	PUSHQ   DI
	PUSHQ   R8
	PUSHQ   R9
	ADJSP   $256
	VMOVUPS X0, 0(SP)
	VMOVUPS X1, 16(SP)
	VMOVUPS X2, 32(SP)
	VMOVUPS X3, 48(SP)
	VMOVUPS X4, 64(SP)
	VMOVUPS X5, 80(SP)
	VMOVUPS X6, 96(SP)
	VMOVUPS X7, 112(SP)
	VMOVUPS X8, 128(SP)
	VMOVUPS X9, 144(SP)
	VMOVUPS X10, 160(SP)
	VMOVUPS X11, 176(SP)
	VMOVUPS X12, 192(SP)
	VMOVUPS X13, 208(SP)
	VMOVUPS X14, 224(SP)
	VMOVUPS X15, 240(SP)
	MOVL    $const_yieldRequest, AX
	LEAQ    toGo<>(SB), CX
	CALL    CX
	VMOVUPS 0(SP), X0
	VMOVUPS 16(SP), X1
	VMOVUPS 32(SP), X2
	VMOVUPS 48(SP), X3
	VMOVUPS 64(SP), X4
	VMOVUPS 80(SP), X5
	VMOVUPS 96(SP), X6
	VMOVUPS 112(SP), X7
	VMOVUPS 128(SP), X8
	VMOVUPS 144(SP), X9
	VMOVUPS 160(SP), X10
	VMOVUPS 176(SP), X11
	VMOVUPS 192(SP), X12
	VMOVUPS 208(SP), X13
	VMOVUPS 224(SP), X14
	VMOVUPS 240(SP), X15
	ADJSP   $-256
	POPQ    R9
	POPQ    R8
	POPQ    DI
	POPQ    SI
	POPQ    DX
	POPQ    CX
	POPQ    AX
	POPFQ
	RET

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
	LEAQ onFault<>(SB), AX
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
	SUBQ control_guard(CX), R9
	CMPQ R9, $const_stackMargin
	JLT  fault
	MOVQ AX, -8(R8)
	SUBQ $8, uc_rsp(DX)
	LEAQ onPreempt<>(SB), AX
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

// func currentM() *[16]uint64
TEXT ·currentM(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ g_m(AX), AX
	MOVQ AX, ret+0(FP)
	RET

// func signalHandler() uintptr
TEXT ·signalHandler(SB), NOSPLIT, $0-8
	LEAQ handler<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET

// func hostEntries() (general, withIntegers uintptr)
TEXT ·hostEntries(SB), NOSPLIT, $0-16
	LEAQ toGo<>(SB), AX
	MOVQ AX, general+0(FP)
	LEAQ toGoWithIntegers<>(SB), AX
	MOVQ AX, withIntegers+8(FP)
	RET
