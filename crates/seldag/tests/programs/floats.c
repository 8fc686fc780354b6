// Float and double arithmetic, compares and conversions, with zeros, infinities and NaN.
// cflags: -ffp-contract=off
#include <math.h>
#include <stdio.h>

static volatile double values[] = {0.0, -0.0, 1.0, -1.5, 2.5, 0.1, 3e9, -123456.789, 1e15, INFINITY, -INFINITY, NAN};
#define COUNT (sizeof values / sizeof *values)

static void show(double x) { isnan(x) ? printf(" nan") : printf(" %a", x); }

#define CHECK(T) \
  __attribute__((noinline)) static void both_##T(T a, T b) { \
    show(a + b), show(a - b), show(a * b), show(a / b), show(-a), show(a < b ? a : b); \
    printf(" %d%d%d%d%d%d%d%d\n", a < b, a <= b, a == b, a != b, !(a > b), !(a >= b), islessgreater(a, b), isunordered(a, b)); \
  } \
  __attribute__((noinline)) static void one_##T(T a) { \
    show(fabs(a)), show(floor(a)), show(sqrt(fabs(a))), show((float)a), show(isnan(a) ? a : copysign(2, a)); \
    if (fabs(a) < 2e9) printf(" %d", (int)a), show((T)(int)a); \
    if (a >= 0 && a < 4e9) printf(" %u", (unsigned)a), show((T)(unsigned)a); \
    if (fabs(a) < 1e18) printf(" %lld", (long long)a), show((T)(long long)a), show((T)(unsigned long long)(long long)a); \
    printf(" %d%d%d\n", !!isinf(a), !!isfinite(a), !!isnormal(a)); \
  }

CHECK(float) CHECK(double)

int main(void) {
  for (unsigned i = 0; i < COUNT; i++) {
    one_float(values[i]), one_double(values[i]);
    for (unsigned j = 0; j < COUNT; j++) both_float(values[i], values[j]), both_double(values[i], values[j]);
  }
}
