#include <stdio.h>

static unsigned long long fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

int main(int argc, char **argv) {
  unsigned n = 24 + argc;
  printf("Hello from Hexagon: fibonacci(%u) = %llu\n", n, fibonacci(n));
}
