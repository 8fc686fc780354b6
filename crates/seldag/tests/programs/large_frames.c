// Locals, spills and arguments that lie farther apart than an offset reaches, with over-aligned and growing frames.
#include <stdarg.h>
#include <stdio.h>

volatile int one = 1;

__attribute__((noinline)) long touch(volatile char *bytes, long size) {
  bytes[0] = 3, bytes[size - 1] = 4;
  return bytes[0] + bytes[size - 1];
}

#define FRAME(name, size, align, growth)                                                                             \
  __attribute__((noinline)) double name(int a, int b, int c, int d, int e, int f, int g, int h, int i, double j, ...) { \
    _Alignas(align) volatile char big[size];                                                                         \
    volatile double scale[size / 8];                                                                                 \
    va_list rest;                                                                                                    \
    va_start(rest, j);                                                                                               \
    scale[size / 8 - 1] = j, big[size / 2] = i;                                                                      \
    long sum = touch(big, size) + growth + (unsigned long)big % align;                                               \
    return sum + a + b + c + d + e + f + g + h + big[size / 2] * scale[size / 8 - 1] + va_arg(rest, long long);      \
  }

FRAME(near_limit, 1000, 8, 0)
FRAME(past_limit, 2048, 8, 0)
FRAME(far, 300000, 8, 0)
FRAME(aligned, 5000, 4096, 0)
FRAME(growing, 5000, 8, touch(__builtin_alloca(one * 3000), 3000))
FRAME(both, 5000, 64, touch(__builtin_alloca(one * 3000), 3000))

__attribute__((noinline)) int leaf(int index) {
  volatile int words[3000];
  words[2999] = 7, words[index] = 5;
  return words[2999] + words[1];
}

int main(void) {
  double (*all[])(int, int, int, int, int, int, int, int, int, double, ...) = {near_limit, past_limit, far, aligned, growing, both};
  for (int n = 0; n < 6; n++) printf("%g\n", all[n * one](1, 2, 3, 4, 5, 6, 7, 8, 9 + n, 1.5, 1000ll));
  printf("%d\n", leaf(one));
}
