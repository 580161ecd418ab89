// Output for the programs that have no C library.
#pragma once
#include <stdint.h>

__attribute__((import_module("test"), import_name("put"))) void put(int byte);

static void put_decimal(uint64_t n) {
  if (n >= 10) put_decimal(n / 10);
  put('0' + n % 10);
}

static void report(const char *label, uint64_t n) {
  while (*label) put(*label++);
  put(' ');
  put_decimal(n);
  put('\n');
}
