// Threads from wasi-threads that contend for memory. What is printed does not
// depend on how they interleave. Debian's C library has no threads, so none is used.
#include <stdatomic.h>

#include "print.h"

enum { THREADS = 4, ROUNDS = 5000, PHASES = 20, RING = 8 };

__attribute__((import_module("wasi"), import_name("thread-spawn"))) int thread_spawn(void *thread);
void __wasm_init_tls(void *block);

typedef struct {
  char *stack_top;
  unsigned number;
  _Alignas(16) char locals[64], stack[1 << 14];
} Thread;

// A new instance starts with the main thread's stack pointer, so this uses no stack.
__attribute__((naked, export_name("wasi_thread_start"))) void thread_start(int id, Thread *thread) {
  __asm__(".globaltype __stack_pointer, i32\n"
          ".functype thread_main (i32) -> ()\n"
          "local.get 1\n i32.load 0\n global.set __stack_pointer\n"
          "local.get 1\n call thread_main\n return");
}

static void wait_while(atomic_int *word, int value) {
  while (*word == value) __builtin_wasm_memory_atomic_wait32((int *)word, value, -1);
}
static void wake(atomic_int *word, unsigned count) { __builtin_wasm_memory_atomic_notify((int *)word, count); }

enum { FREE, HELD, CONTENDED };
static void lock(atomic_int *mutex) {
  if (atomic_compare_exchange_strong(mutex, &(int){FREE}, HELD)) return;
  while (atomic_exchange(mutex, CONTENDED) != FREE) wait_while(mutex, CONTENDED);
}
static void unlock(atomic_int *mutex) {
  if (atomic_exchange(mutex, FREE) == CONTENDED) wake(mutex, 1);
}

static void barrier(void) {
  static atomic_int arrived, generation;
  int mine = generation;
  if (++arrived < THREADS) return wait_while(&generation, mine);
  arrived = 0, generation++;
  wake(&generation, -1);
}

// The narrow counters are neighbours, so that too wide an access would lose updates.
static struct {
  _Atomic uint8_t up8, down8;
  _Atomic uint16_t up16;
  _Atomic uint32_t xor32;
  _Atomic uint64_t up64, bits, product;
} counters = {.product = 1};
static atomic_int mutex, finished, produced, consumed;
static uint64_t guarded, stencil[2][THREADS], ring[RING], own_sums[THREADS];
static _Thread_local volatile uint64_t own_sum = 1000;

static void contend(unsigned me) {
  for (uint32_t i = 1; i <= ROUNDS; i++) {
    counters.up8 += me + 1, counters.down8 -= 3, counters.up16 += i;
    counters.xor32 ^= i * 2654435761u << me, counters.up64 += (uint64_t)i << 31;
    counters.bits |= 3ull << (me * 16 + i % 15), counters.bits &= ~(1ull << (me * 16 + i % 7));
    for (uint64_t old = counters.product; !atomic_compare_exchange_weak(&counters.product, &old, old * (2 * i + 1));) {
    }
    lock(&mutex);
    guarded += i * (me + 1);
    unlock(&mutex);
    own_sum += me;
  }
}

__attribute__((used)) void thread_main(Thread *thread) {
  unsigned me = thread->number;
  __wasm_init_tls(thread->locals);
  barrier();
  contend(me);
  for (int phase = 0; phase < PHASES; phase++) {
    stencil[~phase & 1][me] = stencil[phase & 1][(me + 1) % THREADS] * 31 + stencil[phase & 1][me] + me;
    barrier();
  }
  for (int i = 0; me == 0 && i < ROUNDS; i++) {
    wait_while(&consumed, i - RING);
    ring[i % RING] = (uint64_t)i * i;
    atomic_thread_fence(memory_order_seq_cst);
    produced++, wake(&produced, 1);
  }
  own_sums[me] = own_sum;
  finished++, wake(&finished, 1);
}

void _start(void) {
  static Thread threads[THREADS];
  for (unsigned i = 0; i < THREADS; i++) {
    threads[i].stack_top = threads[i].stack + sizeof threads[i].stack, threads[i].number = i;
    if (thread_spawn(&threads[i]) <= 0) __builtin_trap();
  }
  uint64_t received = 0;
  for (int i = 0; i < ROUNDS; i++) {
    wait_while(&produced, i);
    received = received * 33 + ring[i % RING];
    consumed++, wake(&consumed, 1);
  }
  for (int seen; (seen = finished) < THREADS;) wait_while(&finished, seen);

  report("up8", counters.up8), report("down8", counters.down8), report("up16", counters.up16);
  report("xor32", counters.xor32), report("up64", counters.up64), report("bits", counters.bits);
  report("product", counters.product), report("guarded", guarded), report("received", received);
  for (int i = 0; i < THREADS; i++) report("stencil", stencil[0][i]), report("thread-local", own_sums[i]);
  report("main thread's", own_sum);
  report("wait for another value", __builtin_wasm_memory_atomic_wait64((long long *)&guarded, 0, -1));
  report("wait until timeout", __builtin_wasm_memory_atomic_wait32((int *)&finished, THREADS, 1000));
}
