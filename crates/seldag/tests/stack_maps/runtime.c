// Plays the runtime for sites.ll: takes a copy of the registers and the stack at a site, and reads the section.
#include <stdint.h>
#include <string.h>

struct location { uint8_t kind, unused; uint16_t size, number, padding; int32_t offset; };
struct record { uint64_t id; uint32_t offset; uint16_t flags, count; struct location locations[]; };
struct function { uint64_t address, frame_size, records; };
extern const struct { uint8_t version; uint32_t function_count, constant_count, record_count; struct function functions[]; } stack_maps;

_Alignas(16) unsigned char rows[20][32];
// By their DWARF numbers, and then the stack from its pointer up.
struct { uint64_t registers[64]; unsigned char stack[1024]; } seen;

#ifdef __x86_64__
enum { STACK_POINTER = 7, RETURN_ADDRESS = 16, CALL_BYTES = 5 };
// It returns its argument, and changes no other register.
__asm__(".globl capture; capture: .set at, 0;"
        ".irp name, rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8, r9, r10, r11, r12, r13, r14, r15;"
        "mov %\\name, seen+at(%rip); .set at, at+8; .endr;"
        ".irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15; movq %xmm\\number, seen+136+8*\\number(%rip); .endr;"
        "addq $8, seen+56(%rip); mov (%rsp), %rax; mov %rax, seen+128(%rip);"
        ".set at, 0; .rept 128; mov 8+at(%rsp), %rax; mov %rax, seen+512+at(%rip); .set at, at+8; .endr;"
        "mov %edi, %eax; ret");
#else
enum { STACK_POINTER = 2, RETURN_ADDRESS = 1, CALL_BYTES = 8 };
#if __riscv_xlen == 64
#define LOAD "ld "
#define STORE "sd "
#define FLOAT(n) "fsd f" #n ", 256+8*" #n "(t0);"
#else
#define LOAD "lw "
#define STORE "sw "
#define FLOAT(n)
#endif
#define SAVE(n) STORE "x" #n ", 8*" #n "(t0);" FLOAT(n)
#define TEN(n) SAVE(n##0) SAVE(n##1) SAVE(n##2) SAVE(n##3) SAVE(n##4) SAVE(n##5) SAVE(n##6) SAVE(n##7) SAVE(n##8) SAVE(n##9)

// It changes no register.
__asm__(".globl capture; capture:" STORE "t0, -8(sp); la t0, seen;" TEN() TEN(1) TEN(2) SAVE(30) SAVE(31)
        LOAD "t1, -8(sp);" STORE "t1, 40(t0); .set at, 0; .rept 1024; lb t1, at(sp); sb t1, 512+at(t0); .set at, at+1; .endr;"
        LOAD "t1, 48(t0);" LOAD "t0, 40(t0); ret");
#endif

int ordinary(int), any_register(void);

static const void *find(struct location at) {
  return at.kind == 1 ? (void *)&seen.registers[at.number] : seen.stack + (seen.registers[at.number] + at.offset - seen.registers[STACK_POINTER]);
}

static int holds_rows(const struct location *locations, int count) {
  static const int sizes[] = {1, 4, 8, 16, 25, 4, 8, 2, 8, sizeof(void *)};
  for (int row = 0; row < count; row++)
    if (locations[row].size < sizes[row % 10] || memcmp(find(locations[row]), rows[row], sizes[row % 10])) return 0;
  return 1;
}

static const struct record *after(const struct record *record) {
  const uint16_t *live = (void *)((uintptr_t)&record->locations[record->count] + 7 & -8);
  return (void *)((uintptr_t)(live + 2 + 2 * live[1]) + 7 & -8);
}

int main(void) {
  // The copy must not run past the end of the stack.
  volatile char margin[sizeof seen.stack];
  __asm__("" : : "r"(margin));
  for (int at = 0; at < sizeof rows; at++) rows[at / 32][at % 32] = at * 37 + at / 32 + 1;
  const uint64_t *constants = (void *)&stack_maps.functions[stack_maps.function_count];
  const struct record *first = (void *)(constants + stack_maps.constant_count), *second = after(first);
  if (stack_maps.version != 3 || stack_maps.record_count != 2 || stack_maps.functions[0].address != (uintptr_t)ordinary) return 1;
  if (ordinary(41) != 41 || first->count != 20 || !holds_rows(first->locations, 20)) return 2;
  if (seen.registers[RETURN_ADDRESS] != (uintptr_t)ordinary + first->offset + CALL_BYTES) return 3;
  any_register();
  const struct location *last = &second->locations[6];
  if (second->id != 1 || second->count != 9 || second->locations[2].kind != 1 || !holds_rows(second->locations + 1, 5)) return 4;
  return last[0].kind != 2 || *(int *)find(last[0]) != 77 || last[1].offset != -5 || constants[last[2].offset] != 0x123456789;
}
