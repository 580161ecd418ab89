// What clang's code needs to throw and catch, which Debian's libc++abi for WASI leaves out. It follows
// the Itanium C++ ABI and WebAssembly's tool conventions, for one thread and no exception specifications.
#include <cstdint>
#include <cstdlib>

namespace {

// The virtual functions of libc++abi's type descriptors.
struct Type {
  virtual ~Type();
  virtual void reserved1() const, reserved2() const;
  virtual bool can_catch(const Type *thrown, void *&object) const;
  const char *name;
};

// An Exception precedes the object that was thrown.
struct alignas(16) Exception {
  const Type *type;
  void *(*destroy)(void *);
  void *adjusted;  // the object as its handler sees it
  Exception *outer;
  int handlers;
  bool rethrown;
};

Exception *handled;  // the innermost

struct Reader {
  const uint8_t *at;
  int32_t leb(bool is_signed = false) {
    uint32_t value = 0, shift = 0;
    do value |= (*at & 127u) << shift, shift += 7;
    while (*at++ & 128);
    return is_signed && at[-1] & 64 ? value | ~0u << shift : value;
  }
};

bool catches(const Type *handler, Exception *e) {
  e->adjusted = e + 1;
  return !handler || handler->can_catch(e->type, e->adjusted);
}

}  // namespace

extern "C" {

struct {
  int32_t index;  // of the landing pad
  const uint8_t *table;
  int32_t selector;
} __wasm_lpad_context;

// Sets selector to the number of the first type in the landing pad's list that matches, or to 0.
int _Unwind_CallPersonality(Exception *e) {
  constexpr uint8_t omitted = 0xff;
  auto &pad = __wasm_lpad_context;
  Reader r{pad.table + 1};
  int32_t distance = *r.at++ == omitted ? 0 : r.leb();
  auto types = reinterpret_cast<const Type *const *>(r.at + distance);
  r.at++;
  int32_t length = r.leb(), action = 0;
  const uint8_t *actions = r.at + length;
  for (int i = 0; i <= pad.index; i++) r.leb(), action = r.leb();
  for (r.at = actions + action - 1; action != 0;) {
    pad.selector = r.leb(true);
    if (pad.selector > 0 && catches(types[-pad.selector], e)) return 0;
    action = Reader{r}.leb(true);
    r.at += action;
  }
  return pad.selector = 0;
}

void *__cxa_allocate_exception(size_t size) { return static_cast<Exception *>(malloc(sizeof(Exception) + size)) + 1; }
void __cxa_free_exception(void *object) { free(static_cast<Exception *>(object) - 1); }
void *__cxa_get_exception_ptr(Exception *e) { return e->adjusted; }

void __cxa_throw(void *object, const Type *type, void *(*destroy)(void *)) {
  Exception *e = static_cast<Exception *>(object) - 1;
  *e = {type, destroy, object};
  __builtin_wasm_throw(0, e);
}

void __cxa_rethrow() {
  handled->rethrown = true;
  __builtin_wasm_throw(0, handled);
}

void *__cxa_begin_catch(Exception *e) {
  if (e->handlers++ == 0) e->outer = handled, handled = e;
  e->rethrown = false;
  return e->adjusted;
}

void __cxa_end_catch() {
  Exception *e = handled;
  if (--e->handlers > 0) return;
  handled = e->outer;
  if (e->rethrown) return;
  if (e->destroy) e->destroy(e + 1);
  free(e);
}
}
