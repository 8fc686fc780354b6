// Saturating instructions stay between the code that clears usr's overflow flag and the code that reads it.
#include <hexagon_protos.h>

static volatile int sink;

__attribute__((noinline)) static int overflows(const int *terms, int count, int bias) {
  int status, sum = 0;
  __asm__ volatile("usr = %0" : : "r"(0) : "memory");
  for (int i = 0; i < count; i++) sum = Q6_R_add_RR_sat(sum, terms[i]);
  sum = Q6_R_add_RR_sat(Q6_R_mpy_RlRl(sum, 0) + bias, terms[0]);
  __asm__ volatile("%0 = usr" : "=r"(status) : "r"(sum) : "memory");
  sink = sum;
  return status & 1;
}

int main(void) {
  static int terms[] = {5, 0x7fffff00, 0x1000};
  volatile int two = 2, three = 3, greatest = 0x7fffffff;
  return overflows(terms, two, two) + 2 * !overflows(terms, three, two) + 4 * !overflows(terms, two, greatest);
}
