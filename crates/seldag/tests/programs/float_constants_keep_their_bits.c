// Each constant that one instruction may load, its neighbours, and its negation.
#include <float.h>
#include <stdio.h>

#define CONSTANTS(X) \
  X(0x1p-17) X(0x1p-16) X(0x1p-15) X(0x1p-8) X(0x1p-7) X(0.0625) X(0.125) X(0.25) X(0.3125) \
  X(0.375) X(0.4375) X(0.5) X(0.625) X(0.75) X(0.875) X(1.0) X(1.125) X(1.25) X(1.5) X(1.75) X(2.0) \
  X(2.5) X(3.0) X(3.5) X(4.0) X(8.0) X(16.0) X(128.0) X(256.0) X(32768.0) X(65536.0) X(FLT_MIN) \
  X(DBL_MIN) X(__builtin_inf()) X(__builtin_nan(""))

__attribute__((noinline)) void show(float single, double wide) {
  union { float value; unsigned bits; } first = {single};
  union { double value; unsigned long long bits; } second = {wide};
  printf("%x %llx\n", first.bits, second.bits);
}

int main(void) {
#define SHOW(value) show(value, value); show(-(value), -(value));
  CONSTANTS(SHOW)
}
