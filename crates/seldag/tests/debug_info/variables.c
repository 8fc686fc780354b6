// Prints where each variable is, and what a debugger needs to work that out: registers, and words of the frame.
#include <stdio.h>

#define SEE(variable) see(#variable, &variable)

__attribute__((noinline)) void see(const char *name, const void *address) {
  unsigned r27, *frame = __builtin_frame_address(0), *caller = __builtin_frame_address(1);
  __asm__ volatile("%0 = r27" : "=r"(r27));
  printf("%s %u R27=%u R29=%u R30=%u", name, (unsigned)address, r27, (unsigned)(frame + 2), (unsigned)caller);
  for (unsigned *word = frame + 2; word < caller; word++)
    printf(" %u=%u", (unsigned)word, *word);
  printf("\n");
}

struct large { int words[9]; };

int global = 1;
_Thread_local int first_of_thread = 1, second_of_thread = 2;

static inline __attribute__((always_inline)) void inlined(int passed) { SEE(passed); }

void plain(char small, long long wide, struct large copied) {
  static short kept;
  SEE(small), SEE(wide), SEE(copied), SEE(kept);
  for (int round = 0; round < 1; round++) {
    double nested = round;
    SEE(round), SEE(nested);
  }
  inlined(3);
}

void dynamic(int length, struct large beside) {
  int grown[length];
  SEE(length), SEE(beside), SEE(grown);
}

void aligned(struct large above) {
  _Alignas(64) char line[4];
  SEE(above), SEE(line);
}

void both(int count) {
  _Alignas(64) char fixed[4];
  char moving[count];
  SEE(count), SEE(fixed), SEE(moving);
}

struct large returned(void) {
  struct large result = {0};
  SEE(result);
  return result;
}

int main(void) {
  struct large large = returned();
  plain(1, 2, large), dynamic(5, large), aligned(large), both(7);
  SEE(global);
  see("second_of_thread", (void *)((char *)&second_of_thread - (char *)&first_of_thread));
}
