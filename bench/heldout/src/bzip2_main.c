/* Compresses text with the smallest and the largest blocks, and restores it. */
#include "bzlib.h"
#include "prose.h"

enum { SIZE = 1500000 };

void bz_internal_error(int code) { CHECK(code == 0); }

int main(void) {
  char *text = prose(SIZE), *packed = malloc(SIZE), *restored = malloc(SIZE);
  for (int level = 1; level <= 9; level += 8) {
    unsigned packed_size = SIZE, restored_size = SIZE;
    CHECK(BZ2_bzBuffToBuffCompress(packed, &packed_size, text, SIZE, level, 0, 0) == BZ_OK);
    CHECK(BZ2_bzBuffToBuffDecompress(restored, &restored_size, packed, packed_size, 0, 0) == BZ_OK);
    CHECK(restored_size == SIZE && memcmp(text, restored, SIZE) == 0);
    printf("level %d: %u bytes, %08x\n", level, packed_size, fnv(0, packed, packed_size));
  }
}
