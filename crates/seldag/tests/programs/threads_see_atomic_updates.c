// only: riscv
// Threads that update neighbouring atomic bytes, a word and a maximum at once lose no update.
#include <pthread.h>

enum { THREADS = 4, ROUNDS = 20000 };
_Alignas(4) unsigned char bytes[THREADS];
unsigned word, swapped, greatest;
_Thread_local int own = 5;

void *work(void *argument) {
  long index = (long)argument;
  for (unsigned round = 0; round < ROUNDS; round++) {
    __atomic_fetch_add(&bytes[index], 1, __ATOMIC_RELAXED);
    __atomic_fetch_sub(&word, 2, __ATOMIC_ACQ_REL);
    __atomic_fetch_max(&greatest, round * (index + 1), __ATOMIC_SEQ_CST);
    unsigned seen = __atomic_load_n(&swapped, __ATOMIC_ACQUIRE);
    while (!__atomic_compare_exchange_n(&swapped, &seen, seen - 3, 0, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE)) {}
    own++;
  }
  return (void *)(long)own;
}

int main(void) {
  pthread_t threads[THREADS];
  int wrong = 0;
  for (long index = 0; index < THREADS; index++) pthread_create(&threads[index], 0, work, (void *)index);
  for (int index = 0; index < THREADS; index++) {
    void *counted;
    pthread_join(threads[index], &counted);
    wrong |= (long)counted != ROUNDS + 5 || bytes[index] != ROUNDS % 256;
  }
  return wrong || word != -2u * THREADS * ROUNDS || swapped != -3u * THREADS * ROUNDS || greatest != THREADS * (ROUNDS - 1);
}
