// An empty asm can hide a value of two words from the optimiser, as constant-time code does with uint64_t on 32 bits.
#if __SIZEOF_POINTER__ == 8
typedef unsigned __int128 wide;
#else
typedef unsigned long long wide;
#endif

volatile wide input = (wide)3 << 8 * sizeof(long) | 4;

int main(void) {
  wide value = input;
  __asm__("" : "+r"(value));
#ifdef __riscv
  // Each is in an even register and the next, and the template names the low word.
  wide other = ~value;
  __asm__("addi %0, %0, 1" : "+R"(other), "+R"(value) : : "a1");
  if (other != ~input + 1)
    return 2;
#endif
  return value != input;
}
