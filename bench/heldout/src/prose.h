/* Deterministic text, with the skewed vocabulary of a log or a book. */
#pragma once
#include "util.h"

/* Returns size bytes, and a zero behind them. */
static char *prose(size_t size) {
  enum { WORDS = 3000, LONGEST_ITEM = 64 };
  static char words[WORDS][12];
  for (int w = 0; w < WORDS; w++)
    for (int i = 0, n = 2 + rng() % 9; i < n; i++) words[w][i] = i % 2 ? "aeiou"[rng() % 5] : "tnshrdlcmwfgpb"[rng() % 14];
  char *text = malloc(size + LONGEST_ITEM), *at = text;
  CHECK(text);
  while (at < text + size) {
    uint32_t common = 1 + rng() % WORDS, n = rng();
    const char *word = words[rng() % common * common / WORDS];
    switch (rng() % 48) {
      case 0: at += sprintf(at, "%s@%s.org ", word, words[n % WORDS]); break;
      case 1: at += sprintf(at, "%u-%02u-%02u ", 1990 + n % 40, 1 + n / 40 % 12, 1 + n / 480 % 28); break;
      case 2: at += sprintf(at, "10.%u.%u.%u ", n & 255, n >> 8 & 255, n >> 16 & 511); break;
      case 3: at += sprintf(at, "(%s (%u)) ", word, n % 1000); break;
      case 4: case 5: case 6: at += sprintf(at, "%s.\n", word); break;
      default: at += sprintf(at, "%s ", word);
    }
  }
  text[size] = 0;
  return text;
}
