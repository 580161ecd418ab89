/* Finds every match of some patterns with PCRE2's backtracking matcher. */
#include "pcre2.h"
#include "prose.h"

enum { SIZE = 900000 };

static const char *const patterns[] = {
    "[\\w.]+@\\w+\\.(?:com|org|net)",
    "\\b(\\d{4})-(0[1-9]|1[0-2])-(\\d\\d)\\b",
    "\\b(?:(?:25[0-5]|2[0-4]\\d|1?\\d?\\d)\\.){3}(?:25[0-5]|2[0-4]\\d|1?\\d?\\d)\\b",
    "\\b(\\w+)\\s+(?:\\w+\\s+){0,3}?\\1\\b",
    "\\((?:[^()]++|(?R))*\\)",
    "(?i)\\b(?=\\w*A)(?=\\w*E)(?!\\w*O)\\w{6,}",
    "(?m)^.*?(ta|ne|si|ho).*(?<![aeiou])\\.$",
    "(*UTF)(*UCP)\\b(\\p{L})\\p{Ll}*\\1\\b",
};

int main(void) {
  PCRE2_SPTR text = (PCRE2_SPTR)prose(SIZE);
  for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
    int error, count = 0, groups;
    PCRE2_SIZE where;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)patterns[i], PCRE2_ZERO_TERMINATED, 0, &error, &where, NULL);
    CHECK(code);
    pcre2_match_data *match = pcre2_match_data_create_from_pattern(code, NULL);
    PCRE2_SIZE *span = pcre2_get_ovector_pointer(match);
    uint32_t hash = 0;
    for (PCRE2_SIZE at = 0; (groups = pcre2_match(code, text, SIZE, at, PCRE2_NO_UTF_CHECK, match, NULL)) > 0; at = span[1])
      count++, hash = fnv(hash + groups, text + span[0], span[1] - span[0]);
    CHECK(groups == PCRE2_ERROR_NOMATCH);
    printf("%d matches, %08x: %s\n", count, hash, patterns[i]);
    pcre2_match_data_free(match);
    pcre2_code_free(code);
  }
}
