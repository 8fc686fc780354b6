// Unnamed arguments are found after a register that a pair skipped, and after named stack arguments of 12 bytes.
#include <stdarg.h>

struct triple { int a, b, c; };

__attribute__((noinline)) int after_skipped_register(long long a, long long b, int c, long long d, ...) {
  va_list list;
  va_start(list, d);
  return va_arg(list, int);
}

__attribute__((noinline)) int after_odd_stack(struct triple x, int a, int b, int c, int d, int e, ...) {
  va_list list;
  va_start(list, e);
  return va_arg(list, struct triple).a;
}

int main(void) {
  return after_skipped_register(1, 2, 3, 4, 42) != 42 || after_odd_stack((struct triple){1, 2, 3}, 1, 2, 3, 4, 5, (struct triple){42}, 7) != 42;
}
