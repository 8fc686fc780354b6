// With stack probes asked for, a large fixed frame and a large variable one both touch a guard page that they span.
// only: riscv
// cflags: -fstack-clash-protection
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>

static sigjmp_buf back;
static char spare[65536];
static void caught(int number) { siglongjmp(back, 1); }

__attribute__((noinline)) static void use(volatile char *low) { *low = 1; }
__attribute__((noinline)) static void fixed(int size) { char room[1 << 18]; use(room); }
__attribute__((noinline)) static void variable(int size) { char room[size]; use(room); }

volatile int size = 1 << 18;

__attribute__((noinline)) static int faults(void (*function)(int)) {
  if (sigsetjmp(back, 1))
    return 1;
  function(size);
  return 0;
}

int main(void) {
  stack_t other = {.ss_sp = spare, .ss_size = sizeof spare};
  struct sigaction action = {.sa_handler = caught, .sa_flags = SA_ONSTACK};
  fixed(0); // Maps that much of the stack.
  uintptr_t guard = ((uintptr_t)&other - (1 << 17)) & -4096;
  if (sigaltstack(&other, 0) || sigaction(SIGSEGV, &action, 0) || mprotect((void *)guard, 4096, PROT_NONE))
    return 9;
  return !faults(fixed) + 2 * !faults(variable);
}
