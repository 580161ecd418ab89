// Threads count in shared memory and write to one descriptor. Debian's
// wasi-libc has no pthreads, so this uses wasi-threads directly, and no stack.
#define IMPORT(module, name) __attribute__((import_module(module), import_name(name)))
#define EXPORT(name) __attribute__((export_name(name)))

struct iovec { const char *base; unsigned size; };
IMPORT("wasi", "thread-spawn") int spawn(void *argument);
IMPORT("wasi_snapshot_preview1", "fd_write") int fd_write(int, const struct iovec *, int, unsigned *);
IMPORT("wasi_snapshot_preview1", "proc_exit") _Noreturn void proc_exit(int);

enum { THREADS = 8, ROUNDS = 10000 };
static const struct iovec line[] = {{"wor", 3}, {"ked\n", 4}};
static struct worker { int id; unsigned written; } workers[THREADS];
static int ids[THREADS], total, finished;

EXPORT("wasi_thread_start") void thread(int id, struct worker *w) {
  w->id = id;
  for (int i = 0; i < ROUNDS; i++) __atomic_fetch_add(&total, 1, __ATOMIC_SEQ_CST);
  fd_write(1, line, 2, &w->written);
  __atomic_fetch_add(&finished, 1, __ATOMIC_SEQ_CST);
  __builtin_wasm_memory_atomic_notify(&finished, 1);
}

EXPORT("_start") void start(void) {
  for (int i = 0; i < THREADS; i++) ids[i] = spawn(&workers[i]);
  for (int n; (n = __atomic_load_n(&finished, __ATOMIC_SEQ_CST)) < THREADS;)
    __builtin_wasm_memory_atomic_wait32(&finished, n, -1);
  for (int i = 0; i < THREADS; i++)
    if (ids[i] <= 0 || ids[i] != workers[i].id || (i > 0 && ids[i] == ids[i - 1])) proc_exit(1);
  proc_exit(total == THREADS * ROUNDS ? 0 : 2);
}
