// Data on both sides of the 4 GiB mark, and calls through a 64-bit table. Few pages are touched.
#include <stddef.h>

#include "print.h"

#define MARK (1ul << 32)
enum { PAGE = 1 << 16, KEYS = 3000 };

typedef struct Node {
  struct Node *child[2];
  uint64_t key;
} Node;

static uint64_t random(void) {
  static uint64_t state = 88172645463325252;
  return state ^= state << 13, state ^= state >> 7, state ^= state << 17;
}

// Successive nodes have addresses that differ in bit 32 alone.
static Node *insert(Node *tree, uint64_t key) {
  static size_t count;
  if (!tree) {
    tree = (Node *)(MARK / 4096 + count % 2 * MARK) + count / 2;
    *tree = (Node){.key = key}, count++;
  } else {
    tree->child[key > tree->key] = insert(tree->child[key > tree->key], key);
  }
  return tree;
}

static uint64_t fold(const Node *tree, uint64_t (*step)(uint64_t, const Node *), uint64_t state) {
  return tree ? fold(tree->child[1], step, step(fold(tree->child[0], step, state), tree)) : state;
}
static uint64_t hash_key(uint64_t hash, const Node *node) { return hash * 1099511628211 ^ node->key; }
static uint64_t count_high(uint64_t count, const Node *node) { return count + ((size_t)node >= MARK); }
static uint64_t (*volatile steps[])(uint64_t, const Node *) = {hash_key, count_high};

static uint64_t hash_bytes(const uint8_t *bytes, size_t n) {
  uint64_t hash = 0;
  while (n--) hash = hash * 131 + *bytes++;
  return hash;
}

void _start(void) {
  size_t pages = MARK / PAGE + 64;
  report("grown", __builtin_wasm_memory_grow(0, pages - __builtin_wasm_memory_size(0)) != -1ul);
  report("pages", __builtin_wasm_memory_size(0));
  report("refused", __builtin_wasm_memory_grow(0, 1ul << 50));

  Node *tree = NULL;
  for (int i = 0; i < KEYS; i++) tree = insert(tree, random());
  for (int i = 0; i < 2; i++) report("fold", fold(tree, steps[i], 0));

  static volatile size_t span = 8192;
  uint8_t *across = (uint8_t *)(MARK - span / 2);
  __builtin_memset(across, 0xa5, span);
  for (size_t i = 0; i < span; i += 3) across[i] = random();
  __builtin_memmove(across + 7, across, span - 7);
  report("moved", hash_bytes(across, span));
  uint32_t *words = (uint32_t *)across;
  for (size_t i = 0, n = span / 4; i < n; i++) words[i] = words[i] * 7 + (uint32_t)i;
  report("vectorized", hash_bytes(across, span));

  typedef uint64_t __attribute__((aligned(1))) Unaligned;
  report("straddling", *(volatile Unaligned *)(MARK - 3));
  struct Wide { char gap[MARK + 16]; uint64_t field; } *volatile wide = (struct Wide *)64;
  report("far field", wide->field);
  *(volatile Unaligned *)(pages * PAGE - 8) = 0x0102030405060708;
  report("last byte", *(volatile uint8_t *)(pages * PAGE - 1));
}
