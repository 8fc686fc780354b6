// x86's constraints and modifiers put each operand where the template expects it.
// only: x86_64
#include <stdint.h>
#include <stdio.h>

typedef float floats __attribute__((vector_size(16)));

static volatile uint64_t seed = 0x8877665544332211;
int table[4] = {10, 20, 30, 40};

__attribute__((used)) static int twice(int x) { return 2 * x; }

static void registers(uint64_t x) {
  uint64_t low, high;
  __asm__("mulq %3" : "=a"(low), "=d"(high) : "0"(x), "rm"(x + 1) : "cc");
  unsigned __int128 product;
  __asm__("mulq %2" : "=A"(product) : "a"(x), "r"(x + 1));
  printf("%lx %lx %lx %lx\n", low, high, (uint64_t)product, (uint64_t)(product >> 64));

  uint32_t word = x;
  uint16_t half = x;
  uint8_t byte = x;
  __asm__("xchg %b0, %h0; not %k0; inc %w0" : "+Q"(word));
  __asm__("rol %2, %0; neg %1" : "+r"(half), "+q"(byte) : "Ic"((uint8_t)3));
  __asm__("shl %b1, %q0" : "+R"(low) : "Jc"((int)(x & 7)));
  printf("%x %x %x %lx\n", word, half, byte, low);

  char to[8] = {0}, *end = to;
  const char *from = "copied";
  uint64_t count = 6;
  __asm__ volatile("rep movsb" : "+D"(end), "+S"(from), "+c"(count) : : "memory");
  register uint64_t r10 __asm__("r10") = x;
  __asm__("lea 1(%%r10), %0; xor %%ebx, %%ebx" : "=r"(high) : "r"(r10) : "rbx");
  printf("%s %d %lx\n", to, (int)(end - to), high);
}

static void constants_and_memory(uint64_t x) {
  uint64_t pair[2] = {x, x >> 8}, sum = x;
  __asm__("add %H1, %0; add %2, %0; and %3, %k0; sub $%c4, %0; add $%n4, %0; xor %5, %b0"
          : "+&r"(sum)
          : "o"(pair), "e"(-70000), "L"(0xffff), "K"(5), "N"(200));
  int element, old = 5;
  __asm__("movl %a1, %0" : "=r"(element) : "r"(&table[2]), "m"(table));
  __asm__ volatile("lock; xaddl %0, %1" : "+r"(old), "+m"(table[1]));
  printf("%lx %d %d %d\n", sum, element, old, table[1]);
}

static int has_bit(uint64_t x, uint64_t bit) {
  _Bool carry;
  __asm__("bt %2, %1" : "=@ccc"(carry) : "r"(x), "r"(bit));
  return carry;
}

static int is_zero(uint64_t x) {
  __asm__ goto("test %0, %0; jz %l1" : : "r"(x) : : zero);
  return 0;
zero:
  return 1;
}

static void conditions(uint64_t x) {
  long is_less, is_equal;
  __asm__("cmp %3, %2" : "=@ccl"(is_less), "=@ccz"(is_equal) : "r"(x), "r"(x >> 1));
  printf("%ld %ld %d %d %d %d\n", is_less, is_equal, has_bit(x, 0), has_bit(x, 1), is_zero(x),
         is_zero(x - seed));
}

static void floating(double x) {
  double root, sine, cosine, angle;
  float scaled;
  int rounded;
  floats lanes = {1, 2, 3, x};
  __asm__("sqrtsd %1, %0" : "=x"(root) : "xm"(x));
  __asm__("shufps $0x1b, %0, %0" : "+x"(lanes));
  // More rounds than the x87 stack has registers, so that one left behind would show.
  for (int round = 0; round < 10; round++) {
    __asm__ volatile("fsincos" : "=t"(cosine), "=u"(sine) : "0"(x));
    __asm__ volatile("fpatan" : "=t"(angle) : "0"(x), "u"(1.0) : "st(1)");
    __asm__ volatile("fmul %2, %0" : "=&t"(scaled) : "0"((float)x), "f"(x));
    __asm__ volatile("fistpl %0" : "=m"(rounded) : "t"(x) : "st");
    __asm__ volatile("fistl %0" : "=m"(rounded) : "t"(x));
  }
  long double precise = x + 1;
  __asm__("fsqrt" : "+t"(precise));
  printf("%.19Lg\n", precise);
  printf("%g %g %g %g %g %g %d\n", root, lanes[0], sine, cosine, angle, scaled, rounded);
}

__asm__(".pushsection .text.sum, \"ax\"\n"
        ".intel_syntax noprefix\n"
        ".globl sum_table\n"
        "sum_table: .cfi_startproc\n"
        "  push rbx; .cfi_adjust_cfa_offset 8; .cfi_offset rbx, -16\n"
        "  mov rbx, qword ptr [rip + table@GOTPCREL]\n"
        "  xor eax, eax\n"
        "again: add eax, dword ptr [rbx + 4*rdi - 4]\n"
        "  dec rdi\n"
        "  jnz again\n"
        "  pop rbx; .cfi_adjust_cfa_offset -8\n"
        "  mov edi, eax\n"
        "  jmp twice\n"
        ".cfi_endproc\n"
        ".att_syntax\n"
        ".popsection");
int sum_table(long count);

int main(void) {
  registers(seed);
  constants_and_memory(seed);
  conditions(seed);
  floating((seed & 15) + 1.25);
  printf("%d\n", sum_table(4));
}
