//! What only a linker, another assembler or another compiler's code can check on x86-64.

use xtask::toolchain::X86_64;

use crate::build::Build;

#[test]
fn thread_local_variables_work_in_each_dialect_and_survive_relaxation() {
    let library = "static __thread int first = 1, second[4];
        __thread int shared = 100;
        int step(int index) { second[index] += first++; return second[index] + second[1] + shared++; }";
    let main = "int step(int); int main(void) { step(1); return step(2) != 104; }";
    Build::new(&X86_64).file("library.c", library).file("main.c", main).run(
        "clang-22 -c main.c
        for case in -fplt:TLSLD -fno-plt:GOTPCRELX.*__tls_get_addr -mtls-dialect=gnu2:TLSDESC_CALL; do
          $CC -O2 -fPIC ${case%:*} -c library.c
          $CC -O2 -fPIC ${case%:*} -S library.c
          as library.s -o assembled.o
          llvm-readelf-22 -r library.o | grep ${case#*:}
          for way in lld:library.o bfd:library.o bfd:assembled.o; do
            clang-22 -fuse-ld=${way%:*} -shared ${way#*:} -o library.so
            clang-22 main.o ./library.so -o dynamic; ./dynamic
            clang-22 -fuse-ld=${way%:*} main.o ${way#*:} -o relaxed; ./relaxed
          done
        done",
    );
}

#[test]
fn text_in_intel_syntax_suits_both_assemblers() {
    let module = r#"module asm ".intel_syntax"
        module asm "g: mov eax, 1; .ascii \22; .intel_syntax; \22"
        define void @f() {
          call void asm ".intel_syntax prefix; add ecx, edx; .att_syntax", ""()
          ret void
        }"#;
    Build::new(&X86_64).file("a.ll", module).run(
        "$LLC -filetype=obj a.ll; $LLC a.ll; $MC a.s -o b.o; as a.s -o c.o
        for name in a b c; do
          llvm-objdump-22 -d $name.o > code; grep 'addl.*%edx, %ecx' code; grep 'movl.*, %eax' code
          grep -qF '; .intel_syntax; ' $name.o
        done",
    );
}

/// It runs only where the host has AVX-512, but the bytes are checked on any.
#[test]
fn vectors_of_512_bits_travel_as_with_llc() {
    let half = "typedef int V __attribute__((vector_size(64)));
        V OTHER(int depth, V a, double x, V b, V c, V d, V e, V f, V g, float y, V h);
        V OWN(int depth, V a, double x, V b, V c, V d, V e, V f, V g, float y, V h) {
          if (!depth) return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + (int)(x * y);
          return OTHER(depth - 1, h, x + 1, a, b, c, d, e, f, y, g ^ a) * 3 + b;
        }";
    let main = r#"#include <stdio.h>
        typedef int V __attribute__((vector_size(64)));
        V ping(int, V, double, V, V, V, V, V, V, float, V);
        int main(void) {
          V v = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
          v = ping(4, v, 1, v * v, v + 9, -v, v << 3, v * 7, ~v, 2, v ^ 5);
          for (int i = 0; i < 16; i++) printf("%d ", v[i]);
        }"#;
    Build::new(&X86_64).file("half.c", half).file("main.c", main).run(
        "clang-22 -O1 -mavx512f -c main.c
        clang-22 -O1 -mavx512f -DOWN=pong -DOTHER=ping -c half.c -o pong.o
        for level in -O0 -O2; do
          flags=\"$level -mavx512f -DOWN=ping -DOTHER=pong half.c\"
          $CC $flags -c -o ours.o; $CC $flags -S -o text.s; $MC text.s -o text.o
          for name in ours text; do llvm-objdump-22 -d $name.o | grep zmm | cut -d: -f2 > $name; done
          cmp ours text
          grep -q avx512f /proc/cpuinfo || continue
          clang-22 $flags -c -o theirs.o
          for name in ours theirs; do clang-22 main.o pong.o $name.o -o a; ./a > $name; done
          cmp ours theirs
        done",
    );
}
