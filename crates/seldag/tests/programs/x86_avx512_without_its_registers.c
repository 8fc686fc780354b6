// only: x86_64
// A function for AVX-512 gets AVX2 code, so it runs on any host. Plain C checks its results.
#include <immintrin.h>

#define APART __attribute__((noinline, target("avx512f,avx512bw,avx512vl,avx512ifma,avx512vnni")))
typedef union { __m512i vector; unsigned long long quads[8]; unsigned words[16]; short halves[32]; unsigned char bytes[64]; } Lanes;
static Lanes a, b, c, out[10];

APART static void compute(void) {
  out[0].vector = _mm512_ternarylogic_epi32(a.vector, b.vector, c.vector, 0xca);
  out[1].vector = _mm512_shuffle_epi8(a.vector, b.vector);
  out[2].vector = _mm512_madd_epi16(a.vector, b.vector);
  out[3].vector = _mm512_permutex2var_epi32(a.vector, b.vector, c.vector);
  out[4].vector = _mm512_maskz_srlv_epi32(_mm512_cmplt_epu32_mask(a.vector, b.vector), a.vector,
                                          _mm512_srli_epi32(c.vector, 26));
  out[5].vector = _mm512_madd52lo_epu64(c.vector, a.vector, b.vector);
  out[6].vector = _mm512_madd52hi_epu64(c.vector, a.vector, b.vector);
  out[7].vector = _mm512_dpbusd_epi32(c.vector, a.vector, b.vector);
  out[8].vector = _mm512_dpwssd_epi32(c.vector, a.vector, b.vector);
  out[9].vector = _mm512_dpbusds_epi32(_mm512_set1_epi32(0x7ffffff0), a.vector, b.vector);
}

int main(int argc, char **argv) {
  unsigned seed = argc;
  for (int i = 0; i < 48; i++) (i < 16 ? &a : i < 32 ? &b : &c)->words[i % 16] = seed = seed * 69069 + 12345;
  compute();
  int wrong = 0;
  for (int i = 0; i < 16; i++) {
    unsigned x = a.words[i], y = b.words[i], z = c.words[i];
    wrong |= out[0].words[i] != ((x & y) | (~x & z));
    wrong |= out[2].words[i] != 0u + a.halves[2 * i] * b.halves[2 * i] + a.halves[2 * i + 1] * b.halves[2 * i + 1];
    wrong |= out[3].words[i] != (y & 16 ? &c : &a)->words[y & 15];
    wrong |= out[4].words[i] != (x < y && z >> 26 < 32 ? x >> (z >> 26) : 0);
    int dot = 0;
    for (int byte = 4 * i; byte < 4 * i + 4; byte++) dot += a.bytes[byte] * (signed char)b.bytes[byte];
    wrong |= out[7].words[i] != z + dot;
    wrong |= out[8].words[i] != z + out[2].words[i];
    wrong |= out[9].words[i] != 0x7ffffff0 + (dot < 15 ? dot : 15);
  }
  for (int i = 0; i < 8; i++) {
    unsigned long long low_52 = (1ull << 52) - 1;
    unsigned __int128 product = (unsigned __int128)(a.quads[i] & low_52) * (b.quads[i] & low_52);
    wrong |= out[5].quads[i] != c.quads[i] + (unsigned long long)(product & low_52);
    wrong |= out[6].quads[i] != c.quads[i] + (unsigned long long)(product >> 52);
  }
  for (int i = 0; i < 64; i++)
    wrong |= out[1].bytes[i] != (b.bytes[i] & 128 ? 0 : a.bytes[(i & 48) + (b.bytes[i] & 15)]);
  return wrong;
}
