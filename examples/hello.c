#include <stdio.h>

#ifdef __hexagon__
#define MACHINE "Hexagon"
#else
#define MACHINE "this machine"
#endif

static unsigned long long fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

int main(int argc, char **argv) {
  unsigned n = 24 + argc;
  printf("Hello from " MACHINE ": fibonacci(%u) = %llu\n", n, fibonacci(n));
}
