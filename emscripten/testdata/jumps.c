// Jumps across frames that have setjmp calls of their own, through invoke functions
// of several signatures, and grows its memory.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static jmp_buf outer;

__attribute__((noinline)) static double mix(long long wide, float single, double twice, int jump) {
  volatile char frame[4096];
  frame[0] = jump;
  if (frame[0]) longjmp(outer, jump);
  return wide + (single + twice);
}

__attribute__((noinline)) static long long descend(int depth, int jump) {
  jmp_buf own;
  if (setjmp(own)) return -1;
  if (depth > 0) return descend(depth - 1, jump) + 1;
  return mix(1LL << 40, 0.5f, 1.5, jump);
}

int main(void) {
  // Unless each jump restores the stack pointer, this overruns the stack.
  volatile int jumps = 0;
  if (setjmp(outer)) jumps++;
  if (jumps < 1000) mix(0, 0, 0, 1);
  printf("%d jumps\n", jumps);

  int value = setjmp(outer);
  printf("setjmp gives %d\n", value);
  if (value == 0) {
    printf("%lld\n", descend(100, 0));
    descend(100, 7);
    puts("not reached");
  }

  size_t size = 64 << 20;
  volatile char *block = malloc(size);
  block[size - 1] = 'x';
  printf("grown, with %c at the end\n", block[size - 1]);
  return 0;
}
