// What the driver in main.c shares with a file of kernels.
#include <stddef.h>
#include <stdint.h>

// A kernel is an external function that is never inlined, so that the compiler
// knows nothing of its arguments.
#define KERNEL __attribute__((noinline))

// Room for the longest kernel, at four channels to an element.
enum { CAPACITY = 17008 };

// Arrays of random values. Text is mostly ASCII words, and floats lie between -1 and 1.
struct arrays {
  uint8_t u8[CAPACITY];
  char text[CAPACITY];
  int16_t s16[CAPACITY];
  int32_t s32[CAPACITY];
  float f32[CAPACITY];
  double f64[CAPACITY];
};

// Kernels read a and b. They write out, or update it in place, or leave a value in result.
extern struct arrays a, b, out;
extern int64_t result;

struct benchmark {
  const char *name;
  int length;
  void (*call)(int length);
};

// The last has no name.
extern const struct benchmark benchmarks[];
