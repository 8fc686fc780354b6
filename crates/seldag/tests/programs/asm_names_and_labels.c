// `%=` is a number that a label can be made of, a symbol operand is its name in a string, and assembly may make calls.
#include <string.h>

#ifdef __hexagon__
#define JUMP "jump"
#define LINK "r31"
#elif defined __x86_64__
#define JUMP "jmp"
#define LINK "memory"
#else
#define JUMP "j"
#define LINK "ra"
#endif

__attribute__((used, noinline)) static void nothing(void) { __asm__ volatile(""); }

__attribute__((noinline)) int leaf(int x) {
  __asm__ volatile("call nothing" : : : LINK);
  __asm__ volatile(JUMP " 1%=f\n .word 0\n1%=:" : : "r"(x));
  __asm__ volatile(JUMP " %=f\n .word 0\n%=:" : : "r"(x));
  return x + 1;
}

static int counter;
extern __attribute__((visibility("hidden"))) const char name[];

int main(void) {
  __asm__(".pushsection .rodata\nname: .asciz \"%c0\"\n.popsection" : : "i"(&counter));
  return leaf(3) != 4 ? 1 : strcmp(name, "counter") ? 2 : 0;
}
