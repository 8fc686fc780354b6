// only: x86_64
// A choice that becomes a branch gives the same, whichever way its test goes.
#include <stdio.h>

static int table[1024];

#define WALK(name, test)                                      \
  __attribute__((noinline)) static int name(int count) {      \
    int state = 0, sum = 0;                                   \
    for (int i = 0; i < count; i++) {                         \
      int found = table[state + (i & 255)];                   \
      state = found test ? i & 7 : (state + 3) & 511;         \
      sum += state;                                           \
    }                                                         \
    return sum;                                               \
  }

WALK(negative, < 0) WALK(not_negative, >= 0) WALK(equal, == 2) WALK(unequal, != 2)

int main(int argc, char **argv) {
  unsigned seed = argc;
  for (int i = 0; i < 1024; i++) table[i] = ((seed = seed * 69069 + 1) >> 29) - 1;
  int count = 998 + argc;
  printf("%d %d %d %d\n", negative(count), not_negative(count), equal(count), unequal(count));
}
