// The return address is not the copy in the frame, which `allocframe` scrambles.
// only: hexagon
__attribute__((noinline)) void nothing(void) { __asm__ volatile(""); }

__attribute__((noinline)) void *who(void) {
  nothing();
  return __builtin_return_address(0);
}

__attribute__((noinline)) static void *once(unsigned key) {
  __asm__ volatile("c17 = %0" : : "r"(key) : "memory");
  void *volatile found = who();
  __asm__ volatile("c17 = %0" : : "r"(0) : "memory");
  return found;
}

volatile unsigned key = 0x55550000;

int main(void) { return once(0) != once(key); }
