// Unwinds through a frame shape with the system's unwinder: on amd64 from each of its
// instructions, and on arm64 from each of its calls.

#include <signal.h>
#include <stdio.h>
#include <unwind.h>

// probe calls shape(0), with each register that C keeps set to 100 plus its DWARF number.
void probe(void);
extern char probed[];

#ifdef __x86_64__
static const int kept[] = {3, 6, 12, 13, 14, 15};
__asm__(".text; probe: push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15; push %rax;"
        "mov $103, %ebx; mov $106, %ebp; mov $112, %r12d; mov $113, %r13d; mov $114, %r14d; mov $115, %r15d;"
        "xor %edi, %edi; pushf; orl $0x100, (%rsp); popf;" // a signal after each instruction
        "call shape; probed: pushf; andl $~0x100, (%rsp); popf;"
        "pop %rax; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret");
#else
static const int kept[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 29};
__asm__(".text\n probe: stp x29, x30, [sp, -160]!\n"
        ".irp r, 19, 20, 21, 22, 23, 24, 25, 26, 27\n str x\\r, [sp, 16 * (\\r - 18)]\n mov x\\r, 100 + \\r\n .endr\n"
        "mov x29, 129\n mov w0, 0\n bl shape\n probed:\n"
        ".irp r, 19, 20, 21, 22, 23, 24, 25, 26, 27\n ldr x\\r, [sp, 16 * (\\r - 18)]\n .endr\n"
        "ldp x29, x30, [sp], 160\n ret");
#endif

static volatile int walks, arrivals, returned;

static _Unwind_Reason_Code step(struct _Unwind_Context *frame, void *unused) {
  int interrupted;
  if (_Unwind_GetIPInfo(frame, &interrupted) != (_Unwind_Ptr)probed) return _URC_NO_REASON;
  int right = 1;
  for (unsigned i = 0; i < sizeof kept / sizeof *kept; i++) right &= _Unwind_GetGR(frame, kept[i]) == 100u + kept[i];
  arrivals += right;
  returned = interrupted;
  return _URC_END_OF_STACK;
}

static void walk(int signal) {
  if (returned) return;
  walks++;
  _Unwind_Backtrace(step, 0);
}

void visit(int *p, int align, int n) {
#ifndef __x86_64__
  walk(0);
#endif
}

int main(void) {
  signal(SIGTRAP, walk);
  probe();
  printf("%d %d", walks, arrivals);
}
