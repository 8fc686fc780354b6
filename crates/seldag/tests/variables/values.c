/* Each function takes its variables through something that a code generator does to them. The
   values differ in every trip, and few variables hold an address. `stop` tells the time. */
#include <stdint.h>

#define APART __attribute__((noinline, weak))
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")

struct range { int64_t low, high; };
struct point { int32_t x, y; };
volatile int32_t seed = 11;
volatile int64_t sink;
int32_t table[40];

APART int32_t stop(int32_t number) { return number * 3 + seed; }
APART void bump(int32_t *at) { *at += seed; }

static inline int64_t scaled(int64_t value, int32_t by) {
  int64_t product = value * by;
  stop((int32_t)product);
  return product + value + by;
}

APART int64_t pieces(struct range range, struct point point, int32_t step) {
  int64_t total = 0;
  const int32_t bias = 7;
  ROLLED for (int64_t at = range.low; at < range.high; at += step) {
    total += scaled(at, step) + bias;
    point.y += stop(point.x);
  }
  return total + range.low + point.y;
}

APART int32_t spills(int32_t count) {
  int32_t a = stop(1), b = stop(2), c = stop(3), d = stop(4), e = stop(5), f = stop(6);
  int32_t g = stop(7), h = stop(8), i = stop(9), j = stop(10), k = stop(11), l = stop(12);
  int64_t wide = (int64_t)stop(13) << 33, wider = (int64_t)stop(14) << 35;
  ROLLED for (int32_t trip = 0; trip < count; trip++) {
    a += stop(b);
    b ^= stop(c);
    c += stop(d);
    wide += stop(e) + wider;
    if (stop(trip) & 1) {
      f += stop(g);
      g ^= stop(h);
      wider ^= stop(i);
    }
    k += stop(j ^ l);
  }
  sink = wide ^ wider;
  return a ^ b ^ c ^ d ^ e ^ f ^ g ^ h ^ i ^ j ^ k ^ l;
}

APART int32_t many(int32_t a, int32_t b, int32_t c, int32_t d, int32_t e, int32_t f, int32_t g,
                   int32_t h, int32_t ninth, int16_t tenth, int32_t unused) {
  int32_t sum = stop(a + b + c + d);
  return stop(sum + e + f + g + h) + ninth + tenth;
}

APART int32_t narrow(int8_t small, uint16_t half, int32_t word, uint64_t wide) {
  int8_t wrapped = (int8_t)(small * 77);
  uint8_t low = (uint8_t)(word + 200);
  _Bool is_odd = word & 1;
  stop(wrapped);
#ifndef __OPTIMIZE__
  /* Only its low bits are needed. LLVM's optimiser shrinks the factor, and keeps the record. */
  int32_t masked = (word | 0x5500) * 12345;
#else
#define masked ((word | 0x5500) * 12345)
#endif
  int32_t shifted = word >> 3;
  uint32_t logical = (uint32_t)word >> 5;
  int64_t extended = word;
  uint32_t top = (uint32_t)(wide >> 32);
  stop(half + is_odd);
  sink = (masked & 0xff) + low + top;
  return stop(word) + (int32_t)wide;
}

APART int32_t arms(int32_t count) {
  int32_t kind = 0, last = 1;
  ROLLED for (int32_t trip = 0; trip < count; trip++) {
    int32_t number = stop(trip);
    if (number & 1) {
      kind = 5;
      table[trip] = number;
      last = number + 100;
    } else {
      kind = 9;
      sink = number;
    }
    stop(kind + last);
  }
  return kind + last;
}

APART int32_t tails(int32_t choice, int32_t number) {
  int32_t code;
  if (choice == 1) {
    code = 100;
    sink = 1;
    stop(number);
    sink = number;
    stop(2);
    return 4;
  }
  code = 200;
  sink = 2;
  stop(number);
  sink = number;
  stop(2);
  return 4;
}

APART int32_t loops(int32_t count, int32_t factor) {
  uint32_t hash = 17;
  for (int32_t at = 0; at < count; at++) {
    int32_t item = table[at];
    hash = (hash ^ (uint32_t)item) * 33 + (hash >> 7);
  }
  stop((int32_t)hash & 0xff);
  int32_t dot = 0;
  ROLLED for (int32_t at = 0; at < count; at++) {
    int32_t loaded = table[at];
    int32_t product = loaded * factor;
    table[at] = product + 1;
    dot += product;
  }
  return stop(dot) + (int32_t)(hash >> 8);
}

APART int32_t rotation(int32_t count) {
  int32_t first = stop(1), second = stop(2), third = stop(3);
  ROLLED while (count-- > 0) {
    int32_t sum = first + stop(second);
    first = second;
    second = third;
    third = sum;
  }
  return first ^ second ^ third;
}

APART int32_t escapes(int32_t number) {
  int32_t counter = 5;
  bump(&counter);
  stop(counter);
  counter = number;
  stop(number);
  bump(&counter);
  stop(1);
  return counter;
}

APART int32_t early(int32_t number, int32_t other) {
  if (number < 20) return other;
  int32_t result = stop(number);
  return stop(result) + other;
}

APART double floats(double scale, float offset, int32_t count) {
  double sum = 0.5;
  ROLLED for (int32_t trip = 0; trip < count; trip++) {
    float term = offset + (float)stop(trip);
    sum += scale * term;
  }
  stop(0);
  return sum;
}

/* Hexagon predicates the additions on the branches before them. */
APART int32_t guarded(int32_t count) {
  int32_t used = 0, large = 0;
  ROLLED for (int32_t at = 0; at < count; at++) {
    if (table[at] & 3) {
      if (table[at] & 4) large += stop(at);
      used++;
    }
    sink = used;
  }
  return stop(used) + large;
}

/* A leaf, whose spills may lie below the stack pointer, and whose inner loop is aligned. */
APART uint32_t leaf(int32_t count) {
  uint32_t a = seed + 1, b = seed * 2, c = seed * 3, d = seed * 4, e = seed * 5, f = seed * 6;
  uint32_t g = seed * 7, h = seed * 8, i = seed * 9, j = seed ^ 1, k = seed ^ 2, l = seed ^ 4;
  uint32_t m = seed ^ 8, n = seed ^ 16, o = seed ^ 32, p = seed ^ 64, q = seed ^ 128;
  int32_t outer = 0;
  ROLLED do {
    uint32_t mixed = a + outer;
    ROLLED for (int32_t inner = 0; inner < count; inner++) {
      mixed = ((((mixed ^ b) + c) ^ d) + e) ^ f;
      mixed = ((((mixed + g) ^ h) + i) ^ j) + k;
      sink = mixed = (((((mixed ^ l) + m) ^ n) + o) ^ p) + q;
    }
    a += mixed;
  } while (++outer < count);
  return a;
}

int main(void) {
  for (int32_t at = 0; at < 40; at++) table[at] = at * at + seed;
  sink = pieces((struct range){(1ll << 32) + seed, (1ll << 32) + 20}, (struct point){seed, 4}, 3);
  sink = spills(seed - 7);
  sink = many(seed, 2, 3, 4, 5, 6, 7, 8, seed + 9, -10, 11);
  sink = narrow(-3, 65000, -1234 * seed - 1, 0x123456789abcdef0);
  sink = arms(seed - 5);
  sink = tails(1, seed) + tails(2, seed + 1);
  sink = loops(seed + 10, 7);
  sink = rotation(seed - 6);
  sink = escapes(seed);
  sink = early(seed, 3) + early(2 * seed, 4);
  sink = (int64_t)floats(1.25, 0.75f, seed - 8);
  sink = guarded(seed);
  sink = leaf(seed - 8);
  return 0;
}
