//! `seldag cc -O1`, which uses seldag's own optimiser.

use xtask::toolchain::X86_64;

use crate::build::Build;

/// Only LLVM's optimiser replaces this loop by its sum, which multiplies.
const SUM: &str = "
    static unsigned term(unsigned i) { return i; }
    unsigned sum(unsigned n) {
        unsigned s = 0;
        for (unsigned i = 0; i < n; i++) s += term(i);
        return s;
    }";

const COROUTINE: &str = "
    #include <coroutine>
    #warning once
    struct Task { struct promise_type {
        Task get_return_object() { return {}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    }; };
    int status = 1;
    Task clear() { status = 0; co_return; }
    int main() { clear(); return status; }";

#[test]
fn low_levels_use_our_optimizer_and_others_keep_llvms() {
    Build::new(&X86_64).file("a.c", SUM).run(
        "
        for level in -O1 -Og '-O2 -O1'; do
          $CC $level -S a.c; fails grep -e term -e mul a.s
        done
        $CC -O2 -S a.c; grep mul a.s
        ",
    );
}

#[test]
fn mandatory_passes_still_run() {
    Build::new(&X86_64).file("a.c", "int get(int *p) { return *p; }").file("b.cpp", COROUTINE).run(
        "
        $CC -O1 -S a.c -fsanitize=address; grep __asan_report_load4 a.s
        $CC -O1 -S a.c -fprofile-generate; grep __profc_get a.s
        $CC -O1 -S a.c -finstrument-functions; grep __cyg_profile_func_enter a.s
        $CC -O1 -std=c++20 -Wall b.cpp -lstdc++ -no-pie 2> log; ./a.out
        test $(grep -c 'warning: once' log) -le 1
        ",
    );
}

#[test]
fn a_debugger_sees_inlined_calls_and_their_variables() {
    let source = r#"
        __attribute__((noinline)) void stop(int v) { __asm__ volatile("" :: "r"(v)); }
        struct pair { int x, y; };
        static int inner(struct pair p) {
            int product = p.x * p.y; stop(product); return product + p.x;
        }
        int table[9];
        int main(int argc, char **argv) {
            for (int i = 0; i < argc + 2; i++) table[i] = inner((struct pair){ i + 3, argc * 5 });
        }"#;
    Build::new(&X86_64).file("a.c", source).run(
        "
        $CC -O1 -g -no-pie a.c; llvm-dwarfdump-22 --verify --quiet a.out
        llvm-nm-22 a.out > symbols; fails grep inner symbols
        gdb-multiarch -batch -ex 'b stop' -ex r -ex c -ex up -ex 'p product' -ex up -ex 'p i' \
            a.out > log
        grep ' inner (.*a.c:5' log; grep '^$1 = 20' log; grep '^$2 = 1' log
        ",
    );
}

#[test]
fn always_inline_holds_in_unoptimized_functions() {
    let source = "
        inline __attribute__((always_inline)) int zero(void) { return 0; }
        __attribute__((optnone)) int main(void) { return zero(); }";
    Build::new(&X86_64).file("a.c", source).run("$CC -O1 -no-pie a.c; ./a.out");
}
