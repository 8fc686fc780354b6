// An operand marked "+&r", as Rust's inout is, does not share its register with an input that has the same value.
#if defined __hexagon__
#define FIRST "r0"
#define CODE "%0 = add(%0,#100)\n %0 = add(%0,%1)"
#elif defined __x86_64__
#define FIRST "rdi"
#define CODE "add $100, %0\n add %1, %0"
#else
#define FIRST "a0"
#define CODE "addi %0, %0, 100\n add %0, %0, %1"
#endif

__attribute__((noinline)) long named(long x) {
  register long sum __asm__(FIRST) = x;
  __asm__(CODE : "+&r"(sum) : "r"(x));
  return sum;
}

__attribute__((noinline)) long anywhere(long x) {
  long sum = x;
  __asm__(CODE : "+&r"(sum) : "r"(x));
  return sum;
}

volatile long five = 5;

int main(void) { return (named(five) != 110) + 2 * (anywhere(five) != 110); }
