namespace space {
enum class Level : signed char { low = -1, high = 100 };
enum Mask : unsigned { all = 0xffffffff };
struct Base { virtual int size() const { return 1; } };
template <class T, int N, class... Rest> struct Box : virtual Base {
  static const int limit = N;
  T items[N];
  unsigned low : 3, high : 5;
  int size() const override;
};
template <class T, int N, class... Rest> int Box<T, N, Rest...>::size() const { return items[0] + high; }
}
using space::Level;

space::Box<short, 2, char> box;
Level level;
space::Mask mask;
unsigned space::Base::*member;
int (*callback)(const char *, ...);

int use(int &&value) {
  const int answer = 42;
  auto add = [&](int more) { return value + more + answer; };
  return add(box.size());
}
