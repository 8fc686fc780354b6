// The memory constraints take a global with an offset, a thread-local and a local far up a large frame.
// only: riscv
int table[2000];
_Thread_local int own[2000];

#define SWAP(place, x) ({ int old; __asm__ volatile("lw %0, %1\n sw %2, %1" : "=&r"(old), "+A"(place) : "r"(x)); old; })
#define PUT(place, x) __asm__ volatile("sw %z1, %0" : "=m"(place) : "rJ"(x))

int main(void) {
  int local[2000];
  PUT(table[1500], 1);
  PUT(own[1500], 2);
  PUT(local[1500], 3);
  PUT(local[1], 0);
  int status = SWAP(table[1500], 4) != 1 || SWAP(own[1500], 5) != 2 || SWAP(local[1500], 6) != 3;
  return status + 2 * (table[1500] + own[1500] + local[1500] + local[1] != 15);
}
