// The first process of the kernel that `cargo xtask linux` boots. It exercises the scheduler,
// pipes, page faults, signals and the tables that inline assembly builds, and then powers off.

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHILDREN = 40, PAGES = 64, PAGE = 4096 };

static volatile sig_atomic_t signals;

static void count_signal(int number) { signals += number == SIGUSR1; }

static void check(int holds, const char *what) {
  if (holds)
    return;
  printf("init: %s fails\n", what);
  fflush(stdout);
  reboot(RB_POWER_OFF);
}

static int online_cores(void) {
  char line[256];
  int cores = 0;
  FILE *file = fopen("/proc/cpuinfo", "r");
  while (file && fgets(line, sizeof line, file))
    cores += strncmp(line, "processor", 9) == 0;
  return cores;
}

int main(void) {
  int ends[2], status, sum = 0;
  check(mount("proc", "/proc", "proc", 0, 0) == 0 && pipe(ends) == 0, "the set-up");
  check(online_cores() == 2, "starting the second core");

  // Each child copies all pages on writing to them, and the parent's stay as they are.
  char *pages = mmap(0, PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memset(pages, 1, PAGES * PAGE);
  for (char child = 1; child <= CHILDREN; child++) {
    if (fork() == 0) {
      memset(pages, child, PAGES * PAGE);
      _exit(write(ends[1], &pages[child * PAGE], 1) != 1);
    }
  }
  while (wait(&status) > 0) {
    char byte;
    check(status == 0 && read(ends[0], &byte, 1) == 1, "a child");
    sum += byte;
  }
  check(sum == CHILDREN * (CHILDREN + 1) / 2 && pages[PAGE] == 1, "copy on write");

  // The kernel faults on this address, and recovers through its table of exceptions.
  check(pipe((int *)16) == -1 && errno == EFAULT, "refusing a bad pointer");

  signal(SIGUSR1, count_signal);
  raise(SIGUSR1);
  check(signals == 1, "a signal");

  puts("init: all checks pass");
  fflush(stdout);
  return reboot(RB_POWER_OFF);
}
