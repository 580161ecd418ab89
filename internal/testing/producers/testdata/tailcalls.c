// Chains of tail calls that are far longer than any stack is deep.
#include <inttypes.h>
#include <stdio.h>

#define TAIL __attribute__((musttail)) return
#define APART __attribute__((noinline))

// A virtual machine whose handlers jump to each other through the table.
typedef struct Op Op;
#define STATE const Op *pc, uint64_t *sp, uint64_t top, double sum
struct Op {
  uint64_t (*run)(STATE);
  int64_t operand;
};
#define GO(distance) TAIL pc[distance].run(pc + (distance), sp, top, sum)

static uint64_t cells[2];
static uint64_t push(STATE) { *sp++ = top, top = pc->operand; GO(1); }
static uint64_t load(STATE) { *sp++ = top, top = cells[pc->operand]; GO(1); }
static uint64_t store(STATE) { cells[pc->operand] = top, top = *--sp; GO(1); }
static uint64_t add(STATE) { top += *--sp; GO(1); }
static uint64_t multiply(STATE) { top *= *--sp; GO(1); }
static uint64_t tally(STATE) { sum += (double)(top >> 40) / 3; GO(1); }
static uint64_t halt(STATE) { return cells[1] ^ (uint64_t)sum; }
static uint64_t repeat(STATE) { cells[0]--; GO(cells[0] ? pc->operand : 1); }

Op program[] = {
    {push, 100000}, {store, 0}, {load, 1}, {push, 6364136223846793005}, {multiply}, {load, 0},
    {add},          {tally},    {store, 1}, {repeat, -7},               {halt},
};

static APART int is_odd(unsigned n);
static APART int is_even(unsigned n) {
  if (n == 0) return 1;
  TAIL is_odd(n - 1);
}
static APART int is_odd(unsigned n) {
  if (n == 0) return 0;
  TAIL is_even(n - 1);
}

// More arguments than registers, which change places on every call.
#define MANY                                                                                        \
  uint32_t n, uint64_t a, uint64_t b, uint32_t c, uint64_t d, uint32_t e, uint64_t f, uint64_t g,   \
      uint32_t h, uint64_t i, uint64_t j, uint64_t k, double p, float q, double r, double s, float t, \
      double u, double v, double w, double x, double y
APART uint64_t right(MANY);
uint64_t (*volatile far)(MANY) = right;
APART uint64_t left(MANY) {
  if (n == 0)
    return a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + 17 * g + 19 * h + 23 * i + 29 * j + 31 * k +
           (uint64_t)(p + 2 * q + 3 * r + 4 * s + 5 * t + 6 * u + 7 * v + 8 * w + 9 * x + 10 * y);
  TAIL far(n - 1, b, d, e, f, h, g, i, c + n, j, k, a * 3 + c, r, t, s, u, q, v, w, x, y, p + 0.25);
}
APART uint64_t right(MANY) { TAIL left(n, k, j, c, i, e, g, f, h, d, b, a, y, q, x, w, t, u, v, s, p, r); }

int main(void) {
  uint64_t stack[8];
  printf("machine %" PRIu64 "\n", program->run(program, stack, 0, 0));
  volatile unsigned n = 3000001;
  printf("even %d, odd %d\n", is_even(n), is_odd(n));
  printf("arguments %" PRIu64 "\n", left(n / 10, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
}
