// A word load that a test of its address guards does not run for an odd address, though its bytes are known to be there.
// only: hexagon
// cflags: -fno-strict-aliasing
__attribute__((noinline)) unsigned scaled(const unsigned char bytes[static 4], unsigned factor) {
  if (((unsigned long)bytes & 3) == 0)
    factor *= *(const unsigned *)bytes;
  return factor + 1;
}

_Alignas(4) unsigned char buffer[8] = {2};
volatile int one = 1;

int main(void) { return scaled(buffer + one, 3) != 4 || scaled(buffer + !one, 3) != 7; }
