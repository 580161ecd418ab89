// The held-out kernels. They check that tuning carries over to other loops, so whoever
// tunes the compiler must not read on, profile them or read their compiled code.
// They are reported by number, as their names would give them away.
#include <math.h>
#include <stdlib.h>

#include "loops.h"

// Pixels

KERNEL void premultiply(uint32_t *dst, const uint32_t *src, int width) {
  for (int x = 0; x < width; x++) {
    uint32_t pixel = src[x];
    uint32_t alpha = pixel >> 24;
    uint32_t red_blue = ((pixel & 0xff00ff) * alpha >> 8) & 0xff00ff;
    uint32_t green = ((pixel & 0xff00) * alpha >> 8) & 0xff00;
    dst[x] = alpha << 24 | red_blue | green;
  }
}

KERNEL void rgb_to_565(uint16_t *restrict dst, const uint8_t *restrict src, size_t pixels) {
  for (; pixels > 0; pixels--, src += 3) *dst++ = (src[0] >> 3) << 11 | (src[1] >> 2) << 5 | src[2] >> 3;
}

struct rgba {
  uint8_t red, green, blue, alpha;
};

KERNEL void tint(struct rgba *dst, const struct rgba *src, int width, struct rgba colour) {
  for (int x = 0; x < width; x++) {
    dst[x].red = src[x].red * colour.red >> 8;
    dst[x].green = src[x].green * colour.green >> 8;
    dst[x].blue = src[x].blue * colour.blue >> 8;
    dst[x].alpha = src[x].alpha;
  }
}

KERNEL void add_residual(uint8_t *dst, const uint8_t *prediction, const int16_t *residual, int count) {
  for (int i = 0; i < count; i++) {
    int value = prediction[i] + ((residual[i] + 32) >> 6);
    if (value < 0) value = 0;
    if (value > 255) value = 255;
    dst[i] = value;
  }
}

// Audio

KERNEL void scale_q15(int16_t *dst, const int16_t *src, size_t samples, int16_t volume) {
  while (samples--) *dst++ = (*src++ * volume + 0x4000) >> 15;
}

struct panner {
  const float *mono;
  float *stereo;
  size_t frames;
  float left, right;
};

KERNEL void pan(const struct panner *panner) {
  float left = panner->left, right = panner->right;
  for (size_t i = 0; i < panner->frames; i++) {
    float sample = panner->mono[i];
    panner->stereo[2 * i] = sample * left;
    panner->stereo[2 * i + 1] = sample * right;
  }
}

KERNEL void crossfade(float *restrict dst, const float *restrict from, const float *restrict to, int samples) {
  float step = 1.0f / samples;
  for (int i = 0; i < samples; i++) dst[i] = from[i] + (to[i] - from[i]) * (i * step);
}

// Conversions

KERNEL void to_fixed(int32_t *dst, const double *src, size_t count, double scale) {
  for (size_t i = 0; i < count; i++) dst[i] = (int32_t)(src[i] * scale + 0.5);
}

KERNEL void s16_to_f32(float *dst, const int16_t *src, int samples) {
  for (const int16_t *end = src + samples; src < end;) *dst++ = *src++ / 32768.0f;
}

// Text

KERNEL int differ_ignoring_case(const char *x, const char *y, size_t length) {
  unsigned char difference = 0;
  for (size_t i = 0; i < length; i++) {
    unsigned char p = x[i], q = y[i];
    if (p >= 'a' && p <= 'z') p -= 32;
    if (q >= 'a' && q <= 'z') q -= 32;
    difference |= p ^ q;
  }
  return difference;
}

KERNEL int count_code_points(const char *text, const char *end) {
  int count = 0;
  while (text < end) count += (*text++ & 0xc0) != 0x80;
  return count;
}

// Stencils

KERNEL void sobel_row(int16_t *dst, const uint8_t *above, const uint8_t *row, const uint8_t *below, int width) {
  for (int x = 1; x + 1 < width; x++) {
    dst[x] = above[x + 1] - above[x - 1] + 2 * (row[x + 1] - row[x - 1]) + below[x + 1] - below[x - 1];
  }
}

KERNEL void fir4(float *restrict dst, const float *restrict src, const float *restrict taps, size_t count) {
  for (size_t i = 0; i < count; i++) {
    dst[i] = taps[0] * src[i] + taps[1] * src[i + 1] + taps[2] * src[i + 2] + taps[3] * src[i + 3];
  }
}

// Sums

KERNEL int32_t dot_quantized(const uint8_t *inputs, const int8_t *weights, size_t count, int zero_point) {
  int32_t sum = 0;
  for (size_t i = 0; i < count; i++) sum += (inputs[i] - zero_point) * weights[i];
  return sum;
}

KERNEL uint64_t squared_error(const uint8_t *x, const uint8_t *y, int count) {
  uint64_t sum = 0;
  for (int i = 0; i < count; i++) {
    int difference = x[i] - y[i];
    sum += difference * difference;
  }
  return sum;
}

KERNEL uint32_t weak_checksum(const uint8_t *block, uint32_t length) {
  uint32_t sum = 0, weighted = 0;
  for (uint32_t i = 0; i < length; i++) {
    sum += block[i];
    weighted += (length - i) * block[i];
  }
  return (sum & 0xffff) | weighted << 16;
}

// Extremes and clamps

KERNEL int peak(const int16_t *samples, int count) {
  int loudest = 0;
  for (int i = 0; i < count; i++) {
    int level = abs(samples[i]);
    if (level > loudest) loudest = level;
  }
  return loudest;
}

KERNEL void limited_magnitude(float *dst, const float *real, const float *imaginary, int count, float limit) {
  for (int i = 0; i < count; i++) {
    float magnitude = sqrtf(real[i] * real[i] + imaginary[i] * imaginary[i]);
    dst[i] = magnitude < limit ? magnitude : limit;
  }
}

struct costs {
  int32_t *values;
  size_t count;
};

KERNEL void relax(struct costs *best, const struct costs *through, int32_t toll) {
  size_t count = best->count;
  for (size_t i = 0; i < count; i++) {
    int32_t cost = through->values[i] + toll;
    best->values[i] = cost < best->values[i] ? cost : best->values[i];
  }
}

// Bytes

KERNEL void swap_bytes(uint16_t *words, size_t count) {
  for (; count; count--, words++) *words = *words << 8 | *words >> 8;
}

static void call_01(int n) { premultiply((uint32_t *)out.u8, (const uint32_t *)a.u8, n); }
static void call_02(int n) { rgb_to_565((uint16_t *)out.s16, a.u8, n); }
static void call_03(int n) { tint((struct rgba *)out.u8, (struct rgba *)a.u8, n, (struct rgba){250, 200, 90, 255}); }
static void call_04(int n) { add_residual(out.u8, a.u8, a.s16, n); }
static void call_05(int n) { scale_q15(out.s16, a.s16, n, 23170); }
static void call_06(int n) { pan(&(struct panner){a.f32, out.f32, n, 0.8f, 0.6f}); }
static void call_07(int n) { crossfade(out.f32, a.f32, b.f32, n); }
static void call_08(int n) { to_fixed(out.s32, a.f64, n, 65536); }
static void call_09(int n) { s16_to_f32(out.f32, a.s16, n); }
static void call_10(int n) { result = differ_ignoring_case(a.text + 2, b.text, n); }
static void call_11(int n) { result = count_code_points(a.text + 7, a.text + 7 + n); }
static void call_12(int n) { sobel_row(out.s16, a.u8, a.u8 + n, a.u8 + 2 * n, n); }
static void call_13(int n) { fir4(out.f32, a.f32, b.f32, n); }
static void call_14(int n) { result = dot_quantized(a.u8, (const int8_t *)b.u8, n, 121); }
static void call_15(int n) { result = squared_error(a.u8, b.u8, n); }
static void call_16(int n) { result = weak_checksum(a.u8 + 1, n); }
static void call_17(int n) { result = peak(a.s16, n); }
static void call_18(int n) { limited_magnitude(out.f32, a.f32, b.f32, n, 1); }
static void call_19(int n) { relax(&(struct costs){out.s32, n}, &(struct costs){a.s32, n}, 1000); }
static void call_20(int n) { swap_bytes((uint16_t *)out.s16, n); }

const struct benchmark benchmarks[] = {
    {"h01", 3840, call_01}, {"h02", 4000, call_02}, {"h03", 3996, call_03}, {"h04", 4096, call_04},
    {"h05", 4410, call_05}, {"h06", 4096, call_06}, {"h07", 3969, call_07}, {"h08", 3001, call_08},
    {"h09", 4608, call_09}, {"h10", 3907, call_10}, {"h11", 4181, call_11}, {"h12", 4032, call_12},
    {"h13", 4000, call_13}, {"h14", 4096, call_14}, {"h15", 3960, call_15}, {"h16", 4090, call_16},
    {"h17", 4200, call_17}, {"h18", 4097, call_18}, {"h19", 3700, call_19}, {"h20", 4011, call_20},
    {0},
};
