#include <cstdio>

struct Greeting {
  const char *place;
};

int main() {
  try {
    throw Greeting{"Hexagon"};
  } catch (const Greeting &greeting) {
    std::printf("Hello from %s, through an exception\n", greeting.place);
  }
}
