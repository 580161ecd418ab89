// The kernels that may be profiled, and whose compiled code may be read.
#include <stdlib.h>

#include "loops.h"

// Pixels

KERNEL void rgba_to_gray(uint8_t *restrict gray, const uint8_t *restrict rgba, int width) {
  for (int x = 0; x < width; x++) {
    const uint8_t *pixel = rgba + 4 * x;
    gray[x] = (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2] + 128) >> 8;
  }
}

KERNEL void rgb_to_bgra(uint8_t *dst, const uint8_t *src, size_t pixels) {
  while (pixels--) {
    dst[0] = src[2];
    dst[1] = src[1];
    dst[2] = src[0];
    dst[3] = 255;
    src += 3;
    dst += 4;
  }
}

KERNEL void blend_plane(uint8_t *dst, const uint8_t *src, const uint8_t *alpha, int width) {
  for (int x = 0; x < width; x++) dst[x] = (src[x] * alpha[x] + dst[x] * (255 - alpha[x]) + 127) / 255;
}

struct plane {
  uint8_t *pixels;
  int width;
};

KERNEL void brighten(const struct plane *dst, const struct plane *src, int amount) {
  const uint8_t *from = src->pixels;
  uint8_t *to = dst->pixels;
  int width = src->width;
  for (int x = 0; x < width; x++) {
    int value = from[x] + amount;
    to[x] = value < 0 ? 0 : value > 255 ? 255 : value;
  }
}

// Audio

KERNEL void mix_s16(int16_t *dst, const int16_t *left, const int16_t *right, size_t samples) {
  for (size_t i = 0; i < samples; i++) {
    int sum = left[i] + right[i];
    if (sum > INT16_MAX) sum = INT16_MAX;
    if (sum < INT16_MIN) sum = INT16_MIN;
    dst[i] = sum;
  }
}

struct voice {
  const float *samples;
  int count;
  float gain;
};

KERNEL void add_voice(float *bus, const struct voice *voice) {
  for (int i = 0; i < voice->count; i++) bus[i] += voice->samples[i] * voice->gain;
}

KERNEL void stereo_to_mono(int16_t *restrict mono, const int16_t *restrict stereo, unsigned frames) {
  for (unsigned i = 0; i < frames; i++) mono[i] = (stereo[2 * i] + stereo[2 * i + 1]) / 2;
}

// Conversions

KERNEL void f32_to_s16(int16_t *dst, const float *src, int samples, float scale) {
  for (int i = 0; i < samples; i++) {
    float value = src[i] * scale;
    if (value > 32767.0f) value = 32767.0f;
    if (value < -32768.0f) value = -32768.0f;
    dst[i] = (int16_t)value;
  }
}

KERNEL void u8_to_f32(float *restrict dst, const uint8_t *restrict src, size_t count, float mean, float scale) {
  for (size_t i = 0; i < count; i++) dst[i] = (src[i] - mean) * scale;
}

// Text

KERNEL void to_lower(char *dst, const char *src, size_t length) {
  for (const char *end = src + length; src != end; src++) {
    char c = *src;
    *dst++ = c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
  }
}

KERNEL size_t count_lines(const char *text, size_t length) {
  size_t lines = 0;
  for (size_t i = 0; i < length; i++) {
    if (text[i] == '\n') lines++;
  }
  return lines;
}

// Stencils

KERNEL void blur_row(uint8_t *restrict dst, const uint8_t *restrict src, int width) {
  for (int x = 1; x < width - 1; x++) dst[x] = (src[x - 1] + 2 * src[x] + src[x + 1] + 2) >> 2;
}

KERNEL void heat_row(double *next, const double *row, int stride, int width, double rate) {
  for (int x = 1; x < width - 1; x++) {
    double around = row[x - 1] + row[x + 1] + row[x - stride] + row[x + stride];
    next[x] = row[x] + rate * (around - 4 * row[x]);
  }
}

// Sums

KERNEL int32_t dot_s16(const int16_t *x, const int16_t *y, int count) {
  uint32_t sum = 0;
  for (int i = 0; i < count; i++) sum += x[i] * y[i];
  return sum;
}

KERNEL unsigned sad_u8(const uint8_t *block, const uint8_t *reference, int count) {
  unsigned sum = 0;
  for (int i = 0; i < count; i++) sum += abs(block[i] - reference[i]);
  return sum;
}

KERNEL uint32_t sum_words(const uint32_t *words, size_t count) {
  uint64_t sum = 0;
  while (count--) sum += *words++;
  return (uint32_t)sum + (uint32_t)(sum >> 32);
}

// Extremes and clamps

struct range {
  int32_t low, high;
};

KERNEL struct range range_s32(const int32_t *values, size_t count) {
  struct range range = {INT32_MAX, INT32_MIN};
  for (size_t i = 0; i < count; i++) {
    if (values[i] < range.low) range.low = values[i];
    if (values[i] > range.high) range.high = values[i];
  }
  return range;
}

KERNEL void leaky_relu(float *dst, const float *src, int count, float slope) {
  for (int i = 0; i < count; i++) dst[i] = src[i] > 0 ? src[i] : src[i] * slope;
}

KERNEL void requantize(int8_t *restrict dst, const int32_t *restrict sums, int count, int multiplier, int shift) {
  for (int i = 0; i < count; i++) {
    int value = (sums[i] * multiplier + (1 << (shift - 1))) >> shift;
    dst[i] = value < -128 ? -128 : value > 127 ? 127 : value;
  }
}

// Bytes

KERNEL void xor_bytes(uint8_t *data, const uint8_t *key, size_t length) {
  const uint8_t *end = data + length;
  while (data < end) *data++ ^= *key++;
}

static void call_rgba_to_gray(int n) { rgba_to_gray(out.u8, a.u8, n); }
static void call_rgb_to_bgra(int n) { rgb_to_bgra(out.u8, a.u8, n); }
static void call_blend_plane(int n) { blend_plane(out.u8, a.u8, b.u8, n); }
static void call_brighten(int n) { brighten(&(struct plane){out.u8, n}, &(struct plane){a.u8, n}, 40); }
static void call_mix_s16(int n) { mix_s16(out.s16, a.s16, b.s16, n); }
static void call_add_voice(int n) { add_voice(out.f32, &(struct voice){a.f32, n, 0.3f}); }
static void call_stereo_to_mono(int n) { stereo_to_mono(out.s16, a.s16, n); }
static void call_f32_to_s16(int n) { f32_to_s16(out.s16, a.f32, n, 34000); }
static void call_u8_to_f32(int n) { u8_to_f32(out.f32, a.u8, n, 116.3f, 0.0175f); }
static void call_to_lower(int n) { to_lower(out.text, a.text + 3, n); }
static void call_count_lines(int n) { result = count_lines(a.text + 1, n); }
static void call_blur_row(int n) { blur_row(out.u8, a.u8, n); }
static void call_heat_row(int n) { heat_row(out.f64, a.f64 + n, n, n, 0.2); }
static void call_dot_s16(int n) { result = dot_s16(a.s16, b.s16, n); }
static void call_sad_u8(int n) { result = sad_u8(a.u8, b.u8 + 5, n); }
static void call_sum_words(int n) { result = sum_words((const uint32_t *)a.s32, n); }
static void call_leaky_relu(int n) { leaky_relu(out.f32, a.f32, n, 0.1f); }
static void call_requantize(int n) { requantize((int8_t *)out.u8, a.s32, n, 613, 22); }
static void call_xor_bytes(int n) { xor_bytes(out.u8, a.u8, n); }

static void call_range_s32(int n) {
  struct range range = range_s32(a.s32, n);
  result = range.high * (int64_t)INT32_MAX + range.low;
}

const struct benchmark benchmarks[] = {
    {"rgba_to_gray", 3840, call_rgba_to_gray},
    {"rgb_to_bgra", 4000, call_rgb_to_bgra},
    {"blend_plane", 4032, call_blend_plane},
    {"brighten", 3999, call_brighten},
    {"mix_s16", 4096, call_mix_s16},
    {"add_voice", 4410, call_add_voice},
    {"stereo_to_mono", 3675, call_stereo_to_mono},
    {"f32_to_s16", 4100, call_f32_to_s16},
    {"u8_to_f32", 4107, call_u8_to_f32},
    {"to_lower", 3971, call_to_lower},
    {"count_lines", 4213, call_count_lines},
    {"blur_row", 4096, call_blur_row},
    {"heat_row", 4002, call_heat_row},
    {"dot_s16", 4000, call_dot_s16},
    {"sad_u8", 4096, call_sad_u8},
    {"sum_words", 3750, call_sum_words},
    {"range_s32", 4001, call_range_s32},
    {"leaky_relu", 3136, call_leaky_relu},
    {"requantize", 4050, call_requantize},
    {"xor_bytes", 4093, call_xor_bytes},
    {0},
};
