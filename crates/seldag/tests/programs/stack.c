// Dynamic, over-aligned and very large stack objects, beside stack arguments; and `setjmp`.
#include <alloca.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define CALLED __attribute__((noinline))

CALLED static int fill(char *bytes, int count, int align, int a, int b, int c, int d, int e) {
  memset(bytes, a + e, count);
  return (uintptr_t)bytes % align + b + c + d;
}

CALLED static int dynamic(int count) {
  int total = 0;
  char *first = alloca(count);
  total += fill(first, count, 8, 1, 2, 3, 4, 5);
  for (int i = 1; i < 2000; i++) {
    char inner[i + count];
    total += fill(inner, i + count, 1, i, 0, 0, 0, 1) + inner[i];
  }
  return total + first[0] + first[count - 1];
}

CALLED static int aligned(int count, int b, int c, int d, int e, int f, int on_stack) {
  _Alignas(256) char fixed[300];
  _Alignas(64) char sized[count];
  int total = fill(fixed, 300, 256, 1, b, c, d, e) + fill(sized, count, 64, 2, f, 0, 0, 0);
  return total + fixed[299] + sized[0] + on_stack;
}

CALLED static int large(int index, int b, int c, int d, int e, int f, int on_stack) {
  volatile int near = 3;
  char far[200000];
  volatile short other[3] = {1, 2, 3};
  return fill(far, sizeof far, 1, 9, b, c, d, e) + far[index] + near + other[2] + f + on_stack;
}

static jmp_buf place;
CALLED static void leave(int depth) { depth ? leave(depth - 1) : longjmp(place, 7); puts("not reached"); }

CALLED static int jumps(int a, int b) {
  volatile int visits = 0;
  int kept = a * b;
  if (setjmp(place) == 7 && visits == 3) return kept + visits;
  visits++;
  leave(a);
  return -1;
}

int main(void) {
  volatile int n = 13;
  printf("%d %d %d %d\n", dynamic(n), aligned(n, 2, 3, 4, 5, 6, 7), large(199999, 2, 3, 4, 5, 6, n), jumps(n, 5));
}
