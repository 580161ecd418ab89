#include "textflag.h"
#include "funcdata.h"
#include "go_asm.h"
#include "switch_arm64.h"

// Guest code follows the convention of internal/compiler/backend/arm64, and the protocol is that of
// switch_amd64.s. Go sees a suspended guest as it does there: its return address
// is stored just below its stack pointer, and control.guestSP points at that.
//
// R27 is the guest's context, but the assembler expands some instructions through it.
// So it is saved first and loaded last.

// SEE_NEW_CODE comes before every way from Go into a guest: see code.EntriesNeedNoSync. It uses R0.
#define SEE_NEW_CODE(c) \
	MOVD  control_noSync(c), R0 \
	MOVWU (R0), R0              \
	CBNZ  R0, 2(PC)                  \
	ISB   $15

// RUN_GUEST ends toGuest. It calls R16 on the stack in R10. R20 says whether the vector
// registers may hold results.
#define RUN_GUEST \
	MOVD  R10, RSP                 \
	CALL  (R16)                    \
	TO_GO_STACK(R19)               \
	STORE_INTEGERS(R19)            \
	FMOVD F0, control_vectors(R19) \
	CBNZ  R20, 2(PC)               \
	RET                            \
	STORE_VECTORS(R19)             \
	RET

// RESUME_GUEST ends backToGuest. If the guest's stack pointer is aligned, Go has pushed the
// address of a function that it has just compiled, and the guest goes on there.
#define RESUME_GUEST \
	MOVD   guestSP(R16), R15   \
	TBZ    $3, R15, 4(PC)      \
	MOVD.P 8(R15), LR          \
	MOVD   R15, RSP            \
	RET                        \
	LDP.P  16(R15), (R16, R30) \
	MOVD   R15, RSP            \
	JMP    (R16)

// See copiesStubs.
TEXT runGuest<>(SB), NOSPLIT|NOFRAME, $0
	RUN_GUEST

TEXT resumeGuest<>(SB), NOSPLIT|NOFRAME, $0
	RESUME_GUEST

// func enter(c *control, record *layout.FuncRecord, sp uintptr, vectors bool)
TEXT ·enter(SB), NOSPLIT, $8-25
	NO_LOCAL_POINTERS
	MOVD  c+0(FP), R19
	MOVD  record+8(FP), R9
	MOVD  sp+16(FP), R10
	MOVBU vectors+24(FP), R20
	CALL  toGuest<>(SB)
	RET

TEXT toGuest<>(SB), NOSPLIT|NOFRAME, $0
	CHECK_RUNNER(R19)
	BNE  refuse
	SEE_NEW_CODE(R19)
	LOAD_INTEGERS(R19)
	FMOVD control_vectors(R19), F0
	CBZ  R20, call
	LOAD_VECTORS(R19)

call:
	MOVD record_code(R9), R16
	LDP  record_context(R9), (R27, R26)

#ifdef GOOS_windows
	MOVD (control_stubs+stubTable_runGuest)(R19), R17
	JMP  (R17)
#else
	RUN_GUEST
#endif

refuse:
	MOVD $const_refused, R0
	MOVD ZR, control_goSP(R19)
	MOVD R0, control_state(R19)
	RET

// FAULT leaves a guest for good, given its control block in R16.
#define FAULT \
	MOVD RSP, R0                    \
	MOVD R0, guestSP(R16)           \
	MOVD LR, control_faultLink(R16) \
	MOVD $const_faulted, R0         \
	MOVD R0, control_state(R16)     \
	TO_GO_STACK(R16)                \
	RET

// SUSPEND needs the stack pointer in R15, the control block in R16, and withVectors in R11.
// A call has not touched the stack, so that may have overflowed unnoticed. On Go's
// stack, callGo looks as if enter had called it.
#define SUSPEND \
	STP    (R12, R13), (saved+0)(R16)     \
	STP    (R14, R19), (saved+16)(R16)    \
	STP    (R20, R21), (saved+32)(R16)    \
	STP    (R22, R23), (saved+48)(R16)    \
	STP    (R24, R25), (saved+64)(R16)    \
	STP    (R26, R27), (saved+80)(R16)    \
	ROOM(R15, R17)                        \
	CMP    $0, R17                        \
	BLE    overflow                       \
	MOVD.W LR, -8(R15)                    \
	MOVD   R15, guestSP(R16)              \
	MOVB   R11, withVectors(R16)          \
	MOVD   R9, control_request(R16)       \
	STORE_INTEGERS(R16)                   \
	TO_GO_STACK(R16)                      \
	MOVD   (control_stubs+stubTable_callGo)(R16), R0          \
	JMP    (R0)                           \
overflow:                                 \
	SUB    $4, LR, R0                     \
	MOVD   R0, control_faultPC(R16)       \
	MOVD   R15, control_faultAddress(R16) \
	FAULT

// Guests call this with their request in R9.
TEXT toGo<>(SB), NOSPLIT|NOFRAME, $0
	MOVD RSP, R15
	FIND_CONTROL(R15, R16)
	STORE_VECTORS(R16)
	MOVD $1, R11
	SUSPEND

// toGo for a request that has neither arguments nor results in vector registers.
TEXT toGoWithIntegers<>(SB), NOSPLIT|NOFRAME, $0
	MOVD RSP, R15
	FIND_CONTROL(R15, R16)
	MOVD ZR, R11
	SUSPEND

TEXT ·callGo(SB), NOSPLIT, $24-0
	NO_LOCAL_POINTERS
	MOVD control_machine(R16), R0
	STP  (R0, g), 8(RSP)
	MOVD R16, 24(RSP)
	CALL ·serve(SB)
	MOVD 24(RSP), R16
	RET  backToGuest<>(SB)

// Returns to the guest or, if that was stopped, to enter.
TEXT backToGuest<>(SB), NOSPLIT|NOFRAME, $0
	MOVD  control_state(R16), R0
	CMP   $const_running, R0
	BNE   leave
	CHECK_RUNNER(R16)
	BNE   checkIn
	SEE_NEW_CODE(R16)
	FMOVD control_vectors(R16), F0
	MOVBU withVectors(R16), R0
	CBZ   R0, integers
	LOAD_VECTORS(R16)

integers:
	LOAD_INTEGERS(R16)
	LDP   (saved+0)(R16), (R12, R13)
	LDP   (saved+16)(R16), (R14, R19)
	LDP   (saved+32)(R16), (R20, R21)
	LDP   (saved+48)(R16), (R22, R23)
	LDP   (saved+64)(R16), (R24, R25)
	LDP   (saved+80)(R16), (R26, R27)

#ifdef GOOS_windows
	MOVD (control_stubs+stubTable_resumeGuest)(R16), R17
	JMP  (R17)
#else
	RESUME_GUEST
#endif

leave:
	RET

checkIn:
	MOVD $const_checkInRequest, R0
	MOVD ZR, control_goSP(R16)
	MOVD R0, control_request(R16)
	MOVD (control_stubs+stubTable_callGo)(R16), R0 // the linker would take a direct jump for recursion
	JMP  (R0)

// The handler sends a guest that has faulted here, with its control block in R16.
TEXT ·onFault(SB), NOSPLIT|NOFRAME, $0
	FAULT

// Checked code or the handler comes here, having pushed the link register and the PC. This
// saves what a call to Go does not: the flags, and the registers that a call may change.
// It resumes through the frame pointer, which guest code does not use.
TEXT ·onPreempt(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	SUB   $(const_yieldFrame-8), RSP
	STP   (R0, R1), 0(RSP)
	STP   (R2, R3), 16(RSP)
	STP   (R4, R5), 32(RSP)
	STP   (R6, R7), 48(RSP)
	STP   (R8, R9), 64(RSP)
	STP   (R10, R11), 80(RSP)
	STP   (R15, R16), 96(RSP)
	MRS   NZCV, R0
	STP   (R17, R0), 112(RSP)
	FSTPQ (F0, F1), (128+0)(RSP)
	FSTPQ (F2, F3), (128+32)(RSP)
	FSTPQ (F4, F5), (128+64)(RSP)
	FSTPQ (F6, F7), (128+96)(RSP)
	FSTPQ (F8, F9), (128+128)(RSP)
	FSTPQ (F10, F11), (128+160)(RSP)
	FSTPQ (F12, F13), (128+192)(RSP)
	FSTPQ (F14, F15), (128+224)(RSP)
	FSTPQ (F16, F17), (128+256)(RSP)
	FSTPQ (F18, F19), (128+288)(RSP)
	FSTPQ (F20, F21), (128+320)(RSP)
	FSTPQ (F22, F23), (128+352)(RSP)
	FSTPQ (F24, F25), (128+384)(RSP)
	FSTPQ (F26, F27), (128+416)(RSP)
	FSTPQ (F28, F29), (128+448)(RSP)
	FSTPQ (F30, F31), (128+480)(RSP)
	MOVD  R29, ZR // vet wants it read before it is set
	MOVD  $const_yieldRequest, R9
	MOVD  RSP, R16
	FIND_CONTROL(R16, R16)
	MOVD  (control_stubs+stubTable_toGo)(R16), R16
	CALL  (R16)
	FLDPQ (128+0)(RSP), (F0, F1)
	FLDPQ (128+32)(RSP), (F2, F3)
	FLDPQ (128+64)(RSP), (F4, F5)
	FLDPQ (128+96)(RSP), (F6, F7)
	FLDPQ (128+128)(RSP), (F8, F9)
	FLDPQ (128+160)(RSP), (F10, F11)
	FLDPQ (128+192)(RSP), (F12, F13)
	FLDPQ (128+224)(RSP), (F14, F15)
	FLDPQ (128+256)(RSP), (F16, F17)
	FLDPQ (128+288)(RSP), (F18, F19)
	FLDPQ (128+320)(RSP), (F20, F21)
	FLDPQ (128+352)(RSP), (F22, F23)
	FLDPQ (128+384)(RSP), (F24, F25)
	FLDPQ (128+416)(RSP), (F26, F27)
	FLDPQ (128+448)(RSP), (F28, F29)
	FLDPQ (128+480)(RSP), (F30, F31)
	LDP   112(RSP), (R17, R0)
	MSR   R0, NZCV
	LDP   0(RSP), (R0, R1)
	LDP   16(RSP), (R2, R3)
	LDP   32(RSP), (R4, R5)
	LDP   48(RSP), (R6, R7)
	LDP   64(RSP), (R8, R9)
	LDP   80(RSP), (R10, R11)
	LDP   96(RSP), (R15, R16)
	ADD   $(const_yieldFrame-8), RSP
	LDP.P 16(RSP), (R30, R29)
	CLREX // the guest may be between the halves of an exclusive access
	JMP   (R29)

#define FIND_STUB(symbol, field) \
	MOVD $symbol(SB), R0 \
	MOVD R0, field(R1)

// func findStubs(s *stubTable)
TEXT ·findStubs(SB), NOSPLIT, $0-8
	MOVD s+0(FP), R1
	FIND_STUB(·callGo, stubTable_callGo)
	FIND_STUB(toGo<>, stubTable_toGo)
	FIND_STUB(toGoWithIntegers<>, stubTable_toGoWithIntegers)
	FIND_STUB(·onPreempt, stubTable_onPreempt)
	FIND_STUB(runGuest<>, stubTable_runGuest)
	FIND_STUB(resumeGuest<>, stubTable_resumeGuest)
	RET
