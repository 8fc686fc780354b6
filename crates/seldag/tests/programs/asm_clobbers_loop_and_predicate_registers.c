// Inline assembly may clobber all predicates at once, or the hardware loop's registers, inside a counted loop.
// only: hexagon
volatile int count = 10, yes = 1;

__attribute__((noinline)) int predicates(int a, int b, int *out) {
  _Bool less = a < b;
  if (less)
    out[0] = 1;
  __asm__ volatile("p3:0 = %0" : : "r"(0) : "p3:0", "memory");
  if (less)
    out[1] = 2;
  return less ? a : b;
}

__attribute__((noinline)) int loops(int n) {
  int sum = 0;
#pragma nounroll
  for (int i = 0; i < n; i++)
    __asm__("loop0(1f,#3)\n1: { %0 = add(%0,#1); nop }:endloop0" : "+r"(sum) : : "lc0", "sa0");
  return sum;
}

int main(void) {
  int out[2] = {0, 0};
  if (predicates(yes, count, out) != 1 || out[1] != 2)
    return 1;
  return loops(count) == 30 ? 0 : 2;
}
