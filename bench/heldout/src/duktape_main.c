/* Runs the JavaScript on standard input, and prints its value. */
#include "duktape.h"
#include "util.h"

int main(void) {
  static char script[1 << 16];
  size_t size = fread(script, 1, sizeof script, stdin);
  CHECK(size < sizeof script);
  duk_context *context = duk_create_heap_default();
  CHECK(context && duk_peval_lstring(context, script, size) == 0);
  puts(duk_safe_to_string(context, -1));
  duk_destroy_heap(context);
}
