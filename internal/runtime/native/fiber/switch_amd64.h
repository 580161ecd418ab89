// The fields of layout.FuncRecord.
#define record_code 0
#define record_context 8
#define record_memory 16

#define control_goSP const_goSPOffset
#define control_runner const_runnerOffset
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

// CHECK_RUNNER records Go's stack pointer, and only then compares the thread or the goroutine
// with Beacon.Runner, so that the monitor cannot miss the guest.
#define CHECK_RUNNER(c, a, b) \
	MOVQ  SP, control_goSP(c)        \
	MOVQ  (TLS), a                   \
	MOVQ  control_threadOffset(c), b \
	TESTQ b, b                       \
	JEQ   4(PC)                      \
	MOVQ  (a)(b*1), a                \
	MOVQ  control_idOffset(c), b     \
	MOVQ  (a)(b*1), a                \
	CMPQ  a, control_runner(c)

// TO_GO_STACK also clears the upper parts of the vector registers, which would slow Go's own vector code.
#define TO_GO_STACK(c) \
	VZEROUPPER               \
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
