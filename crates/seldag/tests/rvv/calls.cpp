// Vectors across calls, spills and exceptions. It is compiled in two halves, -DCALLER and -DCALLEE,
// each by either compiler.
#include <alloca.h>
#include <riscv_vector.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))
#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d\n", __LINE__), exit(1)))

vint32m1_t mixed(int, vint32m1_t, vint32m4_t, vbool32_t, vint32m1_t, double, vbool32_t);
vint32m1x3_t rotated(vint32m1_t, vint32m1x3_t);
vint32m8_t third(vint32m8_t, vint32m8_t, vint32m8_t, long, long, long, long, long, long, long, long);
__attribute__((riscv_vector_cc)) void tramples(int *);
void leaves(int *, int);

#ifdef CALLEE
vint32m1_t mixed(int x, vint32m1_t a, vint32m4_t b, vbool32_t m, vint32m1_t c, double y, vbool32_t k) {
  size_t all = __riscv_vsetvlmax_e32m1();
  a = __riscv_vadd_mu(m, a, a, __riscv_vget_i32m1(b, 2), all);
  return __riscv_vadd_mu(k, a, c, x + (int)y, all);
}

vint32m1x3_t rotated(vint32m1_t a, vint32m1x3_t t) {
  return __riscv_vcreate_v_i32m1x3(__riscv_vget_i32m1(t, 2), a, __riscv_vget_i32m1(t, 0));
}

// The third vector goes by reference, and the last number on the stack, above spills.
vint32m8_t third(vint32m8_t a, vint32m8_t b, vint32m8_t c, long, long, long, long, long, long, long, long last) {
  size_t all = __riscv_vsetvlmax_e32m8();
  leaves(0, 0);
  return __riscv_vadd(__riscv_vsub(__riscv_vadd(a, c, all), b, all), (int)last, all);
}

__attribute__((riscv_vector_cc)) void tramples(int *p) {
  asm volatile("vsetvli t0, zero, e8, m8, ta, ma; vmv.v.i v0, 0; vmv.v.i v24, 0" ::: "t0", "v0", "v1", "v2",
               "v3", "v4", "v5", "v6", "v7", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31", "vl", "vtype");
  *p += 1;
}

APART void leaves(int *p, int throws) {
  asm volatile("" : : "r"(p) : "memory");
  if (throws) throw throws;
}
#else
static int numbers[2048], results[2048];

static int sum(vint32m8_t v) {
  return __riscv_vmv_x(__riscv_vredsum(v, __riscv_vmv_s_x_i32m1(0, 1), __riscv_vsetvlmax_e32m8()));
}

APART static void arguments() {
  size_t all = __riscv_vsetvlmax_e32m1();
  vint32m1_t a = __riscv_vle32_v_i32m1(numbers, all), c = __riscv_vle32_v_i32m1(numbers + 7, all);
  vint32m4_t b = __riscv_vle32_v_i32m4(numbers, 4 * all);
  vbool32_t m = __riscv_vmsgt(a, 0, all), k = __riscv_vmseq(a, 2, all);
  __riscv_vse32(results, mixed(100, a, b, m, c, 5.0, k), all);
  for (int i = 0; i < all; i++) CHECK(results[i] == (i == 0 ? 0 : i == 2 ? 114 : 2 * i + 2 * all));

  __riscv_vsseg3e32(results, rotated(c, __riscv_vlseg3e32_v_i32m1x3(numbers, all)), all);
  for (int i = 0; i < all; i++)
    CHECK(results[3 * i] == 3 * i + 2 && results[3 * i + 1] == i + 7 && results[3 * i + 2] == 3 * i);

  vint32m8_t x = __riscv_vle32_v_i32m8(numbers, 8 * all), y = __riscv_vle32_v_i32m8(numbers + 1, 8 * all);
  __riscv_vse32(results, third(x, y, y, 1, 2, 3, 4, 5, 6, 7, 80), 8 * all);
  for (int i = 0; i < 8 * all; i++) CHECK(results[i] == i + 80);
}

// llc keeps the vector in a register across this call.
APART static void preserved() {
  size_t all = __riscv_vsetvlmax_e32m8();
  vint32m8_t v = __riscv_vle32_v_i32m8(numbers, all);
  tramples(numbers + 1);
  CHECK(sum(v) == all * (all - 1) / 2 && --numbers[1] == 1);
}

// Groups of every size change places in each trip, and are too many for the registers.
APART static void crowded(int trips) {
  size_t all = __riscv_vsetvlmax_e32m1();
#define THREE(m) \
  vint32m##m##_t a##m = __riscv_vle32_v_i32m##m(numbers, m * all), \
                 b##m = __riscv_vle32_v_i32m##m(numbers + 100, m * all), \
                 c##m = __riscv_vle32_v_i32m##m(numbers + 200, m * all);
#define TURN(m) { auto t = a##m; a##m = b##m, b##m = c##m, c##m = __riscv_vadd(t, 300, m * all); }
#define LOOK(m) \
  __riscv_vse32(results, __riscv_vadd(__riscv_vsub(c##m, b##m, m * all), a##m, m * all), m * all); \
  for (int i = 0; i < m * all; i++) CHECK(results[i] == i + 100 * trips + 100);
  THREE(1) THREE(2) THREE(4) THREE(8)
  for (int trip = 0; trip < trips; trip++) {
    TURN(1) TURN(2) TURN(4) TURN(8)
    if (trip == 3) leaves(0, 0);
  }
  LOOK(1) LOOK(2) LOOK(4) LOOK(8)
}

// An exception passes each kind of frame that has scalable slots.
#define FRAME(name, object) \
  APART static int name(int throws) { \
    vint32m8_t v = __riscv_vle32_v_i32m8(numbers, __riscv_vsetvlmax_e32m8()); \
    object; \
    local[0] = 9; \
    leaves(local, throws); \
    return sum(v) + local[0]; \
  }
FRAME(plain, int local[3])
FRAME(large, int local[3000])
FRAME(aligned, alignas(128) int local[3])
FRAME(dynamic, int *local = (int *)alloca(numbers[40] + throws))

APART static void frames() {
  int all = __riscv_vsetvlmax_e32m8();
  for (auto function : (int (*[])(int)){plain, large, aligned, dynamic}) {
    vint32m8_t v = __riscv_vle32_v_i32m8(numbers + 1, all);
    CHECK(function(0) == all * (all - 1) / 2 + 9);
    try {
      function(7);
      CHECK(false);
    } catch (int thrown) {
      CHECK(thrown == 7 && sum(v) == all * (all + 1) / 2);
    }
  }
}

APART static void assembly() {
  vint32m2_t a = __riscv_vle32_v_i32m2(numbers, 8), b = __riscv_vle32_v_i32m2(numbers + 10, 8);
  asm volatile("vsetivli zero, 8, e32, m2, ta, mu; vadd.vv %0, %0, %1, %2.t"
               : "+vd"(b) : "vr"(a), "vm"(__riscv_vmsgt(a, 3, 8)) : "vl", "vtype");
  __riscv_vse32(results, b, 8);
  CHECK(results[3] == 13 && results[4] == 18);
}

int main() {
  for (int i = 0; i < 2048; i++) numbers[i] = i;
  arguments();
  preserved();
  crowded(numbers[7]);
  frames();
  assembly();
}
#endif
