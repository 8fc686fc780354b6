// The idioms that instruction sets have single instructions for, on edge values and random ones.
#include <stdint.h>
#include <stdio.h>

typedef uint32_t u32;
typedef uint64_t u64;

static volatile u64 values[24] = {0,          1,          7,          31,          32,  63,
                                  0x7fffffff, 0x80000000, 0xffffffff, 0x100000000, -1u, -1ull,
                                  1ull << 63};

// Each is computed in an unsigned type `U` of `N` bits, whose signed type is `S`.
#define IDIOMS(X) \
  X(set_bit, x | (U)1 << (y & (N - 1))) \
  X(clear_bit, x & ~((U)1 << (y & (N - 1)))) \
  X(flip_bit, x ^ (U)1 << (y & (N - 1))) \
  X(get_bit, x >> (y & (N - 1)) & 1) \
  X(test_bit, x & (U)1 << (y & (N - 1)) ? y : y * y / 7) \
  X(branch_on_bit, x & (U)1 << (y & (N - 1)) ? y : (U)values[3]) \
  X(fixed_bits, ((x | 0x800) ^ (U)1 << (N - 1)) + (y & ~(U)0x40000003) + (y | 0x80000005)) \
  X(test_fixed_bits, !(x & 0x10000) + 2 * ((y & (U)1 << (N - 1)) != 0) + (x >> 31 & 1)) \
  X(inverted, (x & ~y) + (x | ~y) * 3 + ~(x ^ y) * 5) \
  X(masks, (x & (U)-0x123001) + (y | 0x122fff) + (x ^ 0x7fff0fff) + (y & (U)0xffffffff0)) \
  X(extremes, (x < y ? x : y) + 3 * (U)((S)x > (S)y ? x : y)) \
  X(magnitude, (S)x < 0 ? -x : x) \
  X(rotations, (x << 7 | x >> (N - 7)) ^ (x >> (y & (N - 1)) | x << (-y & (N - 1)))) \
  X(rotate_left, x << (y & (N - 1)) | x >> (-y & (N - 1))) \
  X(counts, __builtin_popcountll(x) + (y ? __builtin_ctzll(y) << 8 : 0)) \
  X(leading_zeros, N == 32 ? __builtin_clz(x | 1) : __builtin_clzll(x | 1)) \
  X(swapped, N == 32 ? __builtin_bswap32(x) : __builtin_bswap64(x)) \
  X(extensions, (U)(int8_t)x + (U)(int16_t)(y >> 3) + (uint16_t)(x + y)) \
  X(packed, ((x & 0xff) | (y & 0xff) << 8) ^ ((x & (U)-1 >> N / 2) | y << N / 2)) \
  X(scaled, (x * 4 + y) ^ ((U)(u32)y * 8 + x) ^ ((U)(u32)x + y) ^ (U)(u32)y << 9) \
  X(products, x * 9 ^ y * 45 ^ x * 80 ^ (y * 24 + x) ^ (x + 8200)) \
  X(numbers, (x + (U)0x10000000005) ^ (y + (U)0xfffff00f0000) ^ (x - (U)0x8500000000001)) \
  X(or_zero, (x == 7 ? y : 0) + ((S)x >= (S)y ? 0 : x)) \
  X(or_number, (x < y ? 100 : -7) ^ (y & 4 ? x : 2047) ^ ((S)y <= 5 ? -2047 : x)) \
  X(updated, (x > y ? x + y / 3 : x) ^ (y & 1 ? y : y - x) ^ (x & 2 ? y ^ x / 5 : y))

// The result is widened with its sign, which shows wrong high bits in the register.
#define DEFINE(name, value) \
  __attribute__((noinline)) static int64_t name##32(u32 x, u32 y) { \
    typedef u32 U; typedef int32_t S; enum { N = 32 }; return (S)(value); } \
  __attribute__((noinline)) static int64_t name##64(u64 x, u64 y) { \
    typedef u64 U; typedef int64_t S; enum { N = 64 }; return (S)(value); }
IDIOMS(DEFINE)

static void show(const char *name, int64_t (*narrow)(u32, u32), int64_t (*wide)(u64, u64)) {
  u64 hash = 0;
  for (int i = 0; i < 24; i++) {
    for (int j = 0; j < 24; j++) {
      hash = (hash ^ hash >> 29) * 1000003 + narrow(values[i], values[j]);
      hash = (hash ^ hash >> 29) * 1000003 + wide(values[i], values[j]);
    }
  }
  printf("%s %016llx\n", name, (unsigned long long)hash);
}

int main(void) {
  for (int i = 13; i < 24; i++) values[i] = values[i - 1] * 6364136223846793005 + 1442695040888963407;
#define SHOW(name, value) show(#name, name##32, name##64);
  IDIOMS(SHOW)
}
