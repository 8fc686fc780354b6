// Code that is outlined from leaves, and code that is outlined with the call that it ends in.
#define APART __attribute__((noinline))
#define STIR(x) (((x) ^ 1234) * 77 + ((x) >> 3 | 700))

volatile unsigned sink;

APART unsigned first_leaf(unsigned x) { return STIR(x); }
APART unsigned second_leaf(unsigned x) { return STIR(x) ^ 1; }
APART unsigned third_leaf(unsigned x) { return STIR(x) ^ 2; }

APART void report(unsigned a, unsigned b, unsigned c) { sink = a + b + c; }

int main(void) {
  report(100, 200, 300);
  sink = first_leaf(sink);
  report(100, 200, 300);
  sink = second_leaf(sink);
  report(100, 200, 300);
  sink = third_leaf(sink);
  return 0;
}
