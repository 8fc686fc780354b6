// Calls each function on several inputs, and prints a hash of what it writes.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

extern void (*functions[])(const void *in, void *out);
static _Alignas(256) uint32_t in[2048], out[2048];

void interrupt(void) {
#ifdef __hexagon__
  // q0 = vcmp.eq(v0.b,v0.b), then v0 = vxor(v0,v0): a call keeps no vector.
  __asm__ volatile(".word 0x1f80c000, 0x1c20c0e0");
#endif
}

int main(void) {
  static const uint32_t extremes[] = {0, 1, -1, 0x7fffffff, 0x80000000, 0x80008000, 0x7fff7fff, 0x807f00ff};
  for (int number = 0; functions[number]; number++) {
    uint32_t state = 1, hash = 0;
    for (int round = 0; round < 4; round++) {
      for (int i = 0; i < 2048; i++) {
        state = state * 1664525 + 1013904223;
        in[i] = (int)(state >> 30) < round ? extremes[state >> 20 & 7] : state ^ state >> 15;
      }
      memset(out, 0x5a, sizeof out);
      functions[number](in, out);
      for (int i = 0; i < 2048; i++) hash = (hash ^ out[i] ^ hash >> 13) * 16777619;
    }
    printf("%08x\n", hash);
  }
}
