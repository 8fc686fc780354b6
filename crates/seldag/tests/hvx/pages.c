// Short and masked accesses at both edges of the only page that is mapped.
#include <string.h>
#include <sys/mman.h>

#define TEST __attribute__((noinline)) static void
typedef unsigned char Vector __attribute__((ext_vector_type(128), aligned(1)));
typedef unsigned char Short __attribute__((ext_vector_type(32), aligned(1)));
typedef _Bool Mask __attribute__((ext_vector_type(128)));

enum { PAGE = 65536 };
static Vector indices;

TEST increment_short(Short *at) { *at += 1; }

TEST increment_lanes(unsigned char *at, unsigned char from, unsigned char to) {
  Mask mask = __builtin_convertvector((indices >= from) & (indices < to), Mask);
  __builtin_masked_store(mask, __builtin_masked_load(mask, at) + 1, at);
}

int main(void) {
  unsigned char *page = (unsigned char *)mmap(0, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + PAGE;
  unsigned char *end = page + PAGE;
  mprotect(page, PAGE, PROT_READ | PROT_WRITE);
  for (int i = 0; i < 128; i++) indices[i] = i;
  for (int count = 0; count <= 128; count++) {
    increment_lanes(end - count, 0, count);
    increment_lanes(page + count - 128, 128 - count, 128);
    increment_lanes(end + count, 0, 0);
  }
  for (int i = 0; i < 200; i++)
    if (page[i] != (i < 128 ? 128 - i : 0) || end[-1 - i] != page[i]) return 1;
  memset(page, 0, PAGE);
  for (int offset = 0; offset < 200; offset++) {
    increment_short((Short *)(page + offset));
    increment_short((Short *)(end - 32 - offset));
  }
  for (int i = 0; i < 300; i++)
    if (page[i] != (i < 32 ? i + 1 : i < 200 ? 32 : i < 231 ? 231 - i : 0) || end[-1 - i] != page[i]) return 2;
  return 0;
}
