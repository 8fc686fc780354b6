// Thread-local models, long calls, constructors, aliases, a naked function, and the address of a dead block.
// flags: -mattr=+long-calls
#define CALLED __attribute__((noinline))
_Thread_local int near __attribute__((tls_model("local-exec"))) = 3;
extern _Thread_local long long far[4] __attribute__((tls_model("initial-exec"), weak));
_Thread_local long long far[4] = {1, 2, 3, 4};
static int order;

__attribute__((constructor(300))) static void second(void) { order = 10 * order + 2; }
__attribute__((constructor(200))) static void first(void) { order = 10 * order + 1; }

CALLED int bump(int i) { return near += far[i]++; }
int alias(int) __attribute__((alias("bump")));
CALLED int through_tail(int i) { return alias(i); }
extern int missing(void) __attribute__((weak));
#ifdef __riscv
__attribute__((naked)) int bare(int x) { __asm__("addi a0, a0, 5; ret"); }
#elif defined __x86_64__
__attribute__((naked)) int bare(int x) { __asm__("lea 5(%rdi), %eax; ret"); }
#else
__attribute__((naked)) int bare(int x) { __asm__("{ r0 = add(r0, #5); jumpr r31 }"); }
#endif

void *volatile kept;
CALLED void mark(void) {
  kept = &&never;
  return;
never:
  order = 0;
}

int main(void) {
  mark();
  return order != 12 || bump(3) != 7 || through_tail(3) != 12 || missing || bare(1) != 6 || !kept;
}
