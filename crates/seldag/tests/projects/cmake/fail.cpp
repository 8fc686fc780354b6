#include <string>
#include <vector>

int element(int index) { return std::vector<int>(std::stoi("2")).at(index); }
