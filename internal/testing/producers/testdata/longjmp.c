// setjmp and longjmp, which LLVM turns into exceptions.
#include <stdio.h>
#include <stdlib.h>

#include "setjmp.h"

static jmp_buf outer, levels[8];

// Each level either takes a jump or lets it pass, with an array on the shadow stack.
static int descend(int level, int target) {
  volatile int own[level + 1];
  own[level] = level * level;
  int value = setjmp(levels[level]);
  if (value) return value + own[level];
  if (level == 7) longjmp(levels[target], 100 * target);
  return 2 * descend(level + 1, target) + own[level];
}

static int compare(const void *a, const void *b) {
  int difference = *(const int *)a - *(const int *)b;
  if (difference == 0 && a != b) longjmp(outer, *(const int *)a);
  return difference;
}

static __attribute__((noinline)) void fail_often(int i) {
  if (i % 3) longjmp(outer, i % 3);
}

static int find_duplicate(void) {
  static int numbers[] = {5, 3, 9, 42, 1, 8, 42, 7};
  int duplicate = setjmp(outer);
  if (!duplicate) qsort(numbers, 8, sizeof *numbers, compare);
  return duplicate;
}

// One setjmp returns thousands of times.
static double retry(void) {
  volatile double sum = 0;
  volatile int i = 0;
  switch (setjmp(outer)) {
    case 1: sum += i; break;
    case 2: sum *= 0.999;
  }
  while (++i < 3000) fail_often(i), sum += 0.5;
  return sum;
}

int main(void) {
  for (int target = 0; target < 8; target++) printf("to level %d: %d\n", target, descend(0, target));
  printf("out of qsort: %d\n", find_duplicate());
  printf("retries: %.6f\n", retry());
}
