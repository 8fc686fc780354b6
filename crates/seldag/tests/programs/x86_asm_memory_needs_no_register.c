// only: x86_64
// A template may take every register, and still have locals and globals as memory operands.
static long global[4] = {1, 2, 3, 4};

__attribute__((noinline)) static long crowded(long number) {
  long local[4] = {10, 20, number, 40}, sum;
  __asm__("movq %1, %%rax; addq %H1, %%rax; addq %2, %%rax; addq %H2, %%rax; movq %%rax, %0"
          : "=m"(sum)
          : "o"(*(long(*)[2])&local[2]), "o"(*(long(*)[2])&global[1])
          : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14",
            "r15");
  return sum;
}

__attribute__((noinline)) static void add_before(long *end) { __asm__("addq $5, %0" : "+m"(end[-2])); }

int main(int argc, char **argv) {
  add_before(global + 4);
  return crowded(argc) != 1 + 40 + 2 + 8;
}
