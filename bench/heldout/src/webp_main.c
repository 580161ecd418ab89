/* Encodes a drawn picture as lossy and as lossless WebP, and decodes both. */
#include "src/webp/decode.h"
#include "src/webp/encode.h"
#include "util.h"

enum { WIDTH = 1280, HEIGHT = 960, STRIDE = 3 * WIDTH, LOSSLESS_SIDE = 320 };

static uint8_t picture[HEIGHT][WIDTH][3];

/* Gradients under translucent discs, some of them grainy. */
static void draw(void) {
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      for (int c = 0; c < 3; c++) picture[y][x][c] = (x * (c + 1) + y * (3 - c)) / 20;
  for (int disc = 0; disc < 300; disc++) {
    int r = 8 + rng() % 60, cx = r + rng() % (WIDTH - 2 * r), cy = r + rng() % (HEIGHT - 2 * r);
    uint32_t colour = rng();
    for (int y = -r; y < r; y++)
      for (int x = -r; x < r; x++)
        for (int c = 0; c < 3 && x * x + y * y < r * r; c++) {
          uint8_t *p = &picture[cy + y][cx + x][c];
          *p = (*p + (colour >> 8 * c & 223) + (disc % 3 ? 0 : rng() & 31)) / 2;
        }
  }
}

static void decode(const char *label, uint8_t *file, size_t size) {
  int width, height;
  uint8_t *pixels = WebPDecodeRGB(file, size, &width, &height);
  CHECK(pixels);
  printf("%s: %zu bytes, pixels %08x\n", label, size, fnv(0, pixels, 3 * width * height));
  WebPFree(pixels);
  WebPFree(file);
}

int main(void) {
  draw();
  uint8_t *file;
  size_t size = WebPEncodeRGB(**picture, WIDTH, HEIGHT, STRIDE, 85, &file);
  decode("lossy", file, size);
  size = WebPEncodeLosslessRGB(**picture, LOSSLESS_SIDE, LOSSLESS_SIDE, STRIDE, &file);
  decode("lossless", file, size);
}
