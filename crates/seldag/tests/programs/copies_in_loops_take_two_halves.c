// Copies and fills in a loop, of sizes around those that take two runs of vectors.
#include <stdlib.h>
#include <string.h>

#define ROWS 3
#define ROW 600
static unsigned char from[ROWS][ROW], to[ROWS][ROW];
static volatile int rows = ROWS;

// Each row must have changed in just `size` bytes: to `fill`, or to those of `from` if that is -1.
__attribute__((noinline)) static void expect(int size, int fill) {
  for (int row = 0; row < ROWS; row++)
    for (int i = 0; i < ROW; i++) {
      int wanted = i < 1 || i > size ? 0 : fill < 0 ? from[row][i + 2] : fill;
      if (to[row][i] != wanted) exit(1);
      to[row][i] = 0;
    }
}

#define CHECK(size)                                                                  \
  for (int row = 0; row < rows; row++) memcpy(to[row] + 1, from[row] + 3, size);     \
  expect(size, -1);                                                                  \
  for (int row = 0; row < rows; row++) memset(to[row] + 1, 0x80 + ROWS - rows, size); \
  expect(size, 0x80);

int main(void) {
  for (int i = 0; i < ROWS * ROW; i++) from[i / ROW][i % ROW] = i * 7 + i / 251;
  CHECK(129) CHECK(143) CHECK(255) CHECK(256) CHECK(257) CHECK(384) CHECK(511) CHECK(512) CHECK(513)
}
