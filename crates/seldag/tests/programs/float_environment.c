// Strict float operations keep their place among changes of the rounding mode; and the counters can be read.
// cflags: -ffp-model=strict
void set_rounding(int) __asm__("llvm.set.rounding");

__attribute__((noinline)) static float both_ways(float a, float b, float *up) {
  set_rounding(2);
  *up = a + b;
  int mode = __builtin_flt_rounds();
  set_rounding(3);
  float down = a + b;
  set_rounding(1);
  return mode == 2 ? down : 0;
}

int main(void) {
  volatile float one = 1, tiny = 0x1p-30f;
  float up, down = both_ways(one, tiny, &up);
  __builtin_prefetch(&up);
  unsigned long long before = __builtin_readcyclecounter();
  return up != 1 + 0x1p-23f || down != 1 || __builtin_flt_rounds() != 1 || __builtin_readcyclecounter() < before;
}
