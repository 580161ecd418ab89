// Calls each frame shape, and is called by it. It needs no library.

typedef __UINTPTR_TYPE__ address;

// shape returns 7 * n. Unless it is a leaf, it passes an address in its frame to visit.
int shape(int n);

static int faults;
static address top, trace;

__attribute__((noinline)) static address stack_pointer(void) {
  volatile char mark[16] __attribute__((aligned(16)));
  address at = (address)mark;
  __asm__("" : "+r"(at));
  return at;
}

void visit(int *p, int align, int n) {
  volatile int own[40];
  int before = align ? *p : 0;
  faults += align && (address)p % align != 0;
  faults += stack_pointer() % 16 != 0;
  trace = trace * 31 + (top - (address)p);
  trace = trace * 31 + (top - stack_pointer());
  for (int i = 0; i < 40; i++) own[i] = n + i;
  if (n > 0) faults += shape(n - 1) != 7 * (n - 1);
  for (int i = 0; i < 40; i++) faults += own[i] != n + i;
  faults += align && *p != before;
}

// check returns -1, or else a digest of where the frames were.
int check(void) {
  top = stack_pointer();
  faults += shape(9) != 63;
  faults += stack_pointer() != top;
  return faults ? -1 : trace & 0x7fffffff;
}

#ifndef __wasm__
int main(void) { return check() < 0; }
#endif
