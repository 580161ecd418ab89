// The test finds each line that it expects in a trace by its comment.
namespace shapes {
struct Box {
  int *cells;
  __attribute__((always_inline)) int at(int i) const {
    return cells[i]; // at
  }
};

template <class T> __attribute__((always_inline)) inline T twice(const Box &box, T i) {
  return 2 * box.at(i); // twice
}

__attribute__((noinline)) int area(Box box, int i) {
  return twice(box, i) + 1; // area
}

// The linker drops this, but not its debugging information.
int unused(Box box, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += twice(box, i * n) / (i + 1);
  return sum;
}
} // namespace shapes

extern "C" __attribute__((export_name("run"))) int run(int *cells, int i) {
  return shapes::area({cells}, i) + 1; // run
}
