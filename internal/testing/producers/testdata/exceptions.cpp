// C++ exceptions: matching, destructors, rethrowing, and values that live across a throw.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#define APART __attribute__((noinline))

struct Noisy {
  std::string name;
  ~Noisy() { printf("  ~%s\n", name.c_str()); }
};
struct Coded {
  int code;
};
struct Fault : std::runtime_error, Coded {
  explicit Fault(int code) : runtime_error("fault " + std::to_string(code)), Coded{code} {}
  ~Fault() override { printf("  ~Fault %d\n", code); }
};

APART void fail(int kind) {
  Noisy local{"local"};
  switch (kind) {
    case 0: throw 42;
    case 1: throw 2.5;
    case 2: throw "a pointer";
    case 3: throw Fault(3);
    case 4: throw std::out_of_range("out of range");
    case 5: throw 'c';
  }
}

void matching() {
  for (int kind = 0; kind < 7; kind++) {
    try {
      try {
        Noisy inner{"inner"};
        fail(kind);
        puts("nothing");
      } catch (int n) {
        printf("int %d\n", n);
      } catch (const Coded &base) {
        printf("second base %d\n", base.code);
      }
    } catch (double x) {
      printf("double %g\n", x);
    } catch (const char *text) {
      puts(text);
    } catch (const std::exception &e) {
      puts(e.what());
    } catch (...) {
      puts("something else");
    }
  }
}

APART void relay(int depth) {
  Noisy frame{"frame " + std::to_string(depth)};
  try {
    depth ? relay(depth - 1) : fail(3);
  } catch (Fault &fault) {
    fault.code += 10;
    if (depth == 2) throw Fault(fault.code * 2);
    throw;
  }
}

// Throws and catches while another exception unwinds the stack.
struct Careful {
  ~Careful() {
    try {
      fail(0);
    } catch (int n) {
      printf("in a destructor: %d\n", n);
    }
  }
};

struct HalfBuilt {
  Noisy first{"first member"};
  int second = (fail(4), 0);
  Noisy third{"third member"};
};

void report(const std::function<void()> &body) try {
  body();
} catch (const std::exception &e) {
  printf("caught %s\n", e.what());
}

APART uint64_t step(uint64_t x, int depth) {
  auto owned = std::make_unique<uint64_t>(x * 6364136223846793005 + 1442695040888963407);
  if (*owned >> 61 == 0) throw *owned;
  return depth ? step(*owned, depth - 1) ^ *owned : *owned;
}

// More values than registers change between the calls that may throw.
void pressure() {
  uint64_t a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, caught = 0;
  double x = 0.5, y = 1.5;
  for (int i = 0; i < 2000; i++) {
    try {
      a += step(h + i, 2), b ^= a, c += b >> 3, x += a & 255;
      d += step(c, 1), e ^= d, f += e >> 5, y += x / 1024;
      g += step(f, 3), h ^= g;
    } catch (uint64_t thrown) {
      caught++, h += thrown + a + b + c + d + e + f + g, x /= 2;
    }
  }
  printf("%llu caught, %llx %.4f %.4f\n", caught, a ^ b ^ c ^ d ^ e ^ f ^ g ^ h, x, y);
}

int main() {
  matching();
  report([] { relay(4); });
  report([] { Careful careful; fail(3); });
  report([] { std::make_unique<HalfBuilt>(); });
  report([] { (void)std::vector<int>(3).at(3); });
  report([] {
    std::vector<std::string> words{"pear", "fig", "plum", "lime", "fig", "date"};
    std::sort(words.begin(), words.end(), [](auto &a, auto &b) { return a == b ? throw std::logic_error(a + " twice") : a < b; });
  });
  pressure();
}
