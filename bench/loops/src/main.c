// Runs every kernel, or the one that is named, and prints a line for each:
// its name, the nanoseconds that a call takes, and a checksum.
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "loops.h"

enum {
  DURATION = 20 * 1000 * 1000, // nanoseconds for which a kernel is timed
  BATCH = 500 * 1000,          // nanoseconds from which reading the clock is negligible
};

_Alignas(16) struct arrays a, b, out;
int64_t result;

static uint32_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return *state >> 32;
}

static void fill(struct arrays *arrays, uint64_t seed) {
  static const char letters[64] = "eeeettaaooiinnsshhrrdlcumwfgypbvkzAETSIZ0159         ,.\n\t\"_\xc3\xa9\xa4@";
  for (int i = 0; i < CAPACITY; i++) {
    arrays->u8[i] = next_random(&seed);
    arrays->text[i] = letters[next_random(&seed) % sizeof letters];
    arrays->s16[i] = next_random(&seed);
    arrays->s32[i] = (int32_t)next_random(&seed) >> 11;
    arrays->f32[i] = (int32_t)next_random(&seed) * 0x1p-31f;
    arrays->f64[i] = (int32_t)next_random(&seed) * 0x1p-31;
  }
}

static uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
  return hash ^ hash >> 32;
}

// checksum covers all that a kernel may write, after a call of the full length and after
// short ones, so that a mistake in a loop's last few elements, or past them, shows too.
static uint64_t checksum(const struct benchmark *benchmark) {
  const int lengths[] = {3, 17, 64, 131, benchmark->length};
  uint64_t hash = 0;
  fill(&out, 3);
  result = 0;
  for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
    benchmark->call(lengths[i]);
    hash = mix(hash, result);
    for (size_t offset = 0; offset < sizeof out; offset += sizeof(uint64_t)) {
      uint64_t word;
      memcpy(&word, (char *)&out + offset, sizeof word);
      hash = mix(hash, word);
    }
  }
  return hash;
}

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * (int64_t)1000000000 + time.tv_nsec;
}

// nanoseconds_per_call returns the mean of the fastest batch of calls.
static double nanoseconds_per_call(const struct benchmark *benchmark) {
  double best = __builtin_inf();
  int calls = 1;
  for (int64_t spent = 0; spent < DURATION;) {
    int64_t start = now();
    for (int i = 0; i < calls; i++) benchmark->call(benchmark->length);
    int64_t elapsed = now() - start;
    spent += elapsed;
    double mean = (double)elapsed / calls;
    if (elapsed > 0 && mean < best) best = mean;
    if (elapsed < BATCH) calls *= 2;
  }
  return best;
}

int main(int argc, char **argv) {
  const char *wanted = argc > 1 ? argv[1] : NULL;
  int ran = 0;
  fill(&a, 1);
  fill(&b, 2);
  for (const struct benchmark *benchmark = benchmarks; benchmark->name; benchmark++) {
    if (wanted && strcmp(wanted, benchmark->name) != 0) continue;
    unsigned long long sum = checksum(benchmark);
    printf("%s %.1f %016llx\n", benchmark->name, nanoseconds_per_call(benchmark), sum);
    ran++;
  }
  if (ran == 0) {
    fprintf(stderr, "no kernel is named %s\n", wanted);
    return 1;
  }
  return 0;
}
