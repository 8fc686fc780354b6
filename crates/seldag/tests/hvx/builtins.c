// The builtins that touch memory, and HVX in inline assembly. It prints the same when llc compiles it.
#include <hexagon_types.h>
#include <hexagon_protos.h>
#include <hvx_hexagon_protos.h>
#include <stdio.h>

#define TEST __attribute__((noinline)) static void
typedef HVX_Vector Vector;

static union {
  _Alignas(4096) unsigned char bytes[4096];
  short halves[1];
  int words[1];
  long long pairs[1];
  Vector vectors[1];
} m;

static void show(const char *name) {
  unsigned hash = 0;
  for (int i = 0; i < 4096; i++) hash = hash * 31 + m.bytes[i];
  printf("%s %08x\n", name, hash);
}

TEST circular(int count) {
  void *from = m.bytes + 8, *to = m.bytes + 520;
  for (int i = 0; i < count; i++) {
    int value = Q6_R_memw_IM_circ(&from, 4, 40, m.bytes) + Q6_R_memub_M_circ(&from, 4 << 17 | 40, m.bytes);
    Q6_memh_IMR_circ(&to, 6, 22, value, m.bytes + 512);
    Q6_memh_MRh_circ(&to, 1 << 17 | 22, value, m.bytes + 512);
  }
}

TEST older_circular(int count) {
  short *from = m.halves, *to = m.halves + 512, value;
  for (int i = 0; i < count; i++) {
    from = __builtin_circ_ldh(from, &value, 3 << 24 | 20, 2);
    to = __builtin_circ_sth(to, value + i, 3 << 24 | 26, 4);
  }
}

TEST bit_reversed(int count) {
  // The low half of the address is reversed, so a table needs the start of a 64 KiB page.
  static _Alignas(65536) int table[16] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};
  int *at = table;
  for (int i = 0; i < count; i++) at = __builtin_brev_ldw(at, &m.words[i], 1 << 10);
  at = table;
  for (int i = 0; i < count; i++) at = __builtin_brev_stw(at, i, 1 << 10);
  for (int i = 0; i < 16; i++) m.words[20 + i] = table[i];
}

TEST masked(void) {
  HVX_VectorPred greater = Q6_Q_vcmp_gt_VhVh(m.vectors[4], m.vectors[5]);
  Q6_vmem_QRIV(greater, &m.vectors[6], m.vectors[7]);
  Q6_vmem_QnRIV_nt(greater, &m.vectors[8], m.vectors[7]);
  __builtin_HEXAGON_V6_vmaskedstoreq_128B(greater, &m.vectors[9], m.vectors[7]);
  m.vectors[10] = Q6_Vw_vadd_VwVwQ_carry(m.vectors[4], m.vectors[5], &greater);
  m.vectors[11] = greater;
}

TEST gather_and_scatter(void) {
  Vector offsets = Q6_V_vand_VV(m.vectors[12], Q6_V_vsplat_R(0x1fc));
  Q6_vgather_ARMVw(&m.vectors[13], (int)m.bytes, 511, offsets);
  Q6_vgather_AQRMVw(&m.vectors[14], Q6_Q_vsetq_R(64), (int)m.bytes, 511, offsets);
  Q6_vscatteracc_RMVwV((int)m.bytes + 2048, 511, offsets, m.vectors[13]);
}

TEST assembly(int shift) {
  Vector x = m.vectors[24], y = m.vectors[25], loaded;
  HVX_VectorPair products;
  __asm__("%0.h = vmpy(%1.b,%2.b)" : "=v"(products) : "v"(x), "v"(y));
  __asm__("%0.w += vasl(%1.w,%2)" : "+v"(x) : "v"(y), "r"(shift));
  __asm__ volatile("{ %0.cur = vmem(%2+#1); %1.b = vadd(%0.b,%1.b); vmem(%2+#-1):nt = %1.new }"
                   : "=&v"(loaded), "+v"(x) : "r"(&m.vectors[27]) : "memory");
  *(HVX_VectorPair *)&m.vectors[30] = products;
}

int main(void) {
  volatile int count = 13;
  for (int i = 0; i < 4096; i++) m.bytes[i] = i * i * 37 >> 3;
#define RUN(test, ...) test(__VA_ARGS__), show(#test)
  RUN(circular, count), RUN(older_circular, count), RUN(bit_reversed, count), RUN(masked);
  RUN(gather_and_scatter), RUN(assembly, count);
}
