// A copying collector for stackmaps.tir. It walks the stack by frame pointers, looks
// up each return address in .llvm_stackmaps, and updates the roots listed there.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The section, as docs/reference/stackmaps.md describes it.
struct header { uint8_t version, reserved[3]; uint32_t functions, constants, records; };
struct function { uint64_t address, frame_size, records; };
struct location { uint8_t kind, reserved; uint16_t size, reg, reserved2; int32_t value; };
struct record { uint64_t id; uint32_t offset; uint16_t reserved, count; struct location locations[]; };
enum { DIRECT = 2, INDIRECT, CONSTANT, CONSTANT_INDEX };
#ifdef __aarch64__
enum { FRAME_POINTER = 29 };
#else
enum { FRAME_POINTER = 6 };
#endif
enum { LEADING = 3 }; // constants, of which the last counts the extra values

extern const char __LLVM_StackMaps[];
static const struct header *header;
static const struct function *functions;
static const uint64_t *constants;

// A frame is what a frame pointer points to. On x86-64 it lies just below the stack
// pointer that the caller had at the call. On arm64 no location needs that.
struct frame { struct frame *caller; uintptr_t return_address; };

// A real collector would sort the records once, or hash them.
static const struct record *record_of(const struct frame *callee) {
  const char *next = (const char *)(constants + header->constants);
  for (uint32_t i = 0; i < header->functions; i++) {
    for (uint64_t j = 0; j < functions[i].records; j++) {
      const struct record *r = (const struct record *)next;
      if (functions[i].address + r->offset == callee->return_address) return r;
      next += (sizeof *r + r->count * sizeof r->locations[0] + 7) / 8 * 8 + 8;
    }
  }
  return NULL; // the call has no live references
}

static void *address_of(const struct location *l, struct frame *callee) {
  return (char *)(l->reg == FRAME_POINTER ? callee->caller : callee + 1) + l->value;
}

struct node { struct node *left, *right; int64_t number; struct node *moved; };

enum { CAPACITY = 1024 };
static struct node spaces[2][CAPACITY], *space = spaces[0];
static size_t used;
static long collections, roots;
static struct frame *outermost;

static void forward(struct node **ref) {
  if (*ref == NULL) return;
  if ((*ref)->moved == NULL) {
    space[used] = **ref;
    (*ref)->moved = &space[used++];
  }
  *ref = (*ref)->moved;
}

static void collect(struct frame *frame) {
  struct node *old = space;
  space = spaces[++collections % 2];
  used = 0;
  for (; frame != outermost; frame = frame->caller) {
    const struct record *r = record_of(frame);
    if (r == NULL) continue;
    // Each reference is listed twice: as a base, and as a pointer derived from that.
    for (int i = LEADING + r->locations[LEADING - 1].value; i < r->count; i += 2, roots++)
      forward(address_of(&r->locations[i], frame));
  }
  for (size_t i = 0; i < used; i++) {
    forward(&space[i].left);
    forward(&space[i].right);
  }
  memset(old, 0xdb, sizeof spaces[0]); // so that a root which was missed shows
}

struct node *allocate(void) {
  collect(__builtin_frame_address(0));
  if (used == CAPACITY) abort();
  space[used] = (struct node){0};
  return &space[used++];
}

void inspect(void) {
  struct frame *frame = __builtin_frame_address(0);
  const struct record *r = record_of(frame);
  collect(frame);
  printf("call %" PRIu64 ": %zu nodes live; extra values:", r->id, used);
  for (int i = 0; i < r->locations[LEADING - 1].value; i++) {
    const struct location *l = &r->locations[LEADING + i];
    if (l->kind == CONSTANT_INDEX) {
      printf(" %#" PRIx64, constants[l->value]);
    } else if (l->size == 8) {
      printf(" %" PRId64, *(int64_t *)address_of(l, frame));
    } else {
      const int32_t *lanes = address_of(l, frame);
      printf(" (%d %d %d %d)", lanes[0], lanes[1], lanes[2], lanes[3]);
    }
  }
  printf("\n");
}

int64_t run(int64_t depth);

int main(void) {
  header = (const struct header *)__LLVM_StackMaps;
  functions = (const struct function *)(header + 1);
  constants = (const uint64_t *)(functions + header->functions);
  outermost = __builtin_frame_address(0);

  enum { DEPTH = 7 };
  int64_t sum = run(DEPTH);
  printf("sum %" PRId64 " after %ld collections, which updated %ld roots\n", sum, collections, roots);
  return sum == (2 << DEPTH) - DEPTH - 2 ? 0 : 1;
}
