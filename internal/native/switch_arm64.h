// The fields of layout.FuncRecord.
#define record_code 0
#define record_context 8
#define record_memory 16

#define guestSP (control_suspended+suspended_guestSP)
#define withVectors (control_suspended+suspended_withVectors)
#define saved (control_suspended+suspended_saved)

// FIND_CONTROL turns an address on a guest stack into that of its control block.
#define FIND_CONTROL(from, c) \
	ORR $(const_regionSize-1), from, c \
	SUB $(const_controlSize-1), c

// ROOM gives how far such an address is above the guard. It changes R10.
#define ROOM(from, c, room) \
	MOVD control_guard(c), R10             \
	AND  $(const_regionSize-1), from, room \
	SUB  R10, room

// The offset of a goroutine's thread, which Go's linker relies on too.
#define g_m 48

// CHECK_THREAD records where Go is, and only then compares the thread with the one that
// has checked in, so that the monitor cannot miss the guest. For checked code it is the
// goroutine that has.
#define CHECK_THREAD(c) \
	MOVD RSP, R0                 \
	MOVD R0, control_goSP(c)     \
	MOVD LR, control_goBP(c)     \
	MOVD control_thread(c), R2   \
	MOVD g_m(g), R0              \
	MOVD ·threadKeyIndex(SB), R1 \
	MOVD (R0)(R1<<3), R0         \
	CMP  g, R2                   \
	CCMP NE, R0, R2, $4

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
