// Arguments in registers, pairs and on the stack; structs by value; variadic, indirect and tail calls.
#include <stdarg.h>
#include <stdio.h>

#define CALLED __attribute__((noinline))
struct small { char bytes[3]; };
struct middle { int a; short b; };
struct large { long long words[40]; char tail; };

CALLED long long straddle(int a, long long b, int c, long long d, signed char e, long long f, unsigned short g, float h) {
  return a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + 17 * g + (int)h;
}

CALLED struct large change(struct small s, struct large l, struct middle m, struct large other) {
  l.words[39] += s.bytes[2] + m.b + other.words[1];
  l.tail = m.a + other.tail;
  return l;
}

CALLED static double sum(const char *kinds, va_list list) {
  double total = 0;
  for (; *kinds; kinds++) {
    total *= 2;
    if (*kinds == 'i') total += va_arg(list, int);
    if (*kinds == 'l') total += va_arg(list, long long);
    if (*kinds == 'd') total += va_arg(list, double);
    if (*kinds == 'm') total += va_arg(list, struct middle).b;
  }
  return total;
}

#define TWICE(last) \
  va_list list, copy; va_start(list, last); va_copy(copy, list); \
  double total = sum(kinds, list) + 3 * sum(kinds, copy); \
  va_end(list); va_end(copy); return total;
CALLED double after_one(const char *kinds, ...) { TWICE(kinds) }
CALLED double after_four(long long a, int b, const char *kinds, ...) { TWICE(kinds) }
CALLED double after_seven(int a, int b, int c, int d, int e, int f, const char *kinds, ...) { TWICE(kinds) }

static int odd(unsigned n);
static int (*volatile next)(unsigned) = odd;
CALLED static int even(unsigned n) { return n ? next(n - 1) : 1; }
CALLED static int odd(unsigned n) { return n ? even(n - 1) : 0; }

int main(void) {
  volatile int one = 1;
  printf("%lld\n", straddle(one, 1ll << 40, -3, -(1ll << 35), -5, 77, 65535, 2.5f));
  struct large l = {{1, 2, 3}, 4};
  l.words[39] = one;
  struct large r = change((struct small){{1, 2, 3}}, l, (struct middle){5, -6}, l);
  printf("%lld %d %lld\n", r.words[39], r.tail, l.words[39]);
#define TAIL "ildmiidl", one, 1ll << 33, 0.5, (struct middle){1, 9}, -4, 5, 6.25, -7ll
  printf("%.2f %.2f %.2f\n", after_one(TAIL), after_four(1, 2, TAIL), after_seven(1, 2, 3, 4, 5, 6, TAIL));
  printf("%d\n", even(1000 + one));
}
