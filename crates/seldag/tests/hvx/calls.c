// Vectors in calls and in frames. One half is compiled with -DCALLEE, so that two compilers can share the work.
#include <string.h>

typedef int Vector __attribute__((vector_size(128)));
typedef int Pair __attribute__((vector_size(256)));
typedef short Half __attribute__((vector_size(64)));

Pair crowded(Vector a, Pair b, Vector c, Pair d, Pair e, Pair f, Pair g, Pair h, Pair i, Vector j, Pair k, int l, Half m);
void fill(void *to, int size);

#ifdef CALLEE
Pair crowded(Vector a, Pair b, Vector c, Pair d, Pair e, Pair f, Pair g, Pair h, Pair i, Vector j, Pair k, int l, Half m) {
  return b + 2 * d + 3 * e + 4 * f + 5 * g + 6 * h + 7 * i + 8 * k + (a[1] + 2 * c[2] + 3 * j[3] + l + m[31]);
}

void fill(void *to, int size) { memset(to, 0xee, size); }
#else
static volatile union { Pair whole; int lanes[64]; } difference;
static Pair pair;
static Vector vector, inputs[12];

__attribute__((noinline)) static int beside_a_dynamic_object(int size) {
#ifdef FIXED_SIZE
  char bytes[32];
#else
  char bytes[size];
#endif
  Pair before = pair + size;
  fill(bytes, size);
  Pair sum = crowded(vector, before, vector + 1, pair, pair, pair, pair, pair, pair, vector + 2, pair + 1, 1000, (Half){0} + 5);
  difference.whole = sum - before;
  for (int i = 0; i < 64; i++)
    if (difference.lanes[i] != 35 * i + 8 + 1 + 6 + 15 + 1005) return 1;
  return bytes[0] != 0xee || bytes[size - 1] != 0xee;
}

// More masks than there are predicates stay live across a call.
__attribute__((noinline)) static int masks_are_spilled(char *scratch) {
  Vector *v = inputs;
  Vector a = v[0] > v[1], b = v[2] > v[3], c = v[4] > v[5], d = v[6] > v[7], e = v[8] > v[9], f = v[10] > v[11];
  fill(scratch, 1);
  Vector bits = (a & 1) | (b & 2) | (c & 4) | (d & 8) | (e & 16) | (f & 32);
  for (int i = 0; i < 32; i++)
    if (bits[i] != 2 * i + 1) return 1;
  return 0;
}

int main(void) {
  volatile int size = 21;
  char scratch;
  for (int i = 0; i < 64; i++) pair[i] = i, vector[i / 2] = i / 2;
  for (int i = 0; i < 32; i++)
    for (int bit = 0; bit < 6; bit++) inputs[2 * bit][i] = (2 * i + 1) >> bit & 1;
  return beside_a_dynamic_object(size) + 2 * masks_are_spilled(&scratch);
}
#endif
