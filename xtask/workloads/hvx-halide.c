// Calls the pipelines of hvx-halide.cpp, and supplies the little of Halide's runtime that they need.
#include "workload.h"

typedef struct { int32_t min, extent, stride; uint32_t flags; } Dimension;
typedef struct {
  uint64_t device;
  void *interface;
  uint8_t *host;
  uint64_t flags;
  uint8_t code, bits;
  uint16_t lanes;
  int32_t rank;
  Dimension *dimensions;
  void *padding;
} Buffer;
typedef int Pipeline(Buffer *in, Buffer *out);

void *halide_malloc(void *context, size_t size) { return aligned_alloc(128, (size + 383) & ~(size_t)127); }
void halide_free(void *context, void *block) { free(block); }
int qurt_hvx_lock(int mode) { return 0; }
int qurt_hvx_unlock(void) { return 0; }
void halide_error(void *context, const char *message) { puts(message); }
char *halide_string_to_string(char *to, char *end, const char *text) { return to; }
int halide_msan_annotate_memory_is_initialized(void *context, const void *start, uint64_t size) { return 0; }

Pipeline blur, sobel, dot, lut, median, gaussian, luma, enlarge;

enum { WIDTH = 1000, HEIGHT = 20, IN_STRIDE = 4352, OUT_STRIDE = 1024 };
static _Alignas(128) uint8_t input[(HEIGHT + 4) * IN_STRIDE], output[HEIGHT * OUT_STRIDE];

int main(void) {
  for (size_t i = 0; i < sizeof input; i++) input[i] = next_random();
  Dimension in_shape[] = {{0, IN_STRIDE, 1}, {0, HEIGHT + 4, IN_STRIDE}}, out_shape[] = {{0, WIDTH, 1}, {0, HEIGHT, OUT_STRIDE}};
  Buffer in = {0, 0, input, 0, 1, 8, 1, 2, in_shape}, out = {0, 0, output, 0, 1, 8, 1, 2, out_shape};
  Pipeline *pipelines[] = {blur, sobel, dot, lut, median, gaussian, luma, enlarge};
  for (unsigned k = 0; k < sizeof pipelines / sizeof *pipelines; k++) {
    for (int again = 0; again < 300; again++) CHECK(pipelines[k](&in, &out) == 0);
    printf("%08x\n", checksum(output, sizeof output));
  }
}
