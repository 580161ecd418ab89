// What LLVM calls in place of setjmp and longjmp. It miscompiles a file that also uses them.
#include "setjmp.h"

void __wasm_setjmp(jmp_buf env, unsigned label, void *invocation) { env->invocation = invocation, env->label = label; }
unsigned __wasm_setjmp_test(jmp_buf env, void *invocation) { return env->invocation == invocation ? env->label : 0; }
void __wasm_longjmp(jmp_buf env, int value) {
  enum { LONGJMP_TAG = 1 };
  env->thrown.env = env, env->thrown.value = value ? value : 1;
  __builtin_wasm_throw(LONGJMP_TAG, &env->thrown);
}
