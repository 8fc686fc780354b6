// Plain integer loops, for clang to vectorize.
#include "workload.h"

#define KERNEL __attribute__((noinline)) void
#define FOR for (int i = 0; i < n; i++)
#define CLAMP(x, least, most) ((x) < (least) ? (least) : (x) > (most) ? (most) : (x))

enum { N = 5600 };
uint8_t a[N], b[N], o8[N];
int8_t s[N];
int16_t h[N], g[N], o16[N];
int32_t w[N], v[N], o32[N], total;

KERNEL saturate(int n) { FOR { int t = a[i] + b[i + 1]; o8[i] = t > 255 ? 255 : t; } }
KERNEL average(int n) { FOR o8[i] = (a[i] + b[i] + 1) >> 1; }
KERNEL blend(int n) { FOR o8[i] = (a[i] * b[i] + a[i + 7] * (255 - b[i]) + 128) / 255; }
KERNEL sharpen(int n) { FOR { int t = (5 * a[i + 1] - a[i] - a[i + 2]) >> 1; o8[i] = CLAMP(t, 0, 255); } }
KERNEL filter(int n) { FOR { int t = (h[i] * 3000 + h[i + 1] * -7000 + h[i + 2] * 12000) >> 14; o16[i] = CLAMP(t, -32768, 32767); } }
KERNEL threshold(int n) { FOR o8[i] = h[i] > g[i] && a[i] != 3 ? a[i] : 0; }
KERNEL distance(int n) { int sum = 0; FOR sum += a[i] > b[i] ? a[i] - b[i] : b[i] - a[i]; total = sum; }
KERNEL dot8(int n) { int sum = 0; FOR sum += a[i] * s[i]; total = sum; }
KERNEL dot16(int n) { unsigned sum = 0; FOR sum += h[i] * g[i]; total = sum; }
KERNEL count(int n) { int sum = 0; FOR sum += a[i] == b[i]; total = sum; }
KERNEL greatest(int n) { int most = -32768; FOR most = h[i] > most ? h[i] : most; total = most; }
KERNEL q15(int n) { FOR { int t = (h[i] * g[i] + 0x4000) >> 15; o16[i] = t > 32767 ? 32767 : t; } }
KERNEL q31(int n) { FOR o32[i] = ((int64_t)w[i] * w[i + 3]) >> 32; }
KERNEL quantize(int n) { FOR { int t = (((int64_t)w[i] * 1518500250 + (1 << 30)) >> 31) >> 20; o8[i] = CLAMP(t, -128, 127); } }
KERNEL scale(int n) { FOR o32[i] = (unsigned)w[i] * v[i] + (unsigned)v[i + 1] / 10; }
KERNEL widen(int n) { FOR o32[i] += a[i] * 3; }
KERNEL gray(int n) { FOR o8[i] = (77 * a[3 * i] + 150 * a[3 * i + 1] + 29 * a[3 * i + 2]) >> 8; }
KERNEL colour(int n) { FOR { o8[3 * i] = a[i]; o8[3 * i + 1] = b[i]; o8[3 * i + 2] = a[i] ^ b[i]; } }
KERNEL alpha(int n) { FOR o8[i] = (a[4 * i] + a[4 * i + 1] + a[4 * i + 2] + a[4 * i + 3]) >> 2; }
KERNEL zip(int n) { FOR { o16[2 * i] = h[i]; o16[2 * i + 1] = a[i]; } }
KERNEL complex(int n) { FOR { o16[2 * i] = (h[2 * i] * g[2 * i] - h[2 * i + 1] * (int64_t)g[2 * i + 1]) >> 15; o16[2 * i + 1] = h[2 * i] + g[2 * i + 1]; } }
KERNEL reverse(int n) { FOR o16[i] = h[n - i] >> (b[i] & 7); }
KERNEL conditional(int n) { FOR if (w[i] > 0) o32[i] = w[i] / 7; }
KERNEL bits(int n) { FOR o32[i] = __builtin_popcount(w[i]) + __builtin_clz(w[i] | 1) + __builtin_bswap32(w[i]) + i; }
KERNEL gather(int n) { FOR o8[i] = b[a[i]]; }

int main(void) {
  static void (*const kernels[])(int) = {saturate, average, blend, sharpen, filter, threshold, distance, dot8, dot16,
    count, greatest, q15, q31, quantize, scale, widen, gray, colour, alpha, zip, complex, reverse, conditional, bits, gather};
  for (int i = 0; i < N; i++) {
    uint32_t x = next_random();
    a[i] = x >> 24, b[i] = x >> 16, s[i] = x >> 3, h[i] = x >> 13, g[i] = x >> 7, w[i] = x, v[i] = x * 77;
  }
  for (unsigned k = 0; k < sizeof kernels / sizeof *kernels; k++) {
    for (volatile int again = 0; again < 500; again++) kernels[k](1333);
    printf("%08x %08x %08x %d\n", checksum(o8, sizeof o8), checksum(o16, sizeof o16), checksum(o32, sizeof o32), total);
  }
}
