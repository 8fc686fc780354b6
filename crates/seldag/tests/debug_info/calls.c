// Prints return addresses, each with the frames that a symbolizer should find there, innermost first.
#include <stdio.h>

#define INLINE static inline __attribute__((always_inline))

__attribute__((noinline)) int note(const char *frames, int first, int second, int third) {
  printf("%p ", (char *)__builtin_return_address(0) - 1);
  printf(frames, first, second, third);
  return printf("\n");
}

INLINE int inner(int middle_line, int main_line) {
  return note("inner:%d middle:%d main:%d", __LINE__, middle_line, main_line) + 1;
}

INLINE int middle(int main_line) {
  int sum = inner(__LINE__, main_line);
  sum += note("middle:%d main:%d", __LINE__, main_line, 0);
  return sum * inner(__LINE__, main_line);
}

__attribute__((noinline, section(".text.apart"))) int apart(int count) {
  __asm__ volatile("nop");
  __asm__ volatile("");
  return count + note("apart:%d", __LINE__, 0, 0);
}

volatile int rounds = 2;

int main(void) {
  int sum = note("main:%d", __LINE__, 0, 0);
  for (int round = 0; round < rounds; round++) {
    sum += middle(__LINE__);
  }
  sum += middle(__LINE__);
  return apart(sum) == 0;
}
