#include <iostream>
#include <stdexcept>

extern "C" int count();
int element(int index);

int main() {
  try {
    element(count());
  } catch (const std::out_of_range &) {
    std::cout << count() * 0.5 << std::endl;
  }
}
