// Constraints, modifiers, labels, sections and pseudo-instructions in inline and module assembly.
// only: riscv
#define CHECK(condition) \
  if (!(condition)) return __LINE__

__asm__(".globl twice; .type twice, @function\n"
        "twice: slli a0, a0, 1 # doubles\n ret\n"
        ".data; .align 3; table: .word 5, 6; .text");
long twice(long);

int word = 11;
volatile long seven = 7;

int main(void) {
  long result, other, input = seven;
  __asm__("add%i2 %0, %1, %2" : "=r"(result) : "r"(input), "rI"(-2048));
  CHECK(result == -2041);
  __asm__("add%i2 %0, %z1, %2" : "=r"(result) : "rJ"(0), "rI"(2048));
  CHECK(result == 2048);
  __asm__("li %0, 0x12345678; slli %1, %2, %3; sub %0, %0, %2" : "=&r"(result), "=&r"(other) : "r"(input), "K"(4));
  CHECK(result == 0x12345671 && other == 112);
  __asm__("lw %0, %1" : "=r"(result) : "m"(word));
  CHECK(result == 11);
  __asm__ volatile("1: auipc %0, %%pcrel_hi(%1+0); sw %2, %%pcrel_lo(1b)(%0)" : "=&r"(other) : "S"(&word), "r"(input) : "memory");
  CHECK(word == 7);
  __asm__("lw %0, table+4; la %1, table; lw %1, (%1)" : "=r"(result), "=r"(other));
  CHECK(result == 6 && other == 5);
  __asm__("li %0, 0; 1: addi %0, %0, 3; addi %1, %1, -1; bnez %1, 1b" : "=&r"(result), "+r"(input));
  CHECK(result == 21 && input == 0);
  __asm__(".insn r 0x33, 4, 0, %0, %1, %2" : "=r"(result) : "r"(seven), "r"(5L));
  CHECK(result == 2);

  register long argument __asm__("a0") = seven;
  __asm__("call twice; li s3, -1" : "+r"(argument) : : "ra", "s3");
  CHECK(argument == 14 && twice(4) == 8);
  int negative = -(int)seven;
  __asm__("sltz %0, %1" : "=r"(result) : "r"(negative));
  CHECK(result == 1);
  __asm__ goto("bltz %0, %l1" : : "r"(-seven) : : jumped);
  return __LINE__;
jumped:
#ifdef __riscv_atomic
  __asm__ volatile("amoadd.w.aqrl %0, %2, %1" : "=r"(result), "+A"(word) : "r"(3));
  CHECK(result == 7 && word == 10);
#endif
#ifdef __riscv_flen
  float root;
  __asm__("fsqrt.s %0, %1, rtz" : "=f"(root) : "f"(seven * 7.0f));
  CHECK(root == 7);
#endif
  return 0;
}
