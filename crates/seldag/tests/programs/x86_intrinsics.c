// only: x86_64
// Each shape of `llvm.x86.*` intrinsic, beside what the host's compiler makes of it.
#include <immintrin.h>
#include <stdio.h>
#include <string.h>

static volatile unsigned long long seed = 0x9e3779b97f4a7c15;
static union { __m128i x[4]; __m256i y[2]; unsigned long long words[8]; } in;
static union { __m128 x[4]; __m256 y[2]; float lanes[16]; } floats;

static void show(const char *name, const void *value, int size) {
  for (int i = 0; i < size; i++) printf("%02x", ((const unsigned char *)value)[i]);
  printf(" %s\n", name);
}
#define SHOW(expression) do { __auto_type v = expression; show(#expression, &v, sizeof v); } while (0)

static void sse2(int count) {
  __m128i a = in.x[0], b = in.x[1];
  __m128 f = floats.x[0], g = floats.x[1];
  SHOW(_mm_packs_epi32(a, b)); SHOW(_mm_avg_epu8(a, b)); SHOW(_mm_madd_epi16(a, b));
  SHOW(_mm_sad_epu8(a, b)); SHOW(_mm_mulhi_epu16(a, b)); SHOW(_mm_movemask_epi8(a));
  SHOW(_mm_slli_epi32(a, count)); SHOW(_mm_srai_epi16(a, 300)); SHOW(_mm_srl_epi64(a, b));
  SHOW(_mm_min_ps(f, g)); SHOW(_mm_max_ss(f, g)); SHOW(_mm_cmplt_ss(f, g)); SHOW(_mm_rcp_ss(f));
  SHOW(_mm_cvtss_si64(f)); SHOW(_mm_cvttss_si32(g)); SHOW(_mm_cvtps_epi32(f));
  SHOW(_mm_cvtpd_ps(_mm_cvtps_pd(f))); SHOW(_mm_cvtsd_ss(g, _mm_cvtps_pd(f)));
  SHOW(_mm_comilt_ss(f, g)); SHOW(_mm_ucomieq_ss(f, g)); SHOW(_mm_movemask_ps(f));
  _mm_pause(); _mm_lfence(); _mm_clflush(&in);
  _mm_maskmoveu_si128(a, b, (char *)&in.x[3]);
  _mm_mfence();
  SHOW(in.x[3]); SHOW(_mm_getcsr() & ~0x3f);
  unsigned long long sum;
  SHOW(_addcarry_u64(count, in.words[0], in.words[1], &sum)); SHOW(sum);
  SHOW(_subborrow_u64(1, in.words[2], in.words[3], &sum)); SHOW(sum);
}

__attribute__((target("sse4.2,aes,pclmul"))) static void sse4(int count) {
  __m128i a = in.x[0], b = in.x[1], c = in.x[2];
  __m128 f = floats.x[0], g = floats.x[1];
  SHOW(_mm_shuffle_epi8(a, b)); SHOW(_mm_maddubs_epi16(a, b)); SHOW(_mm_hadd_ps(f, g));
  SHOW(_mm_blendv_pd((__m128d)a, (__m128d)b, (__m128d)c)); SHOW(_mm_blendv_ps(f, g, floats.x[2])); SHOW(_mm_lddqu_si128(in.x));
  SHOW(_mm_round_ss(f, g, 9)); SHOW(_mm_dp_ps(f, g, 0xf1)); SHOW(_mm_minpos_epu16(a));
  SHOW(_mm_testz_si128(a, b)); SHOW(_mm_testc_si128(a, a)); SHOW(_mm_testnzc_si128(a, b));
  SHOW(_mm_cmpistri(a, b, 4)); SHOW(_mm_cmpestrm(a, count, b, 9, 0x44));
  SHOW(_mm_cmpistra(a, b, 4)); SHOW(_mm_cmpistrc(a, b, 4)); SHOW(_mm_cmpistro(a, a, 8));
  SHOW(_mm_cmpistrs(_mm_srli_si128(a, 1), b, 0)); SHOW(_mm_cmpistrz(a, b, 0));
  SHOW(_mm_cmpestra(a, count, b, 17, 0)); SHOW(_mm_cmpestrc(a, count, b, 9, 4));
  SHOW(_mm_cmpestro(a, count, a, 9, 8)); SHOW(_mm_cmpestrs(a, count, b, 9, 1));
  SHOW(_mm_cmpestrz(a, 3, b, count, 1));
  SHOW(_mm_crc32_u8(1, count)); SHOW(_mm_crc32_u16(1, count)); SHOW(_mm_crc32_u64(2, in.words[0]));
  SHOW(_mm_aesenc_si128(a, b)); SHOW(_mm_aeskeygenassist_si128(a, 0x80));
  SHOW(_mm_clmulepi64_si128(a, b, 0x10));
}

__attribute__((target("avx2,fma,f16c,bmi,bmi2,xsave"))) static void avx2(int count) {
  __m256i a = in.y[0], b = in.y[1];
  __m256 f = floats.y[0], g = floats.y[1];
  SHOW(_mm256_shuffle_epi8(a, b)); SHOW(_mm256_permutevar8x32_epi32(a, b));
  SHOW(_mm256_permutevar_ps(f, a)); SHOW(_mm256_srlv_epi32(a, b)); SHOW(_mm256_slli_epi16(a, count));
  SHOW(_mm256_packus_epi16(a, b)); SHOW(_mm256_movemask_epi8(a)); SHOW(_mm256_testz_ps(f, g));
  SHOW(_mm256_cvtpd_epi32(_mm256_cvtps_pd(floats.x[0]))); SHOW(_mm256_fmaddsub_ps(f, g, f));
  SHOW(_mm256_cvtps_ph(f, 0)); SHOW(_mm256_maskload_epi32((int *)&in, b));
  _mm256_maskstore_ps(floats.lanes, a, g);
  SHOW(floats.y[0]); SHOW(_pdep_u64(in.words[0], in.words[1])); SHOW(_bzhi_u32(-1, count));
  SHOW(__bextr_u64(in.words[0], 0x0804)); SHOW((int)_xgetbv(0) & 7);
  __m256i indices = _mm256_and_si256(a, _mm256_set1_epi32(7));
  SHOW(_mm256_mask_i32gather_epi32(a, (int *)&in, indices, b, 4));
  SHOW(_mm_i64gather_ps(floats.lanes, _mm_set_epi64x(count, 1), 4));
  _mm256_zeroupper();
}

__attribute__((target("xsave,xsaveopt,rdrnd,fsgsbase"))) static void state(void) {
  static _Alignas(64) unsigned area[1024];
  enum { MXCSR = 6, COMPONENTS = 128, SSE = 2, TOWARDS_ZERO = 0x6000 };
  _xsave64(area, SSE);
  SHOW(area[MXCSR] & ~0x3f); SHOW(area[COMPONENTS] & ~SSE);
  area[MXCSR] ^= TOWARDS_ZERO;
  _xrstor(area, SSE);
  _fxsave(area);
  SHOW(area[MXCSR] & ~0x3f);
  area[MXCSR] ^= TOWARDS_ZERO;
  _fxrstor64(area);
  SHOW(_mm_getcsr() & ~0x3f);
  unsigned long long first, second;
  unsigned short small;
  while (!_rdrand64_step(&first) || !_rdrand64_step(&second) || !_rdrand16_step(&small)) {}
  SHOW(first >> 8 != second >> 8);
}

int main(void) {
  state();
  for (int round = 0; round < 4; round++) {
    for (int i = 0; i < 8; i++) in.words[i] = seed = seed * 6364136223846793005 + 1442695040888963407;
    for (int i = 0; i < 16; i++) floats.lanes[i] = (int)(in.words[i / 2] >> (20 + i)) % 4096 / 8.0f;
    sse2(round * 5), sse4(round * 5), avx2(round * 5);
  }
}
