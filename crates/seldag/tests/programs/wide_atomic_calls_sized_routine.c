// An aligned atomic that the target lacks calls the routine for its size, which is the kind that firmware supplies.
// only: riscv32
typedef unsigned long long wide;
static volatile int calls;

wide own_add(volatile wide *place, wide step, int order) __asm__("__atomic_fetch_add_8");
wide own_add(volatile wide *place, wide step, int order) {
  wide old = *place;
  *place = old + step;
  calls++;
  return old;
}

wide counter = 40;

int main(void) {
  __atomic_fetch_add(&counter, 2, __ATOMIC_SEQ_CST);
  return counter != 42 ? 2 : calls != 1;
}
