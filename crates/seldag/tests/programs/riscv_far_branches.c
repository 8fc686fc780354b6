// Branches of every length: compressed, plain, by way of a jump, and past the mebibyte that a jump reaches.
// only: riscv
volatile int passes = 3, visits;

#define LOOP(name, bytes)                                        \
  __attribute__((noinline)) int name(int n, int a, int b) {      \
    int taken = 0;                                               \
    for (int i = 0; i < n; i++) {                                \
      if (__builtin_expect(i != a, 1)) {                         \
        __asm__ volatile("jump 1f, t0; .space " #bytes "; 1:" ::: "t0"); \
        taken += b;                                              \
      }                                                          \
      visits = visits + 1;                                       \
    }                                                            \
    return taken;                                                \
  }

LOOP(compressed, 200)
LOOP(plain, 4000)
LOOP(jumping, 1040000)
LOOP(anywhere, 1100000)

int main(void) {
  int taken = compressed(passes, 1, 1) + plain(passes, 0, 10) + jumping(passes, 2, 100) + anywhere(passes, 1, 1000);
  return taken != 2222 || visits != 12;
}
