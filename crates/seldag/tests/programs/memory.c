// Addressing modes, operations on memory, bit-fields, packed structs and small block copies at every alignment.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define CALLED __attribute__((noinline))
struct __attribute__((packed)) packed { char c; int32_t i; int16_t s; int64_t l; double d; };
struct fields { unsigned a : 3; int b : 11; unsigned c : 17; int64_t d : 41; };
struct counters { uint8_t byte; int16_t half; uint32_t word; uint32_t far[300]; };

int16_t table[64];
int64_t longs[16];
_Alignas(8) unsigned char buffer[96];

CALLED void update(struct counters *p, int x, int i) {
  p->byte += 250, p->half -= x, p->word |= 1u << 20, p->far[299] &= x, p->far[i] ^= 9, p->far[2] = -100000;
  table[i] = x >> 16, table[i + 1] += table[3], longs[i] = longs[i - 1] + table[i];
}

CALLED void swap(struct packed *p) { p->i += p->s, p->l = p->l * 3 - p->i, p->s = p->l >> 7, p->d += p->c; }
CALLED void bump(struct fields *f) { f->a++, f->b -= 700, f->c += f->b, f->d = f->d * 1001 - f->c; }

#define BLOCKS(n) memcpy(to, from, n), memset(to + n + 1, from[0], n), memmove(to + 1, to, n), show();
static void show(void) {
  uint32_t hash = 0;
  for (unsigned i = 0; i < sizeof buffer; i++) hash = hash * 33 + buffer[i];
  printf("%x ", hash);
}
CALLED void bytes(unsigned char *to, const unsigned char *from) { BLOCKS(1) BLOCKS(3) BLOCKS(7) BLOCKS(21) }
CALLED void words(void) { unsigned char *to = buffer + 8, *from = buffer + 64; BLOCKS(2) BLOCKS(15) BLOCKS(24) }

int main(void) {
  static struct counters c = {9, 5, 3, {[299] = -1}};
  static struct packed p[2] = {{0}, {1, 2, -3, 1ll << 41, 0.5}};
  static struct fields f = {7, -5, 100000, -3};
  for (int i = 1; i < 9; i++) update(&c, -70001 * i, i), swap(p + 1), bump(&f);
  printf("%d %d %u %u %lld\n", c.byte, c.half, c.word, c.far[299], (long long)longs[8]);
  printf("%d %d %lld %.1f %u %d %u %lld\n", p[1].i, p[1].s, (long long)p[1].l, p[1].d, f.a, f.b, f.c, (long long)f.d);
  for (int i = 0; i < 96; i++) buffer[i] = 7 * i + 1;
  for (int i = 0; i < 8; i++) bytes(buffer + i, buffer + 70 - i);
  words();
}
