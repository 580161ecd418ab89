#include <stdio.h>
#include <stdlib.h>

// Each call prints a dot, so that a program which ends early is noticed.
void expect(long long got, long long want) {
  if (got != want) {
    printf("got %lld, want %lld\n", got, want);
    exit(1);
  }
  putchar('.');
}
