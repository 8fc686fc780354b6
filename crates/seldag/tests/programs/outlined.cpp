// Functions that repeat each other are outlined under `minsize`: leaves, code between calls, stack
// arguments, and calls that throw.
#include <stdio.h>

#define SMALL __attribute__((minsize, noinline))

static unsigned table[16];

#define STIR(x) (((x) ^ 1234) * 77 + ((x) >> 3 | 700) + table[(x) & 15])

template <int N> static SMALL unsigned leaf(unsigned x) {
  x = STIR(x);
  table[x & 15] = x;
  return x ^ N;
}

// So many values are live that the link register holds one.
template <int N> static SMALL unsigned crowded(volatile unsigned *p) {
  unsigned v0 = p[0], v1 = p[1], v2 = p[2], v3 = p[3], v4 = p[4], v5 = p[5], v6 = p[6], v7 = p[7];
  unsigned w0 = p[8], w1 = p[9], w2 = p[10], w3 = p[11], w4 = p[12], w5 = p[13], w6 = p[14];
  p[15] = STIR(w6) + N;
  p[0] = w6, p[1] = w5, p[2] = w4, p[3] = w3, p[4] = w2, p[5] = w1, p[6] = w0, p[7] = v7;
  p[8] = v6, p[9] = v5, p[10] = v4, p[11] = v3, p[12] = v2, p[13] = v1, p[14] = v0;
  return p[15];
}

static SMALL unsigned many(unsigned a, unsigned b, unsigned c, unsigned d, unsigned e, unsigned f,
                           unsigned g, unsigned h, unsigned i, unsigned j) {
  if ((a + table[0]) % 5 == 0) throw a;
  return a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f + 13 * g + 17 * h + 19 * i + 23 * j;
}

static volatile unsigned first = 100;

template <int N> static SMALL unsigned caller(unsigned x) {
  unsigned f = first;
  try {
    return many(x, f, f + 200, f + 300, f + 400, f + 500, f + 600, f + 700, f + 800, f + 900) + N;
  } catch (unsigned thrown) {
    return thrown + x * N;
  }
}

int main() {
  unsigned sum = 0;
  for (unsigned round = 0; round < 40; round++) {
    sum = leaf<1>(sum + round);
    sum = leaf<2>(sum);
    sum = leaf<3>(sum);
    sum += crowded<1>(table);
    sum += crowded<2>(table);
    sum += caller<1>(sum);
    sum += caller<2>(sum);
    sum += caller<3>(sum);
  }
  printf("%u\n", sum);
}
