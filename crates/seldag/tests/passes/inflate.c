// Real code with loops, switches and calls: zlib inflates a stream, and checks its Adler-32.
#include <zlib.h>

static unsigned char packed[] = {
  120, 218, 125, 147, 59, 14, 3, 33, 12, 68, 251, 61, 5, 7, 72, 129, 199, 124, 15, 68,
  148, 72, 171, 164, 161, 216, 227, 175, 180, 80, 218, 83, 33, 241, 100, 227, 153, 193, 231, 247,
  55, 66, 12, 255, 119, 152, 159, 17, 230, 184, 230, 43, 156, 207, 221, 241, 28, 98, 32, 89,
  40, 25, 8, 11, 117, 3, 233, 110, 88, 12, 150, 22, 107, 6, 202, 11, 193, 64, 101, 119,
  204, 6, 171, 155, 169, 193, 26, 97, 157, 244, 148, 232, 207, 34, 226, 75, 16, 16, 233, 162,
  190, 101, 146, 124, 167, 37, 147, 128, 182, 51, 86, 174, 82, 73, 93, 35, 239, 117, 127, 78,
  68, 34, 16, 196, 25, 192, 119, 20, 74, 162, 64, 34, 25, 34, 51, 200, 126, 13, 42, 153,
  167, 17, 29, 157, 24, 160, 145, 44, 5, 217, 37, 133, 159, 148, 170, 159, 176, 38, 82, 151,
  201, 123, 133, 204, 89, 153, 64, 226, 140, 246, 227, 6, 236, 155, 93, 249,
};
static unsigned char text[2000];
static _Alignas(8) char heap[1 << 16];

static void *allocate(void *used, unsigned count, unsigned size) {
  char *start = heap + *(unsigned *)used;
  *(unsigned *)used += (count * size + 7) & -8;
  return start;
}

static void release(void *used, void *memory) {}

int main(void) {
  unsigned used = 0;
  z_stream stream = {.next_in = packed, .avail_in = sizeof packed, .next_out = text, .avail_out = sizeof text,
                     .zalloc = allocate, .zfree = release, .opaque = &used};
  return inflateInit(&stream) != Z_OK || inflate(&stream, Z_FINISH) != Z_STREAM_END || stream.total_out != 1123;
}
