// Atomics of 16 bytes, updates by loops, both rounding modes, and blocks in overlapping words.
// only: x86_64
// cflags: -mcx16
#include <string.h>

#define CHECK(condition) if (!(condition)) return __LINE__
#define APART __attribute__((noinline))

typedef unsigned __int128 wide;

static _Alignas(16) wide big;
static unsigned char byte = 0xf0;
static unsigned short word = 0x1234;

APART static int atomics(void) {
  const wide high = (wide)1 << 64;
  wide expected = 3;
  __atomic_store_n(&big, 5 * high + 9, __ATOMIC_SEQ_CST);
  CHECK(__atomic_fetch_add(&big, high - 1, __ATOMIC_SEQ_CST) == 5 * high + 9);
  CHECK(__atomic_exchange_n(&big, 3, __ATOMIC_SEQ_CST) == 6 * high + 8);
  CHECK(__atomic_compare_exchange_n(&big, &expected, high, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
  CHECK(__atomic_load_n(&big, __ATOMIC_SEQ_CST) == high);
  CHECK(__atomic_fetch_or(&byte, 0x0f, __ATOMIC_SEQ_CST) == 0xf0);
  CHECK(__atomic_fetch_and(&word, 0xff0f, __ATOMIC_SEQ_CST) == 0x1234);
  __atomic_fetch_xor(&byte, 0x81, __ATOMIC_SEQ_CST);
  CHECK(byte == 0x7e && word == 0x1204);
  return 0;
}

APART static int rounding(void) {
  static const int controls[] = {3, 0, 2, 1};
  for (int mode = 0; mode < 4; mode++) {
    unsigned short x87;
    __builtin_set_flt_rounds(mode);
    __asm__ volatile("fnstcw %0" : "=m"(x87));
    CHECK(__builtin_flt_rounds() == mode && (x87 >> 10 & 3) == controls[mode]);
  }
  __builtin_set_flt_rounds(1);
  return 0;
}

APART static int equal_lengths(const char *left, const char *right) {
  return !memcmp(left, right, 3) + !memcmp(left, right, 13) + !memcmp(left, right, 31);
}

APART static void shift(char *bytes) { memmove(bytes + 1, bytes, 23); }

APART static int blocks(void) {
  char left[32], right[32];
  for (int at = 0; at < 32; at++) left[at] = right[at] = at;
  for (int at = 0; at < 32; at++) {
    right[at] ^= 1;
    CHECK(equal_lengths(left, right) == (at >= 3) + (at >= 13) + (at >= 31));
    right[at] ^= 1;
  }
  shift(left);
  for (int at = 1; at < 32; at++) CHECK(left[at] == at - (at < 24));
  return 0;
}

int main(void) { return atomics() ?: rounding() ?: blocks(); }
