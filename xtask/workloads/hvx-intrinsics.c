// Kernels written with HVX's and the scalar core's intrinsics. Other processors run a plain model of each.
#include "workload.h"

#define KERNEL __attribute__((noinline)) void
#define FOR(count) for (int i = 0; i < (count); i++)

enum { ROW = 2048 };
static _Alignas(128) uint8_t a[3 * ROW + 256], b[ROW + 256], out[ROW];
static _Alignas(128) uint32_t sums[4 * 32];
static _Alignas(128) int16_t samples[ROW];

#ifdef __hexagon__
#include <hexagon_types.h>
#include <hexagon_protos.h>
#include <hvx_hexagon_protos.h>

typedef HVX_Vector Vector;
typedef long Unaligned __attribute__((vector_size(128), aligned(1)));

KERNEL mix(int n) {
  Vector *in = (Vector *)a, sum = Q6_V_vzero();
  FOR(n / 128) {
    Vector x = Q6_V_valign_VVR(in[i + 1], in[i], 3), y = *(Unaligned *)(b + 128 * i + 1);
    ((Vector *)out)[i] = Q6_V_vmux_QVV(Q6_Q_vcmp_gt_VubVub(x, y), Q6_Vub_vadd_VubVub_sat(x, y), Q6_Vub_vavg_VubVub_rnd(x, y));
    sum = Q6_Vuw_vrmpyacc_VuwVubVub(sum, x, y);
  }
  *(Vector *)sums = sum;
  Q6_vmem_QRIV(Q6_Q_vsetq_R(37), (Vector *)out, Q6_V_vsplat_R(0x01010101));
}

KERNEL smooth(int n) {
  const Vector *top = (Vector *)a, *middle = top + ROW / 128, *bottom = middle + ROW / 128;
  FOR(n / 128) {
    HVX_VectorPair sum = Q6_Wh_vmpa_WubRb(Q6_W_vcombine_VV(top[i], bottom[i]), 0x03030303);
    sum = Q6_Wh_vmpyacc_WhVubRb(sum, middle[i], 0x0a0a0a0a);
    ((Vector *)out)[i] = Q6_Vub_vasr_VhVhR_rnd_sat(Q6_V_hi_W(sum), Q6_V_lo_W(sum), 4);
  }
}

KERNEL dilate(int n) {
  const Vector *in = (Vector *)a;
  FOR(n / 128) {
    Vector most = Q6_Vub_vmax_VubVub(in[i], Q6_V_valign_VVI(in[i + 1], in[i], 1));
    ((Vector *)out)[i] = Q6_Vub_vmax_VubVub(most, Q6_V_valign_VVI(in[i + 1], in[i], 2));
  }
}

KERNEL look_up(int n) {
  Vector low = Q6_Vb_vshuff_Vb(((Vector *)b)[0]), high = Q6_Vb_vshuff_Vb(((Vector *)b)[1]);
  FOR(n / 128) {
    Vector x = ((Vector *)a)[i], y = Q6_Vb_vlut32_VbVbR(x, low, 0);
    for (int part = 1; part < 8; part++) y = Q6_Vb_vlut32or_VbVbVbR(y, x, part < 4 ? low : high, part);
    ((Vector *)out)[i] = y;
  }
}

KERNEL multiply(int n) {
  Vector sum[4] = {Q6_V_vzero(), Q6_V_vzero(), Q6_V_vzero(), Q6_V_vzero()};
  FOR(n / 128) for (int row = 0; row < 4; row++)
    sum[row] = Q6_Vuw_vrmpyacc_VuwVubRub(sum[row], ((Vector *)a)[i], ((uint32_t *)b)[4 * i + row]);
  FOR(4) ((Vector *)sums)[i] = sum[i];
}

KERNEL gain(int n) {
  FOR(n) samples[i] = Q6_R_sath_R(Q6_R_add_RR_sat(Q6_R_mpy_RlRl(samples[i], 3), Q6_R_extractu_RII(a[i], 5, 2)) >> 2);
}
#else
KERNEL mix(int n) {
  memset(sums, 0, 128);
  FOR(n) {
    int x = a[i + 3], y = b[i + 1];
    out[i] = x > y ? (x + y > 255 ? 255 : x + y) : (x + y + 1) / 2;
    sums[i / 4 % 32] += x * y;
  }
  memset(out, 1, 37);
}
KERNEL smooth(int n) { FOR(n) out[i] = (3 * a[i] + 10 * a[ROW + i] + 3 * a[2 * ROW + i] + 8) >> 4; }
KERNEL dilate(int n) { FOR(n) { int most = a[i] > a[i + 1] ? a[i] : a[i + 1]; out[i] = most > a[i + 2] ? most : a[i + 2]; } }
KERNEL look_up(int n) { FOR(n) out[i] = b[a[i]]; }
KERNEL multiply(int n) {
  memset(sums, 0, sizeof sums);
  FOR(n) for (int row = 0; row < 4; row++) sums[32 * row + i / 4 % 32] += a[i] * b[i / 128 * 16 + 4 * row + i % 4];
}
KERNEL gain(int n) { FOR(n) samples[i] = (samples[i] * 3 + (a[i] >> 2 & 31)) >> 2; }
#endif

int main(void) {
  static void (*const kernels[])(int) = {mix, smooth, dilate, look_up, multiply, gain};
  FOR((int)sizeof a) a[i] = next_random();
  FOR((int)sizeof b) b[i] = next_random();
  FOR(ROW) samples[i] = next_random();
  for (unsigned k = 0; k < sizeof kernels / sizeof *kernels; k++) {
    for (volatile int again = 0; again < (kernels[k] == gain ? 100 : 10000); again++) kernels[k](ROW);
    printf("%08x %08x %08x\n", checksum(out, sizeof out), checksum(sums, sizeof sums), checksum(samples, sizeof samples));
  }
}
