// Dense, sparse, ranged and 64-bit switches, and computed goto.
#include <stdio.h>

#define CALLED __attribute__((noinline))
static volatile int effects;
#define CASE(k) case k: effects += (int)(k) % 97 + 1; break;

CALLED static void dense(int x) { switch (x) { CASE(-2) CASE(-1) CASE(0) CASE(1) CASE(3) CASE(4) CASE(7) default: effects ^= 5; } }
CALLED static void sparse(unsigned x) {
  switch (x) { CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(100) CASE(250) CASE(70000) CASE(0x80000000u) CASE(0xffffffffu) }
}
CALLED static void narrow(signed char x) { switch (x) { CASE(-128) CASE(-3) CASE(-2) CASE(-1) CASE(0) CASE(1) CASE(127) } }
CALLED static void wide(long long x) {
  switch (x) { CASE(-1) CASE(0) CASE(1) CASE(2) CASE(3) CASE(1ll << 32) CASE((1ll << 32) + 1) CASE(-(1ll << 40)) }
}
CALLED static void sets(int c) {
  switch (c) { case ' ': case '\t': case '\n': case '\r': case 20: effects += 3; break; case 'a' ... 'z': effects *= 3; }
}

CALLED static int interpret(const unsigned char *code) {
  static const void *const handlers[] = {&&stop, &&increment, &&twice, &&again};
  int value = 0, turns = 3;
  goto *handlers[*code++];
increment: value++; goto *handlers[*code++];
twice: value *= 2; goto *handlers[*code++];
again: if (turns--) code -= 3; goto *handlers[*code++];
stop: return value;
}

int main(void) {
  static const long long bases[] = {0, 70000, 1ll << 31, 1ll << 32, -(1ll << 40)};
  for (int base = 0; base < 5; base++) {
    for (long long x = bases[base] - 130; x < bases[base] + 260; x++) {
      dense(x), sparse(x), narrow(x), wide(x), sets(x);
      effects &= 0xfffff;
    }
    printf("%d\n", effects);
  }
  printf("%d\n", interpret((const unsigned char[]){1, 1, 2, 3, 1, 0}));
}
