// A naked function is its assembly and nothing else, even if it is variadic, protected or probed.
// cflags: -fstack-protector-all -Xclang -fstack-clash-protection
#ifdef __hexagon__
#define STACK_POINTER "{ r0 = r29\n jumpr r31 }"
#elif defined __x86_64__
#define STACK_POINTER "mov %rsp, %rax\n ret"
#else
#define STACK_POINTER "mv a0, sp\n ret"
#endif

__attribute__((naked)) long plain(char *text) { __asm__(STACK_POINTER); }
__attribute__((naked)) long variadic(int count, ...) { __asm__(STACK_POINTER); }

int main(void) {
  long first = plain("text"), second = variadic(0);
  char here;
  return first != second || (unsigned long)((long)&here - first) > 256;
}
