// With the guard placed at tp + 0, changing that word inside a protected function is noticed.
// only: riscv
// cflags: -fstack-protector-strong -mstack-protector-guard=tls -mstack-protector-guard-reg=tp -mstack-protector-guard-offset=0
#include <unistd.h>

_Thread_local volatile long guard = 77;
long __stack_chk_guard;
void __stack_chk_fail(void) { _exit(0); }

__attribute__((noinline)) void change(volatile char *text) { guard += text[0] = 1; }
__attribute__((noinline)) void protected(void) { char text[16]; change(text); }

int main(void) {
  if (__builtin_thread_pointer() != (void *)&guard)
    return 9;
  protected();
  return 1;
}
