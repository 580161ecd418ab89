#include "textflag.h"
#include "funcdata.h"
#include "go_asm.h"
#include "switch_amd64.h"

// Guest code follows the convention of internal/compiler/backend/amd64. Every CALL here is
// paired with its own RET, in both directions, which keeps the return predictor right.

// RUN_GUEST ends enter. It calls R11 on the stack in R10. R12 says whether all registers
// may hold results.
#define RUN_GUEST \
	MOVQ  R10, SP                  \
	CALL  R11                      \
	TO_GO_STACK(BX)                \
	TESTL R12, R12                 \
	JNE   4(PC)                    \
	MOVQ  DI, control_integers(BX) \
	VMOVQ X0, control_vectors(BX)  \
	RET                            \
	STORE_INTEGERS(BX)             \
	STORE_VECTORS(BX)              \
	RET

// RESUME_GUEST ends backToGuest.
#define RESUME_GUEST \
	MOVQ guestSP(AX), SP \
	RET

// See copiesStubs.
TEXT runGuest<>(SB), NOSPLIT|NOFRAME, $0
	RUN_GUEST

TEXT resumeGuest<>(SB), NOSPLIT|NOFRAME, $0
	RESUME_GUEST

// func enter(c *control, record *layout.FuncRecord, sp uintptr, vectors bool)
TEXT ·enter(SB), NOSPLIT|NOFRAME, $0-25
	MOVQ    c+0(FP), BX
	MOVQ    record+8(FP), AX
	MOVQ    sp+16(FP), R10
	MOVBLZX vectors+24(FP), R12

	MOVQ  BP, control_goBP(BX)
	CHECK_RUNNER(BX, CX, DX)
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
#ifdef GOOS_windows
	JMP (control_stubs+stubTable_runGuest)(BX)
#else
	RUN_GUEST
#endif

load:
	LOAD_VECTORS(BX)
	JMP call

refuse:
	MOVQ $0, control_goSP(BX)
	MOVQ $const_refused, control_state(BX)
	RET

#ifdef GOOS_windows
#define CALL_GO (control_stubs+stubTable_callGo)(BX)
#else
#define CALL_GO ·callGo(SB)
#endif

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
	JMP   CALL_GO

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

TEXT ·callGo(SB), NOSPLIT, $24-0
	NO_LOCAL_POINTERS
	MOVQ control_machine(BX), AX
	MOVQ (TLS), CX
	MOVQ AX, 0(SP)
	MOVQ CX, 8(SP)
	MOVQ BX, 16(SP)
	CALL ·serve(SB)
	MOVQ 16(SP), AX
	RET  backToGuest<>(SB)

// Returns to the guest or, if that was stopped, to the caller of enter.
TEXT backToGuest<>(SB), NOSPLIT|NOFRAME, $0
	CMPQ control_state(AX), $const_running
	JNE  leave
	MOVQ BP, control_goBP(AX) // Go's stack may have moved
	CHECK_RUNNER(AX, CX, DX)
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

#ifdef GOOS_windows
	JMP  (control_stubs+stubTable_resumeGuest)(AX) // no register is free
#else
	RESUME_GUEST
#endif

leave:
	RET

vectors:
	LOAD_VECTORS(AX)
	JMP integers

checkIn:
	MOVQ AX, BX
	MOVQ $0, control_goSP(BX)
	MOVQ $const_checkInRequest, control_request(BX)
	JMP  (control_stubs+stubTable_callGo)(BX) // the linker would take a direct jump for recursion

// The handler sends a guest that has faulted here, with its control block in AX.
TEXT ·onFault(SB), NOSPLIT|NOFRAME, $0
	MOVQ SP, guestSP(AX)
	MOVQ BP, saved(1)(AX)
	MOVQ $const_faulted, control_state(AX)
	TO_GO_STACK(AX)
	RET

#define SAVE(r, i) VMOVUPS r, (64*i)(SP)
#define RESTORE(r, i) VMOVUPS (64*i)(SP), r

#define EACH_YMM(do) \
	do(Y0, 0); do(Y1, 1); do(Y2, 2); do(Y3, 3); \
	do(Y4, 4); do(Y5, 5); do(Y6, 6); do(Y7, 7); \
	do(Y8, 8); do(Y9, 9); do(Y10, 10); do(Y11, 11); \
	do(Y12, 12); do(Y13, 13); do(Y14, 14); do(Y15, 15);

#define EACH_ZMM(do) \
	do(Z0, 0); do(Z1, 1); do(Z2, 2); do(Z3, 3); \
	do(Z4, 4); do(Z5, 5); do(Z6, 6); do(Z7, 7); \
	do(Z8, 8); do(Z9, 9); do(Z10, 10); do(Z11, 11); \
	do(Z12, 12); do(Z13, 13); do(Z14, 14); do(Z15, 15);

// Checked code calls this, and the handler makes other code look as if it had.
// It saves what a call to Go does not: the flags, and the registers that a call may change.
TEXT ·onPreempt(SB), NOSPLIT|NOFRAME, $0
	PUSHFQ
	PUSHQ   AX
	PUSHQ   CX
	PUSHQ   DX
	PUSHQ   SI
	PUSHQ   DI
	PUSHQ   R8
	PUSHQ   R9
	LEAQ    -const_vectorFrame(SP), SP // the linker would count an ADJSP against Go's stack
	MOVQ    SP, CX
	FIND_CONTROL(CX)
	CMPB    control_savesZMM(CX), $0
	JNE     saveZMM
	EACH_YMM(SAVE)
	JMP     yield

saveZMM:
	EACH_ZMM(SAVE)
	KMOVQ K1, (16*64)(SP)

yield:
	MOVL $const_yieldRequest, AX
	MOVQ (control_stubs+stubTable_toGo)(CX), CX
	CALL CX
	MOVQ SP, CX
	FIND_CONTROL(CX)
	CMPB control_savesZMM(CX), $0
	JNE  restoreZMM
	EACH_YMM(RESTORE)
	JMP  restored

restoreZMM:
	EACH_ZMM(RESTORE)
	KMOVQ (16*64)(SP), K1

restored:
	LEAQ    const_vectorFrame(SP), SP
	POPQ    R9
	POPQ    R8
	POPQ    DI
	POPQ    SI
	POPQ    DX
	POPQ    CX
	POPQ    AX
	POPFQ
	RET

#define FIND_STUB(symbol, field) \
	LEAQ symbol(SB), AX \
	MOVQ AX, field(BX)

// func findStubs(s *stubTable)
TEXT ·findStubs(SB), NOSPLIT, $0-8
	MOVQ s+0(FP), BX
	FIND_STUB(·callGo, stubTable_callGo)
	FIND_STUB(toGo<>, stubTable_toGo)
	FIND_STUB(toGoWithIntegers<>, stubTable_toGoWithIntegers)
	FIND_STUB(·onPreempt, stubTable_onPreempt)
	FIND_STUB(runGuest<>, stubTable_runGuest)
	FIND_STUB(resumeGuest<>, stubTable_resumeGuest)
	RET
