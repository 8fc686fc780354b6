// Checks every kind of distance in code that a linker has shortened. For each of some return
// addresses, it prints the line and the function that debug information must give.
#include <stdint.h>
#include <stdio.h>
#include <unwind.h>

#define CHECK(holds) if (!(holds)) { printf("failed at line %d\n", __LINE__); return 1; }
#define APART extern "C" [[gnu::noinline]]
#define HERE report(__LINE__, __func__)

int count, table[64];
thread_local int own = 5;

APART int id(int x) { asm volatile("" : "+r"(x)); return x; }

APART void report(int line, const char *function) {
  printf("%p %s %d\n", (char *)__builtin_return_address(0) - 1, function, line);
}

[[gnu::always_inline]] inline void inlined() {
  count += id(id(1));
  HERE;
  count += id(2);
}

APART int lines(int n) {
  HERE;
  for (int i = 0; i < n; i++) {
    inlined();
    if (id(i) & 1)
      HERE;
  }
  own += id(id(3));
  HERE;
  return count;
}

#define TIMES_8(code) code code code code code code code code

// Branches of each length cross calls.
APART int branches(int x) {
  if (id(x) == 1) x = id(x + 1);
  if (id(x) == 2) { TIMES_8(TIMES_8(x = id(x + 1);)) }
  if (id(x) == 66) { TIMES_8(TIMES_8(TIMES_8(x = id(x + 1);))) }
  return x;
}

APART int pick(int x) {
  switch (x) {
    case 0: return id(1) + 3;
    case 1: return 2 * id(2) + 1;
    case 2: return 9 * id(7);
    case 3: return id(8) ^ 1;
    case 4: return id(3) - 5;
    case 5: return -id(1);
  }
  static const int offsets[] = {0, (int)((char *)&&second - (char *)&&first)};
  goto *((char *)&&first + offsets[x - 6]);
first:
  return id(id(20)) + 1;
second:
  return id(30) + 2;
}

// The index is added between the two parts of the address.
APART int indexed(long i) { table[i] += count; return table[i + 1]; }

struct Guard { ~Guard() { count += id(1); } };

APART int thrower(int x) { Guard guard; if (id(id(x))) throw x; return id(0); }

APART int catcher(int x) {
  int sum = id(id(0));
  try { sum += thrower(x & 1); } catch (int n) { sum += id(10 * n); }
  try { sum += thrower(x & 2); } catch (long) { return -1; } catch (int n) { sum += id(100 * n); }
  return sum;
}

static _Unwind_Reason_Code note(_Unwind_Context *context, void *found) {
  *(int *)found += _Unwind_GetRegionStart(context) != 0;
  return *(int *)found < 6 ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// The last call comes after an epilogue, which comes after calls.
APART int frames(int depth) {
  int found = id(0);
  if (__builtin_expect(id(depth) > 0, 0)) return frames(id(depth - 1)) + id(0);
  _Unwind_Backtrace(note, &found);
  return found;
}

extern "C" [[gnu::noinline, gnu::aligned(64)]] int aligned() { return id(id(4)); }
extern "C" [[gnu::noinline, gnu::aligned(16)]] int leaf() { return 4; }

struct Record { int from_here; short length; unsigned char short_length; };
extern "C" const Record record;
extern "C" const char before[], after[], padded[], measured[], measured_end[], in_module[];
extern "C" const char rigid[], rigid_end[];
extern "C" const int measure;
#define CLOBBERS "ra", "a0", "memory"

APART void assembly() {
  asm volatile("call leaf\n before: beqz zero, 1f\n unimp\n call leaf\n 1: call leaf\n after:\n"
               ".balign 16\n padded:\n"
               ".option push\n .option norelax\n rigid: call leaf\n rigid_end:\n .option pop\n"
               ".pushsection .rodata\n .balign 4\n"
               "record: .4byte after - .\n .2byte after - before\n .byte after - before\n"
               ".popsection" ::: CLOBBERS);
}

#ifndef THROUGH_TEXT  // Other assemblers refuse the first, and may get the second wrong.
APART void measuring() {
  asm volatile("measured: call leaf\n measured_end:\n .pushsection .rodata\n .balign 4\n"
               "measure: .4byte 3 * (measured_end - measured)\n .popsection" ::: CLOBBERS);
}

// The branch crosses a call that the text itself lets the linker shorten.
APART void by_hand() {
  asm volatile(".option push\n .option norelax\n beqz zero, 1f\n"
               "2: call leaf\n .reloc 2b, R_RISCV_RELAX\n 1: j 3f\n .fill 4, 2, 0\n 3:\n"
               ".option pop" ::: CLOBBERS);
}
#endif

asm(".pushsection .text\n tail leaf\n .balign 32\n in_module: tail aligned\n .popsection");

APART uintptr_t address(const void *pointer) { asm("" : "+r"(pointer)); return (uintptr_t)pointer; }

int main() {
  CHECK(lines(id(2)) == 6 && own == 8);
  CHECK(branches(0) == 0 && branches(1) == 578 && branches(66) == 578);
  const int picks[] = {4, 5, 63, 9, -2, -1, 21, 32};
  for (int i = 0; i < 8; i++) CHECK(pick(id(i)) == picks[i]);
  CHECK(indexed(id(9)) == 0 && indexed(id(8)) == 6 && table[0] == 0);
  CHECK(catcher(id(0)) == 0 && catcher(id(1)) == 10 && catcher(id(3)) == 210 && count == 12);
  CHECK(frames(id(4)) == 6);
  CHECK(address((void *)aligned) % 64 == 0 && address((void *)leaf) % 16 == 0);
  assembly();
  long length = address(after) - address(before);
  CHECK(length < 20 && record.length == length && record.short_length == length);
  CHECK(address(&record) + record.from_here == address(after));
  CHECK(address(padded) % 16 == 0 && address(rigid_end) - address(rigid) == 8);
  CHECK(address(in_module) % 32 == 0 && ((int (*)())address(in_module))() == 4);
#ifndef THROUGH_TEXT
  by_hand();
  measuring();
  CHECK(measure == 3 * (address(measured_end) - address(measured)));
#endif
  return 0;
}
