// Control flow, frames and inline assembly. Each result is one word of the output.
#include <stdarg.h>

extern int output[];
static int count;
static volatile int three = 3;

#define APART __attribute__((noinline))
#define TIMES_4(code) code code code code

APART void put(int word) { output[count++] = word; }

APART int by_table(int x) {
    switch (x) {
    case 0: return three;
    case 1: put(-1); return 7;
    case 2: return x << three;
    case 3: put(-3);
    case 4: return x - three;
    case 5: return x > three ? x : -x;
    default: return 99;
    }
}

APART int sum_of_unnamed(int pairs, ...) {
    va_list list;
    va_start(list, pairs);
    int sum = 0;
    while (pairs--) sum += va_arg(list, int), sum ^= va_arg(list, long) >> 16;
    return sum;
}

APART int sum_of_bytes(const signed char *byte, const signed char *end) {
    int sum = 0;
    while (byte != end) sum += *byte++;
    return sum;
}

APART int on_the_stack(int a, int b, int c, int d, int length) {
    _Alignas(16) signed char aligned[4] = {a, b, c, d};
    signed char varying[length];
    for (int at = 0; at < length; at++) varying[at] = aligned[at & 3] - at;
    signed char *volatile address = aligned;
    put((unsigned)address & 15);
    return sum_of_unnamed(1, length, 0x70000L) + sum_of_bytes(varying, varying + length);
}

APART int beyond_a_jump(int trips) {
    volatile int sum = 0;
    while (trips--)
        if (trips != three) { TIMES_4(TIMES_4(TIMES_4(sum += trips; sum ^= three;))) }
    return sum;
}

APART int through(int (*function)(int), int x) { return function(x + 1); }

int main(void) {
    for (int x = -1; x < 7; x++) put(through(by_table, x));
    put(sum_of_unnamed(2, 5, 0x30000L, -9, 0x1230000L));
    put(on_the_stack(1, -2, 3, -100, three + 6));
    put(beyond_a_jump(three + 2));
    int word = three, other = 40;
    __asm__("add %1, %0\n add %2, %0" : "+&r"(word) : "i"(100), "m"(other));
    put(word);
}
