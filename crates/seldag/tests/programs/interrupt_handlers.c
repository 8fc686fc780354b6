// only: riscv
// scalar: a handler that makes a call would have to save the vector registers.
// A handler is entered with a known value in every register, and must have them all back at its
// `mret` or `sret`. That traps in a user's program, which then looks at the registers.
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define APART __attribute__((noinline))
#define MACHINE __attribute__((interrupt("machine")))
#define INTEGERS "1,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#define FLOATS "0,2,3,4," INTEGERS

volatile long one = 1, runs;
volatile float three = 3, third;

APART void scribble(volatile char *bytes) {
  __asm__ volatile(".irp n,5,6,7,10,11,12,13,14,15,16,17,28,29,30,31\n li x\\n, 0\n .endr" ::: "t0",
                   "t1", "t2", "t3", "t4", "t5", "t6", "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7");
#ifdef __riscv_flen
  __asm__ volatile("fmv.w.x ft3, zero\n fmv.w.x fs2, zero" ::: "ft3", "fs2");
#endif
  runs += bytes ? *bytes : 1;
}

MACHINE void leaf(void) { runs += one; }
__attribute__((interrupt("supervisor"))) void supervisor(void) { scribble(0); }
MACHINE void inexact(void) { third = one / three; runs++; }
MACHINE void early(void) { if (one) runs++; else scribble(0); }
MACHINE void large_leaf(void) { volatile char room[5000]; room[4999] = 1; runs += room[4998 + one]; }
MACHINE void large(void) { char room[70000]; room[69999] = 1; scribble(room + 69999); }
MACHINE void variable(void) { _Alignas(64) char fixed[1] = {0}, room[one]; room[0] = 1; scribble(fixed); scribble(room); }

MACHINE void busy(void) {
#define EACH(f) f(a) f(b) f(c) f(d) f(e) f(g) f(h) f(i) f(j) f(k) f(l) f(m) f(n) f(o) f(p) f(q) f(r) f(s) f(t) f(u)
#define LOAD(name) long name = one;
#define STORE(name) one = name;
  EACH(LOAD)
  EACH(STORE)
  runs++;
}

static sigjmp_buf back;
static mcontext_t seen;
unsigned long stack_pointer;

static void at_return(int number, siginfo_t *info, void *context) {
  seen = ((ucontext_t *)context)->uc_mcontext;
  siglongjmp(back, 1);
}

#if __riscv_flen == 64
#define FILL_FLOATS ".irp n," FLOATS "\n li t0, \\n\n fcvt.d.w f\\n, t0\n .endr\n fscsr zero\n"
#elif __riscv_flen == 32
#define FILL_FLOATS ".irp n," FLOATS "\n li t0, \\n\n fcvt.s.w f\\n, t0\n .endr\n fscsr zero\n"
#else
#define FILL_FLOATS
#endif

#if __riscv_xlen == 64
#define STORE_WORD "sd"
#else
#define STORE_WORD "sw"
#endif

static void check_floats(void) {
  for (int n = 0; n < 32; n++) {
#if __riscv_flen == 64
    double value;
#else
    float value;
#endif
    memcpy(&value, &seen.__fpregs.__d.__f[n], sizeof value);
    if (value != n) exit(40 + n);
  }
  if (seen.__fpregs.__d.__fcsr != 0) exit(80);
}

#define CHECK(handler, instruction) \
  if (!sigsetjmp(back, 1)) \
    __asm__ volatile(FILL_FLOATS STORE_WORD " sp, stack_pointer, t0\n" \
                     ".irp n," INTEGERS "\n li x\\n, \\n\n .endr\n j " #handler ::: "memory"); \
  check(instruction);

static void check(unsigned instruction) {
  if (memcmp((void *)seen.__gregs[0], &instruction, 4)) exit(90);
  if (seen.__gregs[1] != 1 || seen.__gregs[2] != stack_pointer) exit(1);
  for (int n = 5; n < 32; n++)
    if (seen.__gregs[n] != n) exit(n);
#ifdef __riscv_flen
  check_floats();
#endif
}

int main(void) {
  enum { MRET = 0x30200073, SRET = 0x10200073 };
  sigaction(SIGILL, &(struct sigaction){.sa_sigaction = at_return, .sa_flags = SA_SIGINFO}, 0);
  CHECK(leaf, MRET)
  CHECK(supervisor, SRET)
  CHECK(inexact, MRET)
  CHECK(early, MRET)
  CHECK(large_leaf, MRET)
  CHECK(large, MRET)
  CHECK(variable, MRET)
  CHECK(busy, MRET)
  return runs != 8;
}
