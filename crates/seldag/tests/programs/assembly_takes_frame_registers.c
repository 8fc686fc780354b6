// Inline assembly may clobber, read and write the registers that the frame itself is built on.
#ifdef __hexagon__
#define FRAME "r30"
#define BASE "r27"
#define SCRATCH "r28"
#define ZERO(name) name " = #0\n"
#define STEP "%0 = add(%0, #1)\n %1 = add(%1, #2)\n %2 = add(%2, #3)"
#elif defined __x86_64__
#define FRAME "rbp"
#define BASE "r15"
#define SCRATCH "r11"
#define ZERO(name) "mov $0, %%" name "\n"
#define STEP "add $1, %0\n add $2, %1\n add $3, %2"
#else
#define FRAME "s0"
#define BASE "s1"
#define SCRATCH "ra"
#define ZERO(name) "li " name ", 0\n"
#define STEP "addi %0, %0, 1\n addi %1, %1, 2\n addi %2, %2, 3"
#endif

volatile int one = 1;

#define BODY(room) { \
    room; \
    volatile char far[5000]; \
    bytes[0] = 3, far[4999] = 4; \
    __asm__ volatile(ZERO(FRAME) ZERO(BASE) : : : FRAME, BASE); \
    long first = one, second = one, third = one; \
    register long in_frame __asm__(FRAME), in_base __asm__(BASE), in_scratch __asm__(SCRATCH); \
    in_frame = first, in_base = second, in_scratch = third; \
    __asm__ volatile(STEP : "+r"(in_frame), "+r"(in_base), "+r"(in_scratch)); \
    return bytes[0] + far[4999] + 10 * in_frame + 100 * in_base + 1000 * in_scratch; }

__attribute__((noinline)) int fixed(int size) BODY(volatile char bytes[8])
__attribute__((noinline)) int realigned(int size) BODY(_Alignas(64) volatile char bytes[8])
__attribute__((noinline)) int variable(int size) BODY(volatile char bytes[size])
__attribute__((noinline)) int both(int size) BODY(volatile char bytes[size]; _Alignas(64) volatile char aligned = 1)

int main(void) { return (fixed(one) != 4327) | (realigned(one) != 4327) << 1 | (variable(one) != 4327) << 2 | (both(one) != 4327) << 3; }
