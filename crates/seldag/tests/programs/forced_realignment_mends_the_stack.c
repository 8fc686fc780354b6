// With -mstackrealign, a function that is entered with a misaligned stack still aligns its locals.
// only: riscv
// cflags: -mstackrealign
__attribute__((noinline)) long low_bits(void) {
  _Alignas(16) char room[16];
  char *volatile address = room;
  return (long)address & 15;
}

int main(void) {
  register long bits __asm__("a0");
  __asm__ volatile("addi sp, sp, -8\n call low_bits\n addi sp, sp, 8"
                   : "=r"(bits) : : "ra", "a1", "a2", "a3", "a4", "a5", "a6", "a7", "t0", "t1", "t2", "memory");
  return bits;
}
