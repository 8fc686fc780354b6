// Outside Linux, unnamed arguments all go on the stack, and a `va_list` is one pointer.
// cflags: --target=hexagon-unknown-elf
// only: hexagon
typedef __builtin_va_list va_list;

__attribute__((noinline)) long long weigh(int count, ...) {
  va_list list, copy;
  __builtin_va_start(list, count);
  __builtin_va_copy(copy, list);
  long long total = __builtin_va_arg(copy, int);
  while (count--) {
    total = 10 * total + __builtin_va_arg(list, int);
    total = 10 * total + __builtin_va_arg(list, long long);
  }
  return total;
}

int main(void) { return weigh(4, 1, 2ll, 3, 4ll, 5, 6ll, 7, 8ll) != 112345678; }
