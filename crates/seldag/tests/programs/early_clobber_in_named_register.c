// An early-clobber output in a named register does not share it with an input.
#if defined __hexagon__
#define FIRST "r0"
#define CODE "%0 = #100\n %0 = add(%0,%1)"
#elif defined __x86_64__
#define FIRST "rdi"
#define CODE "mov $100, %0\n add %1, %0"
#else
#define FIRST "a0"
#define CODE "li %0, 100\n add %0, %0, %1"
#endif

__attribute__((noinline)) long add_hundred(long x) {
  register long sum __asm__(FIRST);
  __asm__(CODE : "=&r"(sum) : "r"(x));
  return sum;
}

volatile long five = 5;

int main(void) { return add_hundred(five) != 105; }
