// Debian's C library for WASI has no setjmp.h.
#pragma once

typedef struct {
  void *invocation;
  unsigned label;
  struct { void *env; int value; } thrown;
} jmp_buf[1];
__attribute__((returns_twice)) int setjmp(jmp_buf env);
_Noreturn void longjmp(jmp_buf env, int value);
