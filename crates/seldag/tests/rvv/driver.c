// Runs each function of a generated module on random bytes, and prints a hash of what it writes.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

// An operand or a result takes at most eight registers of 1,024 bits, twice over.
enum { OPERAND = 2048, OPERANDS = 8 };

extern void (*const functions[])(void *in, void *out, long length);
extern const int function_count;

static _Alignas(4096) uint32_t in[OPERANDS * OPERAND / 4], out[OPERANDS * OPERAND / 4];

int main(void) {
  static const long lengths[] = {0, 1, 3, 1000};
  uint32_t state = 1;
  for (unsigned at = 0; at < sizeof in / 4; at++) {
    state ^= state << 13, state ^= state >> 17, state ^= state << 5;
    // Every so often there is a small number, or a float near one.
    in[at] = at % 5 == 0 ? state & 0x0303 : at % 3 == 0 ? (state & 0x81ff81ff) | 0x40004000 : state;
  }
  for (int number = 0; number < function_count; number++) {
    uint32_t hash = 0;
    for (unsigned run = 0; run < sizeof lengths / sizeof *lengths; run++) {
      memset(out, 0x5a, sizeof out);
      functions[number](in, out, lengths[run]);
      for (unsigned at = 0; at < sizeof out / 4; at++) hash = (hash << 5 | hash >> 27) * 9 + out[at];
    }
    printf("%08x\n", hash);
    fflush(stdout);
  }
}
