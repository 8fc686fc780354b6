// Under strict floating point, each operation raises just its own exceptions and follows the rounding mode.
// cflags: -ffp-exception-behavior=strict -frounding-math -fno-math-errno -Xclang -fexperimental-strict-floating-point
// only: hexagon riscv64
#include <fenv.h>
#include <math.h>

#define RAISED(statement) (feclearexcept(FE_ALL_EXCEPT), (statement), fetestexcept(FE_ALL_EXCEPT))
#define CHECK(condition) if (!(condition)) return __LINE__

volatile int verdict, no;

#define COMPARES(name, type)                                 \
  static int name(void) {                                    \
    static volatile type nan = NAN, one = 1, two = 2;        \
    CHECK(RAISED(verdict = isless(nan, one)) == 0);          \
    CHECK(!verdict);                                         \
    CHECK(RAISED(verdict = isgreaterequal(one, nan)) == 0);  \
    CHECK(!verdict);                                         \
    CHECK(RAISED(verdict = islessgreater(nan, one)) == 0);   \
    CHECK(!verdict);                                         \
    CHECK(RAISED(verdict = nan != nan) == 0);                \
    CHECK(verdict);                                          \
    CHECK(RAISED(verdict = nan <= one) == FE_INVALID);       \
    CHECK(!verdict);                                         \
    CHECK(RAISED(verdict = one < two) == 0);                 \
    CHECK(verdict && isless(one, two) && !isless(two, one)); \
    return 0;                                                \
  }
COMPARES(compare_floats, float)
COMPARES(compare_doubles, double)
COMPARES(compare_long_doubles, long double)

__attribute__((noinline)) float square_if(int is_wanted, float value) { return is_wanted ? value * value : value; }

volatile float huge = 1e30f, near_one = 1.0001f, tiny = 1e-30f, out;
volatile long double wide = 2.5, whole;

static int round_in_each_mode(void) {
  CHECK(RAISED(out = square_if(no, huge)) == 0);
#if __riscv
  static volatile _Float16 half;
  CHECK(RAISED(half = near_one) == FE_INEXACT && half == 1);
  CHECK(RAISED(half = huge) == (FE_INEXACT | FE_OVERFLOW));
  CHECK(RAISED(half = tiny) == (FE_INEXACT | FE_UNDERFLOW) && half == 0);
  CHECK(RAISED(half = wide) == 0 && half == 2.5f);
  fesetround(FE_UPWARD);
  CHECK((half = near_one) == 0x1.004p0f && (half = -near_one) == -1 && (half = tiny) == 0x1p-24f);
  CHECK((half = no + 2049) == 2050);
  CHECK(RAISED(whole = __builtin_nearbyintl(wide)) == 0 && whole == 3);
  CHECK(RAISED(whole = __builtin_rintl(-wide)) == FE_INEXACT && whole == -2);
  fesetround(FE_TOWARDZERO);
  CHECK((half = huge) == 65504);
#endif
  return 0;
}

int main(void) {
  int line = compare_floats();
  line = line ? line : compare_doubles();
  line = line ? line : compare_long_doubles();
  return line ? line : round_in_each_mode();
}
