// only: x86_64
// Every kind of operation on `long double`, and its ways through calls.
#include <complex.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#define APART __attribute__((noinline))

static volatile long double values[] = {
    0.0L, -0.0L, 1.0L, -2.5L, 1e-4940L, 3.141592653589793238L, 9223372036854775807.0L, 1e4000L,
    INFINITY, NAN,
};
enum { COUNT = sizeof values / sizeof *values };

static void show(long double value) {
  if (value != value) printf(" nan"); else printf(" %La", value);
}

APART long double sum(int count, ...) {
  va_list list;
  va_start(list, count);
  long double total = 0;
  while (count--) total = total * va_arg(list, int) + va_arg(list, long double);
  va_end(list);
  return total;
}

APART long double complex swap(long double real, char between, long double imaginary) {
  return __builtin_complex(imaginary + between, real);
}

__attribute__((weak)) long double counted(int *calls) { return ++*calls; }

APART void counts_last(int *calls) { counted(calls); }

// More values wait here than the x87's stack holds.
APART long double deep(long double x, long double y, double z) {
#define STEP(n, rest) (x * n - y) / (z + n) - (rest)
  return STEP(1, STEP(2, STEP(3, STEP(4, STEP(5, STEP(6, STEP(7, STEP(8, STEP(9, STEP(10, -y))))))))));
}

int main(void) {
  show(deep(values[5], values[3], 0.3));
  for (int i = 0; i < COUNT; i++) {
    long double x = values[i];
    for (int j = 0; j < COUNT; j++) {
      long double y = values[j];
      show(x + y), show(x - y), show(x * y), show(x / y), show(copysignl(x, y)), show(x < y ? x : y);
      printf(" %d%d%d%d%d%d%d%d\n", x < y, x <= y, x > y, x >= y, x == y, x != y,
             isunordered(x, y), islessgreater(x, y));
    }
    show(-x), show(fabsl(x)), show(sqrtl(fabsl(x))), show(floorl(x)), show(rintl(x));
    show((float)x), show((double)x), show((__float128)x * 2), show(ldexpl(x, 3));
    printf(" %d %d %d\n", fpclassify(x), !!isinf(x), !!signbit(x));
    if (fabsl(x) < 1e19L) printf("%lld %llu\n", (long long)x, (unsigned long long)(fabsl(x) * 2));
    if (fabsl(x) < 100) printf("%d %d %d\n", (int)x, (signed char)x, (int)(__int128)x);
  }
  static volatile unsigned long long integers[] = {0, 7, -1ull, 1ull << 63, 0x123456789abcdef1};
  for (int i = 0; i < 5; i++) {
    unsigned long long n = integers[i];
    show(n), show((long long)n), show((int)n), show((unsigned)n), show((unsigned __int128)n * n);
    printf("\n");
  }
  show(sum(3, 2, values[2], 3, values[3], 4, values[5]));
  long double complex pair = swap(values[3], 1, values[5]);
  show(creall(pair)), show(cimagl(pair));
  // Nine results that stayed on the x87's stack would overflow it.
  int calls = 0;
  for (int i = 0; i < 20; i++) counted(&calls), counts_last(&calls);
  show(counted(&calls) + values[2]);
  printf("\n");
}
