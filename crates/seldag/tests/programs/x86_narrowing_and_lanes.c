// only: x86_64
// Truncations that become packs, and other vector idioms, beside what the host's compiler makes.
#include <stdio.h>
#include <string.h>

static unsigned char in[2][256];

static void show(const char *name, const void *value, int size) {
  for (int i = 0; i < size; i++) printf("%02x", ((const unsigned char *)value)[i]);
  printf(" %s\n", name);
}

// The fixed count makes the optimiser vectorize each with that many lanes.
#define CASE(name, From, To, count, expression)                            \
  __attribute__((noinline)) static void name##count(void) {                \
    From left[count], right[count];                                        \
    To out[count];                                                         \
    memcpy(left, in[0], sizeof left), memcpy(right, in[1], sizeof right);  \
    PRAGMA(clang loop vectorize_width(count) unroll(disable))              \
    for (int i = 0; i < count; i++) {                                      \
      From x = left[i], y = right[i];                                      \
      out[i] = expression;                                                 \
    }                                                                      \
    show(#name, out, sizeof out);                                          \
  }
#define PRAGMA(text) _Pragma(#text)
#define CLAMP(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))
#define ALL(DO, n)                                                         \
  DO(clamp_words, int, short, n, CLAMP(x >> 15, -32768, 32767))            \
  DO(clamp_unsigned_words, int, short, n, CLAMP(x >> 14, 0, 65535))        \
  DO(clamp_bytes, int, char, n, CLAMP(x >> 23, -128, 127))                 \
  DO(clamp_unsigned_bytes, int, char, n, CLAMP(x >> (y & 31), 0, 255))     \
  DO(clamp_short, short, char, n, CLAMP(x, 0, 255))                        \
  DO(at_most, unsigned, char, n, (x >> (y & 31) < 255 ? x >> (y & 31) : 255)) \
  DO(high_words, unsigned, short, n, (x + y) >> 16)                        \
  DO(signed_bytes, int, char, n, (x ^ y) >> 25)                            \
  DO(low_bytes, unsigned, char, n, x / 3 + y)                              \
  DO(low_words, unsigned long, short, n, (x + y) >> 9)                     \
  DO(short_shift, long, long, n, (x >> 7) ^ (y >> 32))                     \
  DO(product, long, int, n, (long)(short)x * (y >> 37) >> 16)              \
  DO(distance, unsigned char, int, n, __builtin_abs(x - y))                \
  DO(word_distance, unsigned short, int, n, __builtin_abs(x - y))          \
  DO(widen, short, long, n, (long)x - (unsigned short)y)
#define RUN(name, From, To, count, expression) name##count();

ALL(CASE, 4) ALL(CASE, 8) ALL(CASE, 16) ALL(CASE, 32)

int main(int argc, char **argv) {
  unsigned seed = argc;
  for (int i = 0; i < 512; i++) in[i / 256][i % 256] = (seed = seed * 69069 + 1) >> 24;
  ALL(RUN, 4) ALL(RUN, 8) ALL(RUN, 16) ALL(RUN, 32)
}
