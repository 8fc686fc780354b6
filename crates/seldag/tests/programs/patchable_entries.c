// A patchable function has its no-ops before and after its entry, and a section lists the first of them.
// only: riscv
#include <string.h>

#ifdef __riscv_compressed
#define NOP "\x01\x00"
#else
#define NOP "\x13\x00\x00\x00"
#endif
#define SIZE (sizeof NOP - 1)

extern char *const __start___patchable_function_entries[], *const __stop___patchable_function_entries[];
extern char *const __start_hooks[];

__attribute__((noinline, patchable_function_entry(1))) int triple(int x) { return 3 * x; }
__attribute__((noinline, patchable_function_entry(5, 2, "hooks"))) int sextuple(int x) { return 2 * triple(x); }
__attribute__((noinline, patchable_function_entry(0))) int exempt(int x) { return x; }

char *volatile first = (char *)triple, *volatile second = (char *)sextuple;
char *const *volatile list = __start___patchable_function_entries;

int main(void) {
  if (__stop___patchable_function_entries - list != 1 || list[0] != first || memcmp(first, NOP, SIZE))
    return 1;
  if (__start_hooks[0] != second - 2 * SIZE || memcmp(__start_hooks[0], NOP NOP NOP NOP NOP, 5 * SIZE))
    return 2;
  return !memcmp(second + 3 * SIZE, NOP, SIZE) || sextuple(exempt(7)) != 42;
}
