// Optimised locals that never live together share a slot, and accesses of their different types keep their order.
#include <stdint.h>
#include <string.h>

volatile uintptr_t first, second, third;
volatile int one = 1;

__attribute__((noinline, weak)) void *same(void *pointer) { return pointer; }

static inline __attribute__((always_inline)) int as_integers(int index) {
  int values[64];
  int *volatile hidden = values;
  int *pointer = hidden;
  pointer[index] = 5;
  first = (uintptr_t)values;
  return pointer[index * one];
}

static inline __attribute__((always_inline)) int as_shorts(int index) {
  short values[100];
  short *volatile hidden = values;
  short *pointer = hidden;
  pointer[2 * index] = 9;
  second = (uintptr_t)values;
  return pointer[2 * index * one];
}

__attribute__((noinline)) int in_turns(int index) {
  char outer[200];
  memset(same(outer), 1, sizeof outer);
  third = (uintptr_t)outer;
  int sum = 0;
  for (int trip = 0; trip < 3 * one; trip++)
    sum += as_integers(index) * as_shorts(index);
  return sum + ((char *)same(outer))[4];
}

__attribute__((noinline)) int nested(void) {
  int sum = 0;
  for (int trip = 0; trip < 2 * one; trip++) {
    char declared_early[32];
    {
      char inner[32];
      memset(same(inner), 2, sizeof inner);
      sum += inner[one];
    }
    memset(same(declared_early), 3, sizeof declared_early);
    sum += declared_early[one];
  }
  return sum;
}

int main(void) {
  if (in_turns(one) != 136 || nested() != 10)
    return 1;
#ifdef __OPTIMIZE__
  if (first != second)
    return 2;
#endif
  return first == third ? 3 : 0;
}
