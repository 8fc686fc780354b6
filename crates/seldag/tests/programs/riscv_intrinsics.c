// Each intrinsic, where the processor has it, prints what plain C does on the host.
// only: riscv
#include <stdint.h>
#include <stdio.h>

typedef uint32_t u32;
typedef uint64_t u64;

static u32 rotate(u32 x, int n) { return x >> n | x << (32 - n); }

// The whole carry-less product.
static u64 product(u32 x, u32 y) {
  u64 sum = 0;
  for (int i = 0; i < 32; i++) sum ^= y >> i & 1 ? (u64)x << i : 0;
  return sum;
}

static u32 fill_bytes(u32 x) {
  for (int i = 0; i < 32; i += 8) x |= x >> i & 0xff ? 0xffu << i : 0;
  return x;
}

static u32 mirror_bytes(u32 x) {
  u32 mirrored = 0;
  for (int i = 0; i < 32; i++) mirrored |= (x >> i & 1) << (i ^ 7);
  return mirrored;
}

static u64 look_up_bytes(u64 table, u64 indices) {
  u64 found = 0;
  for (int i = 0; i < 64; i += 8) {
    unsigned index = indices >> i & 0xff;
    found |= index < 8 ? (table >> 8 * index & 0xff) << i : 0;
  }
  return found;
}

#if __riscv_zbb
#define ZBB(intrinsic, plain) __builtin_riscv_##intrinsic
#else
#define ZBB(intrinsic, plain) (plain)
#endif

#if __riscv_zkn && __riscv_zks && __riscv_zbc && __riscv_xlen == 64
#define CRYPTO(intrinsic, plain) __builtin_riscv_##intrinsic
#else
#define CRYPTO(intrinsic, plain) (plain)
#endif

static volatile u64 inputs[] = {0x0003090107020005, 0x80000000ff00e001, 0x9e3779b97f4a7c15, 0};

static void show(u64 value) { printf(" %llx", (unsigned long long)value); }

int main(void) {
  for (int i = 0; i < 16; i++) {
    u64 first = inputs[i / 4], second = inputs[i % 4];
    u32 x = first, y = second;
    __builtin_prefetch((const char *)inputs + 64, 1);
#if __riscv_zihintpause
    __builtin_riscv_pause();
#endif
    show(ZBB(orc_b_32(x), fill_bytes(x)));
    show(CRYPTO(brev8_32(x), mirror_bytes(x)));
    show(CRYPTO(clmul_32(x, y), (u32)product(x, y)));
    show(CRYPTO(xperm8_64(first, second), look_up_bytes(first, second)));
    show(CRYPTO(sha256sig0(x), rotate(x, 7) ^ rotate(x, 18) ^ x >> 3));
    show(CRYPTO(sha256sum1(x), rotate(x, 6) ^ rotate(x, 11) ^ rotate(x, 25)));
    show(CRYPTO(sm3p0(x), x ^ rotate(x, 23) ^ rotate(x, 15)));
    show(CRYPTO(aes64ks2(first, second), (first >> 32 ^ y) * 0x100000001 ^ second >> 32 << 32));
#if __riscv_zbc && __riscv_xlen == 64
    // clang has no builtins for these on RV64.
    u32 high(u32, u32) __asm__("llvm.riscv.clmulh.i32");
    u32 reversed(u32, u32) __asm__("llvm.riscv.clmulr.i32");
    show(high(x, y));
    show(reversed(x, y));
#else
    show(product(x, y) >> 32);
    show((u32)(product(x, y) >> 31));
#endif
    printf("\n");
  }
}
