// With a shadow call stack, a function that calls keeps its return address at gp.
// only: riscv
// cflags: -fsanitize=shadow-call-stack
void *shadow[8];
void *volatile seen;

__attribute__((noinline)) void look(void) { seen = ((void *volatile *)shadow)[0]; }

__attribute__((noinline)) int guarded(void) {
  look();
  return seen == __builtin_return_address(0);
}

__attribute__((no_sanitize("shadow-call-stack"))) int main(void) {
  void *old;
  __asm__ volatile("mv %0, gp\n mv gp, %1" : "=&r"(old) : "r"(shadow) : "memory");
  int right = guarded();
  __asm__ volatile("mv gp, %0" : : "r"(old), "r"(right) : "memory");
  return !right;
}
