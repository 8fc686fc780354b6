// As much of the EABI's runtime as the tests need. clang compiles it, so each call of it crosses compilers.
#include <stddef.h>
#include <stdint.h>

#define DIVISION(bits, divide, divide_unsigned, remainder, remainder_unsigned)                   \
    typedef uint##bits##_t u##bits;                                                              \
    static u##bits long_division##bits(u##bits x, u##bits y, int wants_remainder) {              \
        u##bits rest = 0;                                                                        \
        for (int step = 0; step < bits; step++) {                                                \
            int carry = (int##bits##_t)rest < 0;                                                 \
            rest += rest + ((int##bits##_t)x < 0), x += x;                                       \
            if (carry || rest >= y) rest -= y, x++;                                              \
        }                                                                                        \
        return wants_remainder ? rest : x;                                                       \
    }                                                                                            \
    static u##bits signed##bits(u##bits x, int##bits##_t sign) { return sign < 0 ? -x : x; }     \
    u##bits divide_unsigned(u##bits x, u##bits y) { return long_division##bits(x, y, 0); }       \
    u##bits remainder_unsigned(u##bits x, u##bits y) { return long_division##bits(x, y, 1); }    \
    u##bits divide(u##bits x, u##bits y) {                                                       \
        return signed##bits(divide_unsigned(signed##bits(x, x), signed##bits(y, y)), x ^ y);     \
    }                                                                                            \
    u##bits remainder(u##bits x, u##bits y) {                                                    \
        return signed##bits(remainder_unsigned(signed##bits(x, x), signed##bits(y, y)), x);      \
    }

DIVISION(16, __mspabi_divi, __mspabi_divu, __mspabi_remi, __mspabi_remu)
DIVISION(32, __mspabi_divli, __mspabi_divul, __mspabi_remli, __mspabi_remul)
DIVISION(64, __divdi3, __udivdi3, __moddi3, __umoddi3)

u16 __mspabi_mpyi(u16 x, u16 y) {
    u16 product = 0;
    for (; y; y >>= 1, x += x) product += y & 1 ? x : 0;
    return product;
}

u16 __mspabi_slli(u16 x, int amount) { return x << amount; }
u16 __mspabi_srli(u16 x, int amount) { return x >> amount; }
int __mspabi_srai(int x, int amount) { return x >> amount; }

void *memcpy(char *to, const char *from, size_t bytes) {
    for (size_t at = 0; at < bytes; at++) to[at] = from[at];
    return to;
}
