// Throwing through cleanups, catching by type, rethrowing, and values that live across throwing calls.
#include <stdio.h>

#define CALLED __attribute__((noinline))
struct Base { int code; };
struct Derived : Base {};
struct Noisy { int name; ~Noisy() { printf("~%d ", name); } };
struct Large { long long words[4]; };

CALLED Large risky(int kind) {
  Noisy inner{kind};
  if (kind == 1) throw 5;
  if (kind == 2) throw Derived{{7}};
  if (kind == 3) throw 2.5;
  return {{kind, 1ll << 40, 3, 4}};
}

CALLED int middle(int kind, int size) {
  Noisy outer{10 + kind};
  char *dynamic = (char *)__builtin_alloca(size);
  dynamic[size - 1] = kind;
  try {
    return risky(kind).words[0] + dynamic[size - 1];
  } catch (int number) {
    printf("int %d %d ", number, dynamic[size - 1]);
    throw;
  }
}

int main() {
  volatile int seed = 3;
  long long a = seed * 1000003ll, b = a * a;
  int c = seed + 1, d = seed << 9;
  for (int kind = 0; kind < 5; kind++) {
    try {
      c += middle(kind, 20 + d);
      d++;
    } catch (const Base &base) {
      a += base.code;
    } catch (int number) {
      b -= number;
    } catch (...) {
      d *= 2;
    }
    printf("%lld %lld %d %d\n", a, b, c, d);
  }
}
