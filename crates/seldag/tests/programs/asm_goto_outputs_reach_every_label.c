// The outputs of an asm goto are right on each edge, with many values live, and when a table leads to the label.
#if defined __hexagon__
#define CODE "%0 = add(%0,#1)\n p0 = cmp.eq(%0,#5)\n if (p0) jump %l[five]\n p0 = cmp.eq(%0,#9)\n if (p0) jump %l[nine]"
#define LOST "p0"
#define JUMP "jumpr %0"
#elif defined __x86_64__
#define CODE "inc %0\n cmp $5, %0\n je %l[five]\n cmp $9, %0\n je %l[nine]"
#define LOST "cc"
#define JUMP "jmp *%0"
#else
#define CODE "addi %0, %0, 1\n li t6, 5\n beq %0, t6, %l[five]\n li t6, 9\n beq %0, t6, %l[nine]"
#define LOST "t6"
#define JUMP "jr %0"
#endif

#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13) f(14) f(15) \
  f(16) f(17) f(18) f(19) f(20) f(21) f(22) f(23) f(24) f(25) f(26) f(27) f(28) f(29) f(30) f(31)
#define LOAD(n) long v##n = one + n;
#define STEP(n) v##n ^= x; sum += v##n;
volatile long one = 1;

__attribute__((noinline)) long by_asm(int use_asm) {
  long x = 0, sum = 0;
  EACH(LOAD)
  for (;;) {
    if (use_asm)
      __asm__ goto(CODE : "+r"(x) : : LOST : five, nine);
    else if (++x == 5)
      goto five;
    else if (x == 9)
      goto nine;
    sum += 3 * x;
  five:
    EACH(STEP)
  }
nine:
  EACH(STEP)
  return sum;
}

extern void *const __start_exits[];

__attribute__((noinline)) int by_table(int x) {
  __asm__ goto(".pushsection exits, \"aw\"\n .balign 8\n"
#if __SIZEOF_POINTER__ == 8
               ".quad %l[taken]\n"
#else
               ".long %l[taken]\n"
#endif
               ".popsection\n" JUMP : : "r"(__start_exits[0]) : : taken);
  return x + 1;
taken:
  return x * 7;
}

int main(void) { return (by_asm(one) != by_asm(!one)) + 2 * (by_table(one + 5) != 42); }
