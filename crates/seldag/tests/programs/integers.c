// Every integer operator at every C width, by variables and by constants, over edge values.
#include <stdint.h>
#include <stdio.h>

static const uint64_t edges[] = {0, 1, 2, 3, 7, 31, 100, 127, 128, 255, 256, 32767, 32768, 65535, 0x7fffffff, 0x80000000,
                                 0xffffffff, 0x100000000, 0x123456789abcdef0, 0x7fffffffffffffff, 0x8000000000000001,
                                 -1, -2, -7, -128, -129, -32768, -1000000007};
#define COUNT (sizeof edges / sizeof *edges)

static uint64_t hash;
static void mix(uint64_t value) { hash = (hash ^ value) * 0x100000001b3 + (hash >> 29); }

#define BY(T, k) mix((T)(a / (T)(k))), mix((T)(a % (T)(k))), mix((T)((uint64_t)a * (T)(k))), mix(a < (T)(k)), mix(a >= (T)(k))
#define CHECK(T, U) \
  __attribute__((noinline)) static void both_##T(T a, T b) { \
    unsigned bits = 8 * sizeof(T), n = (U)b % bits; \
    mix((T)((uint64_t)a + b)), mix((T)((uint64_t)a - b)), mix((T)((uint64_t)a * b)), mix(a & b), mix(a | ~b), mix(a ^ b); \
    if (b != 0 && b != (T)-1) mix((T)(a / b)), mix((T)(a % b)); \
    mix((T)((U)a << n)), mix(a >> n), mix((U)((U)a << n | (U)a >> (-n % bits))); \
    mix(a < b), mix(a <= b), mix(a == b), mix(a > b ? a : b), mix(a < b ? a : b), mix(a > 5 ? 1000000 : -3); \
    T r; \
    mix(__builtin_add_overflow(a, b, &r)), mix(r), mix(__builtin_sub_overflow(a, b, &r)), mix(r); \
    mix(__builtin_mul_overflow(a, b, &r)), mix(r); \
  } \
  __attribute__((noinline)) static void one_##T(T a) { \
    BY(T, 3), BY(T, 7), BY(T, 8), BY(T, 14), BY(T, 100), BY(T, -5), BY(T, -64), BY(T, 1000000007); \
    mix(a >> 3 & 15), mix((int8_t)(a >> 2)), mix((a & 64) != 0), mix(a | 64), mix(a & ~64), mix(__builtin_popcountll((U)a)); \
    if (a) mix(__builtin_clzll((U)a)), mix(__builtin_ctzll(a)); \
    mix(__builtin_bswap16(a)), mix(__builtin_bswap32(a)), mix(__builtin_bswap64(a)), mix(__builtin_parityll(a)); \
  } \
  static void check_##T(void) { \
    hash = 0; \
    for (unsigned i = 0; i < COUNT; i++) { \
      one_##T(edges[i]); \
      for (unsigned j = 0; j < COUNT; j++) both_##T(edges[i], edges[j]); \
    } \
    printf(#T " %llx\n", (unsigned long long)hash); \
  }

CHECK(int8_t, uint8_t) CHECK(uint8_t, uint8_t) CHECK(int16_t, uint16_t) CHECK(uint16_t, uint16_t)
CHECK(int32_t, uint32_t) CHECK(uint32_t, uint32_t) CHECK(int64_t, uint64_t) CHECK(uint64_t, uint64_t)

int main(void) {
  check_int8_t(), check_uint8_t(), check_int16_t(), check_uint16_t();
  check_int32_t(), check_uint32_t(), check_int64_t(), check_uint64_t();
}
