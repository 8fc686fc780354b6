#include <cstdio>

#ifdef __hexagon__
#define MACHINE "Hexagon"
#else
#define MACHINE "this machine"
#endif

struct Greeting {
  const char *place;
};

int main() {
  try {
    throw Greeting{MACHINE};
  } catch (const Greeting &greeting) {
    std::printf("Hello from %s, through an exception\n", greeting.place);
  }
}
