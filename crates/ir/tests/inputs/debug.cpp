// A little of each kind of debug information, with exceptions, atomics and type-based aliasing.
#define LIMIT 3
namespace outer {
inline namespace inner {
enum class Sign : long long { negative = -5, large = 1LL << 40 };
enum Mask : unsigned { all = ~0u };
template <class Item, int count = LIMIT> struct Row {
    static const int size = -count;
    Item items[count];
    unsigned low : 3, high : 5;
};
}
}
using outer::Row;

struct Base {
    virtual ~Base();
    virtual int weigh(const float &scale) const = 0;
};

struct Derived final : Base {
    union { short half; double whole; };
    int weigh(const float &scale) const override { return half * scale; }
};

extern int risky(int (*)(int, ...), volatile void *);
thread_local outer::Mask mask = outer::all;
outer::Sign sign;

static int twice(int number) { return number + number + mask; }

int total(Row<int> *__restrict row, int *__restrict out, int first, int second) {
    static int calls;
    Derived derived;
    int sum = first + second, seven = 7;
    void *nothing = nullptr;
    for (int at = 0; __builtin_expect(at < first, 1); at++) {
        if (row->low == second) goto done;
        *out += twice(row->items[at]) + seven + row->size;
    }
    try { risky(nullptr, &derived); } catch (int code) { return code; }
done:
    return __atomic_add_fetch(&calls, 1, __ATOMIC_ACQ_REL);
}
