// Constraints, modifiers, clobbers, packets, loops, labels, directives, `asm goto` and module assembly.
// only: hexagon
__asm__(".pushsection .data\n .p2align 2\n .globl table\n .type table, @object\n"
        "table: .word 7, 1 << 4, table_end - table, twice\n .half 0x1234\n .byte 'a', -1\n .asciz \"x;y\\n\"\n"
        "table_end: .size table, . - table\n .popsection\n"
        ".set SEVEN, 3 + 4\n"
        "twice: { r0 = asl(r0, #1); jumpr lr } // a local label\n"
        ".globl plus_seven\n plus_seven:\n { r0 = add(r0, #SEVEN)\n jump twice }\n");
extern struct { int seven, sixteen, size, (*twice)(int); short half; char a, minus, text[5]; } table;
int plus_seven(int);

#define CALLED __attribute__((noinline))
static int counter = 40;

CALLED static int sum_to(int n) {
  int sum;
  __asm__("{ loop0(1f, %1); %0 = #0; r7 = #0 }\n"
          "1: { r7 = add(r7, #1) }\n"
          "{ %0 = add(%0, r7) } :endloop0"
          : "=&r"(sum) : "r"(n) : "r7", "lc0", "sa0");
  return sum;
}

CALLED static int call_through(int x) {
  register int argument __asm__("r0") = x;
  __asm__ volatile("call %1" : "+r"(argument) : "i"(plus_seven) : "lr");
  return argument;
}

CALLED static int far_branch(int x) {
  __asm__("p0 = cmp.ge(%0, #5); if (p0) jump .Lfar%=\n .rept 20000\n %0 = add(%0, #1)\n .endr\n.Lfar%=:" : "+r"(x) :: "p0");
  return x;
}

CALLED static int exits(int x) {
  int doubled;
  __asm__ goto("%0 = add(%1, %1); p0 = cmp.eq(%1, #1); p1 = cmp.eq(%1, #2)\n if (p0) jump %l2\n if (p1) jump %l3"
               : "=&r"(doubled) : "r"(x) : "p0", "p1" : one, two);
  return doubled;
one: return doubled + 100;
two: return doubled + 200;
}

CALLED static long long pairs(long long x, float f, short s) {
  int bits;
  __asm__("{ %L0 = %H0; %H0 = %L0 }" : "+r"(x));
  __asm__("%0 = lsr(%1, #%2)" : "=r"(bits) : "r"(f), "n"(23));
  __asm__("%0 = sxth(%0)" : "+r"(s));
  __asm__ volatile("memw(%0) += #2" : "+m"(counter));
  return x + bits + s;
}

// The input arrives in r0, but may not stay there.
CALLED static int early_fixed(int x) {
  register int result __asm__("r0");
  __asm__("%0 = #1\n %0 = add(%0, %1)" : "=&r"(result) : "r"(x));
  return result;
}

// Every callee-saved register is clobbered, and the caller's values must survive.
CALLED static void clobber(void) {
  __asm__ volatile("r17:16 = #-1; r19:18 = #-1; r27:26 = #-1; r22 = ##123456" ::: "r16", "r17", "r18", "r19", "r22", "r26", "r27");
}

int main(void) {
  volatile int ten = 10;
  int a = ten + 1, b = ten * 3;
  clobber();
  int wrong = sum_to(ten) != 55 || call_through(ten) != 34 || far_branch(ten) != 10 || far_branch(ten - 9) != 20001;
  wrong |= early_fixed(ten) != 11;
  wrong |= (exits(ten - 9) != 102 || exits(ten - 8) != 204 || exits(ten) != 20) << 1;
  wrong |= (pairs(0x100000000ll * ten + 3, 1.0f, -4) != 0x300000000ll + 10 + 127 - 4 || counter != 42) << 2;
  wrong |= (table.seven != 7 || table.sixteen != 16 || table.size != 25 || table.twice(a) != 22 || b != 30) << 3;
  return wrong | (table.half != 0x1234 || table.a != 'a' || table.minus != 255 || table.text[1] != ';') << 4;
}
