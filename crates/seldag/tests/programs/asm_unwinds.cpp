// What a call in the middle of assembly throws is caught, and the handler sees the values that were live across it.
#ifdef __hexagon__
#define CODE "r0 = %1\n call fail_if\n %0 = add(r0,#1)"
#define LOST "r0", "r31"
#elif defined __x86_64__
#define CODE "mov %1, %%edi\n call fail_if\n lea 1(%%rdi), %0"
#define LOST "rdi"
#else
#define CODE "mv a0, %1\n call fail_if\n addi %0, a0, 1"
#define LOST "a0", "ra"
#endif

extern "C" [[gnu::used, gnu::noinline]] void fail() { throw 7; }

// It changes no other register unless it throws.
#ifdef __hexagon__
__asm__(".text\n .p2align 2\nfail_if: p3 = cmp.eq(r0,#0)\n if (p3) jumpr r31\n jump fail");
#define ALSO_LOST , "p3"
#elif defined __x86_64__
__asm__(".text\nfail_if: test %edi, %edi\n jnz fail\n ret");
#define ALSO_LOST
#else
__asm__(".text\n .p2align 2\nfail_if: bnez a0, 1f\n ret\n1: tail fail");
#define ALSO_LOST
#endif

volatile int seed = 10;

[[gnu::noinline]] int attempt(int fails) {
  int first = seed, second = seed * 3, result;
  try {
    __asm__ volatile(CODE : "=r"(result) : "r"(fails) : LOST ALSO_LOST, "memory", "unwind");
  } catch (int thrown) {
    return first + second + thrown;
  }
  return first + result;
}

int main() { return attempt(0) != 11 ? 1 : attempt(1) != 47 ? 2 : 0; }
