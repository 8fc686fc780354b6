// Below the canary lie large arrays, then small ones, then variables whose address is taken.
// cflags: -fstack-protector-strong
__attribute__((noinline, weak)) int rise(void *taken, void *small, void *large) { return taken < small && small < large; }

__attribute__((noinline)) int fixed(void) {
  char large[64];
  long taken;
  short small[2];
  return rise(&taken, small, large);
}

__attribute__((noinline)) int variable(int size) {
  long taken;
  struct { int count; char text[100]; } large;
  char small[3], rest[size];
  return rise(&taken, small, &large) && rise(rest, small, &large);
}

volatile int one = 1;

int main(void) { return !fixed() + 2 * !variable(one); }
