// The fields of layout.FuncRecord.
#define record_code 0
#define record_context 8
#define record_memory 16

#define control_goSP const_goSPOffset
#define control_runner const_runnerOffset
#define guestSP (control_suspended+suspended_guestSP)
#define withVectors (control_suspended+suspended_withVectors)
#define saved (control_suspended+suspended_saved)

// FIND_CONTROL turns an address on a guest stack into that of its control block.
#define FIND_CONTROL(from, c) \
	ORR $(const_regionSize-1), from, c \
	SUB $(const_controlSize-1), c

// ROOM gives how far such an address is above the guard.
#define ROOM(from, room) \
	AND $(const_regionSize-1), from, room \
	SUB $const_guardSize, room

// CHECK_RUNNER records where Go is, and only then compares the thread or the goroutine
// with Beacon.Runner, so that the monitor cannot miss the guest.
#define CHECK_RUNNER(c) \
	MOVD RSP, R0                           \
	MOVD R0, control_goSP(c)               \
	MOVD LR, control_goBP(c)               \
	MOVD g, R0                             \
	LDP  control_threadOffset(c), (R1, R2) \
	CBZ  R1, 3(PC)                         \
	MOVD (R0)(R1), R0                      \
	MOVD (R0)(R2), R0                      \
	MOVD control_runner(c), R2             \
	CMP  R0, R2

#define TO_GO_STACK(c) \
	MOVD control_goSP(c), R17 \
	MOVD control_goBP(c), LR  \
	MOVD R17, RSP             \
	SUB  $8, R17, R29         \
	MOVD ZR, control_goSP(c)

#define LOAD_INTEGERS(c) \
	LDP   (control_integers+0)(c), (R0, R1) \
	LDP   (control_integers+16)(c), (R2, R3) \
	LDP   (control_integers+32)(c), (R4, R5) \
	LDP   (control_integers+48)(c), (R6, R7)

#define STORE_INTEGERS(c) \
	STP   (R0, R1), (control_integers+0)(c) \
	STP   (R2, R3), (control_integers+16)(c) \
	STP   (R4, R5), (control_integers+32)(c) \
	STP   (R6, R7), (control_integers+48)(c)

#define LOAD_VECTORS(c) \
	ADD   $control_vectors, c, R17 \
	FLDPQ 0(R17), (F0, F1) \
	FLDPQ 32(R17), (F2, F3) \
	FLDPQ 64(R17), (F4, F5) \
	FLDPQ 96(R17), (F6, F7)

#define STORE_VECTORS(c) \
	ADD   $control_vectors, c, R17 \
	FSTPQ (F0, F1), 0(R17) \
	FSTPQ (F2, F3), 32(R17) \
	FSTPQ (F4, F5), 64(R17) \
	FSTPQ (F6, F7), 96(R17)
