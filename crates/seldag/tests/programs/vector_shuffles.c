// Shuffles of each width of lanes, with masks that are rotations, blends, unpacks and none of them.
#include <stdio.h>
#include <string.h>

static unsigned char bytes[64];

#define SHUFFLE(type, ...) \
  do { \
    typedef type vector __attribute__((vector_size(sizeof((type[]){__VA_ARGS__})))); \
    vector left, right; \
    memcpy(&left, bytes, sizeof left); \
    memcpy(&right, bytes + 32, sizeof right); \
    volatile vector both = __builtin_shufflevector(left, right, __VA_ARGS__); \
    volatile vector zeroed = __builtin_shufflevector(left, (vector){0}, __VA_ARGS__); \
    volatile vector single = __builtin_shufflevector(left, left, __VA_ARGS__); \
    show(&both, sizeof both), show(&zeroed, sizeof both), show(&single, sizeof both); \
    printf("\n"); \
  } while (0)

__attribute__((noinline)) static void show(const volatile void *vector, int size) {
  for (int i = 0; i < size; i++) printf("%02x", ((const volatile unsigned char *)vector)[i]);
  printf(" ");
}

int main(int argc, char **argv) {
  for (int i = 0; i < 64; i++) bytes[i] = argc + i;
  SHUFFLE(long long, 1, 2); SHUFFLE(long long, 0, 3); SHUFFLE(long long, 3, 4, 0, 6);
  SHUFFLE(int, 0, 4, 1, 5); SHUFFLE(int, 3, 1, 6, 4); SHUFFLE(int, 0, 5, 2, 3); SHUFFLE(int, 7, 0, 5, 2);
  SHUFFLE(int, 1, 2, 3, 4, 5, 6, 7, 8); SHUFFLE(int, 0, 2, 4, 6, 8, 10, 12, 14);
  SHUFFLE(int, 4, 5, 6, 7, 8, 9, 10, 11); SHUFFLE(int, 7, 9, 0, 12, 3, 3, 15, 2);
  SHUFFLE(short, 7, 6, 5, 4, 3, 2, 1, 0); SHUFFLE(short, 1, 3, 5, 7, 9, 11, 13, 15);
  SHUFFLE(short, 0, 9, 2, 3, 12, 5, 14, 7); SHUFFLE(short, 5, 0, 12, 7, 7, 9, 2, 14);
  SHUFFLE(short, 3, 30, 8, 1, 17, 15, 0, 22, 9, 9, 4, 27, 16, 2, 13, 31);
  SHUFFLE(char, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20);
  SHUFFLE(char, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
  SHUFFLE(char, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3);
  SHUFFLE(char, 9, 30, 2, 2, 17, 15, 0, 22, 7, 19, 4, 27, 16, 1, 13, 31);
  SHUFFLE(char, 1, 0, 6, 3); SHUFFLE(short, 2, 1);
}
