// only: x86_64
// Accesses through `gs` reach what its base says, and never the flat address of the same number.
#include <sys/syscall.h>
#include <unistd.h>

#define APART __attribute__((noinline)) static
enum { ARCH_SET_GS = 0x1001, DISTANCE = 256 };
typedef short Odd __attribute__((ext_vector_type(3)));
typedef struct { signed char tag; int words[8]; double real; __int128 wide; Odd odd; } Record;
static _Alignas(64) union { Record record; char bytes[DISTANCE]; } both[2];

APART int same_number(long address) {
  *(int *)address = 1;
  *(__seg_gs int *)address = 2;
  return *(int *)address * 10 + *(__seg_gs int *)address;
}

APART long fill(__seg_gs Record *record, int count) {
  record->tag = -3;
#pragma clang loop vectorize(enable)
  for (int i = 0; i < count; i++) record->words[i] += i * i;
  record->real += 1.5;
  record->wide = (__int128)count << 70 | 5;
  record->odd += (Odd){1, 2, 3};
  return record->tag + (long)(record->wide >> 70);
}

int main(int argc, char **argv) {
  if (syscall(SYS_arch_prctl, ARCH_SET_GS, (long)DISTANCE)) return 1;
  Record *flat = &both[0].record, *far = &both[1].record;
  if (same_number((long)flat->words) != 12 || far->words[0] != 2) return 2;
  if (fill((__seg_gs Record *)(long)flat, argc + 7) != 5) return 3;
  if (far->words[7] != 49 || far->real != 1.5 || (long)far->wide != 5 || far->odd.z != 3) return 4;
  if (flat->tag || flat->words[7] || flat->real || flat->wide || flat->odd.x || flat->odd.z) return 5;
  // The first word of a thread's block holds its address.
  long *block = *(long *volatile __seg_fs *)0;
  return *block != (long)block;
}
