// A frame of every kind, and a run through every way out of each.
#include <stdarg.h>

#define APART __attribute__((noinline))

volatile long one = 1, sink;
volatile double weight = 2;

APART long plain(long x) { return x + one; }

APART long leaf_with_locals(long n) {
  volatile long own[4];
  if (n < 0)
    return 0;
  own[n] = n;
  return n > 1 ? own[n] : own[n] + one;
}

// The first way out needs no frame.
APART long shrink_wrapped(long x) {
  if (x == 0)
    return 7;
  if (x > 100)
    __builtin_trap();
  long first = plain(x);
  if (first == 2)
    return first * x;
  return plain(first) + first + x;
}

APART long leaf_with_saves(void) {
#define EACH(f) f(a) f(b) f(c) f(d) f(e) f(g) f(h) f(i) f(j) f(k) f(l) f(m) f(n) f(o) f(p) f(q) f(r) f(s) f(t) f(u)
#define LOAD(name) long name = one;
#define STORE(name) sink = name;
  EACH(LOAD)
  EACH(STORE)
  return a;
}

APART long saves_floats(long x) {
  double first = weight, second = weight;
  x = plain(x);
  weight = first, weight = second;
  return x;
}

APART long fill(volatile char *bytes) { return bytes[0] = one; }

APART long medium(void) { char room[1000]; return fill(room) + one; }
APART long large(long x) { char room[20000]; return x ? fill(room) + x : 0; }
APART long large_leaf(long x) { volatile char room[9000]; room[x] = 1; return room[x]; }
APART long realigned(long x) { _Alignas(64) char room[8]; return fill(room) + x; }
APART long realigned_far(long x) { _Alignas(8192) char room[8]; return fill(room) + x; }
APART long variable(long n) { char room[n]; return fill(room) + n; }

APART long variable_and_realigned(long n) {
  _Alignas(32) char fixed[8];
  long sum = fill(fixed);
  for (long trip = 0; trip < 2 * one; trip++) {
    char room[n + trip];
    sum += fill(room);
  }
  return sum;
}

APART long variadic(int count, ...) {
  va_list list;
  va_start(list, count);
  long sum = 0;
  while (count--)
    sum += count ? va_arg(list, long) : plain(va_arg(list, long));
  va_end(list);
  return sum;
}

APART long variadic_leaf(int count, ...) {
  va_list list;
  va_start(list, count);
  long first = va_arg(list, long);
  va_end(list);
  return first;
}

APART long many(long a, long b, long c, long d, long e, long f, long g, long h, long i) { return plain(a) + i + h; }
APART long tail_call(long x) { return shrink_wrapped(plain(x) + x); }
APART long recursive(long n) { return n < 2 ? one : recursive(n - 1) * recursive(n - 2) - one; }

#ifdef __hexagon__
#define FRAME_POINTER "r30"
#define WIPE_FRAME_POINTER "r30 = #0; nop"
#define MOVE_STACK(bytes) "sp = add(sp, #" #bytes ")\n"
#define BY_HAND \
  ".cfi_def_cfa sp, 0; sp = add(sp, #-8); .cfi_adjust_cfa_offset 8\n" \
  "memw(sp + #4) = lr; .cfi_rel_offset lr, 4\n" \
  "call plain; lr = memw(sp + #4); .cfi_restore r31\n" \
  "sp = add(sp, #8); .cfi_def_cfa sp, 0; jumpr lr\n"
#else
#define FRAME_POINTER "s0"
#define WIPE_FRAME_POINTER "li s0, 0; nop"
#define MOVE_STACK(bytes) "addi sp, sp, " #bytes "\n"
#if __riscv_xlen == 64
#define WIDTH "d"
#else
#define WIDTH "w"
#endif
#define BY_HAND \
  "addi sp, sp, -16; .cfi_adjust_cfa_offset 16; s" WIDTH " ra, 8(sp); .cfi_rel_offset ra, 8\n" \
  "call plain; l" WIDTH " ra, 8(sp); .cfi_restore x1\n" \
  "addi sp, sp, 16; .cfi_def_cfa sp, 0; ret\n"
#endif

APART long loses_frame_pointer(long n) {
  char room[n];
  __asm__ volatile(WIPE_FRAME_POINTER : : : FRAME_POINTER);
  return fill(room) + n;
}

__attribute__((naked)) APART long naked(long x) { __asm__(BY_HAND); }

#ifdef NO_FRAME_POINTER
APART long moves_stack(long x) {
  volatile long own = x;
  __asm__ volatile(MOVE_STACK(-16) ".cfi_adjust_cfa_offset 16\n" MOVE_STACK(16) ".cfi_adjust_cfa_offset -16");
  return own;
}
#else
#define moves_stack plain
#endif

long in_file_scope(long);
__asm__(".text; .p2align 2; .globl in_file_scope; .type in_file_scope, @function\n"
        "in_file_scope: .cfi_startproc\n" BY_HAND ".cfi_endproc\n"
        ".size in_file_scope, . - in_file_scope");

long (*volatile indirect)(long) = plain;

APART void all(void) {
  sink = leaf_with_locals(-one) + leaf_with_locals(one) + leaf_with_locals(one + 1);
  sink = shrink_wrapped(one - 1) + shrink_wrapped(one) + shrink_wrapped(one + 1);
  sink = leaf_with_saves() + saves_floats(one);
  sink = medium() + large(one) + large(one - 1) + large_leaf(one);
  sink = realigned(one) + realigned_far(one) + variable(5000 * one) + variable_and_realigned(one);
  sink = variadic(2, one, one) + variadic_leaf(1, one) + many(one, 2, 3, 4, 5, 6, 7, one, one);
  sink = tail_call(one) + recursive(one + 2) + indirect(one);
  sink = loses_frame_pointer(one) + naked(one) + moves_stack(one) + in_file_scope(one);
}

void *shadow[16];

__attribute__((no_sanitize("shadow-call-stack"))) int main(void) {
#ifdef SHADOW
  __asm__ volatile("mv gp, %0" : : "r"(shadow));
#endif
  all();
  return 0;
}

// No C library is built for the E ABIs.
#ifdef STANDS_ALONE
__asm__(".text; .globl _start; _start: call main; li t0, 93; ecall");
#endif
