//! `seldag cc`.

use expect_test::expect;
use xtask::toolchain::{HEXAGON, RISCV64, X86_64};

use crate::build::{Build, PLATFORMS};

const MAIN: &str = "int other(void); int main(void) { return other() != 7; }";
const OTHER: &str = "int other(void) { return 7; }";

#[test]
fn every_way_to_name_inputs_reaches_our_code_generator() {
    let build = Build::new(&RISCV64)
        .file("main.c", MAIN)
        .file("other.c", OTHER)
        .file("odd \"$\\ name.txt", OTHER);
    build.run(
        r#"
        ours() { for file; do llvm-readelf-22 -p .comment "$file" | grep seldag; rm "$file"; done; }
        $CC -c main.c other.c; link program main.o other.o; run program; ours main.o other.o
        $CC -c -x c - -o piped.o < other.c; ours piped.o
        $CC -c -x c odd*; ours odd*.o
        $CC --compile other.c --output=long.o; ours long.o
        echo '-c @inner' > outer; echo 'other.c -o nested.o' > inner; $CC @outer; ours nested.o
        $CC -S other.c -o - | grep seldag
        $CC -c -emit-llvm other.c; $CC -c other.bc; ours other.o
        $CC -g -c -save-temps other.c; test -s other.i; grep seldag other.s; ours other.o
        $CC -c -fno-integrated-as -B/usr/bin/riscv64-linux-gnu- other.c; ours other.o
        mkdir inside; cp other.c inside;
        $CC -working-directory $PWD/inside -c other.c; ours inside/other.o
        $CC -static -fuse-ld=lld -nostdlib $LIB/crt1.o main.c other.c -L$LIB -lc;
        run a.out; ours a.out
        "#,
    );
}

/// A response file takes the general way, whose results the shortcut must match.
#[test]
fn an_ordinary_compile_starts_clang_once() {
    let source =
        "#include \"a.h\"\nstatic int f(int x) { int unused; return x; }\nint g() { return f(N); }";
    let printed = Build::new(&X86_64).file("a.c", source).file("a.h", "#define N 1").run(
        r#"
        printf '#!/bin/sh\necho >> starts; exec clang-22 "$@"' > spy; chmod +x spy
        compile() { rm -rf out a.o a.d starts; mkdir out; $CC -c a.c "$@" 2>&1 || echo failed
          find out a.o a.d -type f 2> /dev/null | sort | xargs -r cksum || true; }
        export SELDAG_CLANG=$PWD/spy
        for flags in '' '-O1 -g -Wall -MD' '-O2 -MMD -MP -o out/$b.x.o' '-Wall -Werror' \
            '-MD -MT t -MF out/d -o out/o' '-Wp,-MMD,out/d -ffunction-sections -o out/o' \
            '-O1 -fsanitize=address' '--write-dependencies -o out/a.o' '-MT -o -MD' -fno-such; do
          echo $flags > flags; compile @flags > expected
          compile $flags > found; diff expected found >&2; wc -l < starts
        done | xargs
        "#,
    );
    // The last four are run again, in the general way.
    assert_eq!(printed, "1 1 1 1 1 1 2 2 2 2\n");
}

#[test]
fn what_goes_unheeded_is_named() {
    let printed = Build::new(&X86_64).file("a.c", "int x;").run(
        "
        for flag in -gdwarf-3 '-g -gz' '-g -gdwarf-aranges' '-g -fdebug-macro' -falign-loops=64 \
            '-masm=intel -S' -Wa,-mrelax-relocations=no '-gdwarf-3 -w' '-g -gsplit-dwarf'; do
          $CC -Werror $flag -c a.c -Qunused-arguments 2>&1
        done
        ",
    );
    expect![[r#"
        warning: seldag does not support DWARF before version 4 (`-dwarf-version=3` of `clang -cc1`)
        warning: seldag does not support compressed sections (`--compress-debug-sections=zlib` of `clang -cc1`)
        warning: seldag does not support `.debug_aranges` (`-mllvm -generate-arange-section` of `clang -cc1`)
        warning: seldag does not support macros in debug information (`-debug-info-macro` of `clang -cc1`)
        warning: seldag does not support choosing the alignment of loops (`-falign-loops=64` of `clang -cc1`)
        warning: seldag writes AT&T syntax, even with `-masm=intel`
        warning: seldag does not support relocations that the linker cannot relax (`-mrelax-relocations=no` of `clang -cc1`)
    "#]]
    .assert_eq(&printed);
}

#[test]
fn flags_reach_the_assembler() {
    let source = r#"__asm__(".text\njump: jmp rdi");
        void jump(void (*)(void)), _Exit(int); void leave(void) { _Exit(0); }
        int main(void) { __asm__(".warning \"odd\""); jump(leave); return 1; }"#;
    Build::new(&X86_64).file("a.c", source).run(
        r#"
        CC="$CC -masm=intel -fPIE"
        $CC a.c 2>&1 | grep 'warning.*odd'; ./a.out
        $CC -w -S a.c; $CLANG a.s; ./a.out
        fails $CC -Wa,--fatal-warnings -c a.c | grep 'error.*odd'
        test -z "$($CC -Wa,--no-warn -c a.c 2>&1)"
        "#,
    );
}

#[test]
fn one_bad_source_stops_only_what_needs_it() {
    let build = Build::new(&HEXAGON)
        .file("bad.c", "int f(void) { return nothing; }")
        .file("other.c", OTHER);
    build.run("fails $CC -c bad.c other.c | grep nothing; test -f other.o -a ! -f bad.o");
    assert!(!build.run("fails $CC bad.c other.c").contains("lld"));
}

#[test]
fn no_file_mentions_a_temporary_path() {
    Build::new(&RISCV64).file("other.c", OTHER).run(
        "
        mkdir private out; export TMPDIR=$PWD/private
        $CC -c other.c -o out/a.o -Wp,-MMD,out/a.d -g -grecord-command-line \
            -frecord-command-line --coverage \
            -fstack-usage -MJ out/a.json
        grep '^out/a.o: other.c' out/a.d
        grep '\"output\": \"out/a.o\"' out/a.json
        grep -qF $PWD/out/a.gcda out/a.o
        test -s out/a.gcno
        fails grep -r -e $TMPDIR -e '-###' out
        rmdir private
        ",
    );
}

#[test]
fn probes_answer_as_clang_does() {
    Build::new(&HEXAGON).file("a.c", "int x;").run(
        "
        for flag in -fno-stack-clash-protection '-flto -fno-lto' '--include stddef.h' -lm \
            -fno-such -Wno-such -G4; do
          for mode in -c -E -S; do
            $CLANG -Werror $flag $mode a.c -o out 2> expected || echo failed >> expected
            $CC -Werror $flag $mode a.c -o out 2> found || echo failed >> found
            cmp expected found
          done
        done
        ",
    );
}

#[test]
fn what_we_cannot_do_is_refused_by_name() {
    let printed = Build::new(&RISCV64).file("a.c", "int x;").run(
        "
        for flag in -femulated-tls -mtls-dialect=desc \
            '-mllvm -enable-ipra'; do
          fails $CC $flag -c a.c | grep error
          $CC $flag -E a.c > /dev/null
        done
        test ! -f a.o
        ",
    );
    expect![[r"
        error: seldag does not support emulated TLS (`-femulated-tls` of `clang -cc1`)
        error: TLS descriptors are not supported on this target
        error: seldag does not support this option of LLVM (`-mllvm -enable-ipra` of `clang -cc1`)
    "]]
    .assert_eq(&printed);
}

#[test]
fn link_time_optimisation_gives_ordinary_objects() {
    let build = Build::new(&RISCV64).file("main.c", MAIN).file("other.c", OTHER);
    build.run(
        "
        $CC -O2 -c other.c -o plain.o; echo -flto > flags
        for flag in -flto '-flto=thin -flto-jobs=2' '-flto -fwhole-program-vtables' @flags \
            '-flto -ffat-lto-objects'; do
          $CC -Werror -O2 $flag -c -- other.c; cmp other.o plain.o
        done
        $CC -c main.c; $CC -flto -v -static -fuse-ld=lld -nostdlib $LIB/crt1.o main.o other.o \
            -L$LIB -lc 2> log; run a.out
        fails grep plugin-opt log
        fails $CC -Xclang -flto=full -c other.c | grep 'the linker would generate'
        ",
    );
}

#[test]
fn flags_choose_sections() {
    let printed = Build::new(&RISCV64).file("a.c", "int zero; int f(void) { return zero; }").run(
        "
        for flag in '' -fno-zero-initialized-in-bss '-fdata-sections -ffunction-sections' \
            -falign-functions=64 '-fdata-sections -fno-unique-section-names'; do
          $CC $flag -S a.c -o - | grep -oE '[.](text|data|bss)[.a-z]*|unique|align.6' | xargs
        done
        ",
    );
    expect![[r"
        .bss .text
        .data .text
        .bss.zero .text.f
        .bss .text align 6
        .bss unique .text
    "]]
    .assert_eq(&printed);
}

#[test]
fn the_pragma_places_functions_and_data() {
    let source = r#"
        int before;
        #pragma clang section bss=".b" data=".d" rodata=".r" relro=".l" text=".t"
        int zero, one = 1; const int two = 2; int *const pointer = &one; _Thread_local int own;
        int f(void) { return 0; }"#;
    for platform in PLATFORMS {
        let printed = Build::new(platform).file("a.c", source).run(
            "$CC -fPIC -c a.c
             llvm-nm-22 -f sysv a.o | awk -F'|' '/OBJ|FUNC|TLS/ { print $1, $3, $7 }' | xargs",
        );
        assert_eq!(
            printed,
            "before B .bss f T .t one D .d own B .tbss pointer D .l two R .r zero B .b\n"
        );
    }
}

#[test]
fn only_marked_calls_that_survive_are_diagnosed() {
    let source = r#"
        __attribute__((error("never"))) void bad(void);
        __attribute__((warning("rarely"))) void odd(void);
        void (*pointer)(void) = bad; void *address(void) { return bad; }
        static inline void check(int n) { if (n > 9) bad(); }
        void f(void) { check(N); odd(); }"#;
    for platform in PLATFORMS {
        Build::new(platform).file("a.c", source).run(
            "
            CC=\"$CC -O2 -c a.c\"
            fails $CC -DN=10 -w | grep \"error: in function .f.: call to 'bad' .*: never\"
            fails $CC -DN=1 -Werror | grep 'error.*rarely'
            fails $CC -DN=1 -Werror=attribute-warning | grep 'error.*rarely'
            test ! -f a.o
            $CC -DN=1 -Werror -Wno-error=attribute-warning 2>&1 | grep 'warning.*rarely'
            test -z \"$($CC -DN=1 -Werror -w 2>&1)$($CC -DN=1 -Werror -Wno-attribute-warning 2>&1)\"
            ",
        );
    }
}

/// The program measures the frame that the three reports describe.
#[test]
fn frames_are_reported_at_their_true_size() {
    let source = r#"#include <stdio.h>
        char *marks[2]; int depth;
        __attribute__((noinline)) void use(char *room) { marks[depth++] = room; }
        __attribute__((noinline)) void fixed(void)
          { char room[1000]; use(room); if (depth < 2) fixed(); depth = 0; }
        void varying(int n) { char room[n]; use(room); }
        int main(void) { fixed(); printf("%d", (int)(marks[0] - marks[1])); }"#;
    for platform in PLATFORMS {
        Build::new(platform).file("a.c", source).run(
            r#"
            $CC -O1 -c a.c -fstack-usage -fstack-size-section -Wframe-larger-than=900 2> warnings
            link program a.o; size=$(run program)
            grep -P "^a.c:4:fixed\t$size\tstatic$" a.su
            grep -P "^a.c:6:varying\t\d+\tdynamic$" a.su
            grep "in function .fixed.: stack frame size ($size) exceeds limit (900)" warnings
            llvm-readelf-22 --stack-sizes program > sizes;
            grep "$size  *fixed" sizes; fails grep varying sizes
            fails $CC -O1 -c a.c -Wframe-larger-than=900 -Werror
            $CC -O1 -c a.c -Wframe-larger-than=$size -Werror
            "#,
        );
    }
}

const COUNTED: &str = "volatile int sink;
    __attribute__((noinline)) static void step(int n) { if (n % 3) sink = n; }
    void unused(void) { sink = 0; }
    int main(void) { for (int n = 0; n < 10; n++) step(n); }";

/// The runtime here prints the counters that the real one would write to a file.
#[test]
fn coverage_counts_as_in_clang() {
    let runtime = r#"#include <stdio.h>
        #include <stdlib.h>
        void llvm_gcov_init(void (*write)(void)) { atexit(write); }
        void llvm_gcda_start_file(const char *name) { puts(name); }
        void llvm_gcda_emit_function(void) {}
        void llvm_gcda_summary_info(void) {} void llvm_gcda_end_file(void) {}
        void llvm_gcda_emit_arcs(int count, long long *arcs)
          { while (count--) printf("%lld ", *arcs++); }"#;
    for platform in PLATFORMS {
        let build = Build::new(platform).file("a.c", COUNTED).file("runtime.c", runtime);
        let [ours, theirs] = ["$CC", "$CLANG -fPIE"].map(|compiler| {
            build.run(&format!(
                "$CC -c runtime.c; {compiler} --coverage -c a.c; cksum a.gcno
                 link program a.o runtime.o; run program"
            ))
        });
        assert!(
            ours == theirs && ours.contains("a.gcda") && ours.contains("6 "),
            "{ours}\n{theirs}"
        );
    }
}

/// A record of the profile finds its counters by their distance. The linker drops both with their
/// function.
#[test]
fn profile_records_lead_to_their_counters() {
    let runtime = r#"#include <stdio.h>
        struct record { long long name, hash; long counters, bitmap;
          void *function, *values; int count; short sites[3]; int bytes; };
        extern struct record __start___llvm_prf_data[], __stop___llvm_prf_data[];
        int __llvm_profile_runtime;
        __attribute__((destructor)) static void print(void) {
          for (struct record *record = __start___llvm_prf_data;
              record != __stop___llvm_prf_data; record++)
            for (int i = 0; i < record->count; i++)
              printf("%lld ", ((long long *)((char *)record + record->counters))[i]);
        }"#;
    for platform in PLATFORMS {
        let printed = Build::new(platform).file("a.c", COUNTED).file("runtime.c", runtime).run(
            "$CC -c runtime.c
             $CC -O2 -fprofile-instr-generate -fcoverage-mapping -ffunction-sections -c a.c
             link program a.o runtime.o --gc-sections; run program",
        );
        assert_eq!(printed, "1 10 10 6 ");
    }
}

#[test]
fn contraction_can_be_turned_off() {
    let module = "define float @f(float %a, float %b, float %c) {
          %r = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
          ret float %r
        }";
    for (platform, fused) in [(&HEXAGON, "+= sfmpy"), (&RISCV64, "fmadd")] {
        let build = Build::new(platform).file("a.ll", module);
        assert!(build.run("$LLC a.ll -o -").contains(fused));
        assert!(
            !build
                .run("$LLC a.ll -fp-contract=off -o -; $CC -ffp-contract=off -S a.ll -o -")
                .contains(fused)
        );
    }
}

#[test]
fn objects_name_their_makers() {
    let build = Build::new(&HEXAGON).file("a.c", "int x;");
    let comment = build.run("$CC -c a.c; llvm-readelf-22 -p .comment a.o");
    assert!(
        comment.contains("clang version")
            && comment.contains(concat!("seldag ", env!("CARGO_PKG_VERSION")))
    );
    build.run("$CC -fno-ident -c a.c; fails grep -e seldag -e .comment a.o");
}

#[test]
fn assembly_text_finds_files_where_the_preprocessor_does() {
    let source = r#"__asm__(".data\n.include \"part.s\"\n.text");
        extern char value;
        int main(void) { return value != 'x'; }"#;
    Build::new(&RISCV64).file("main.c", source).run(
        r#"
        mkdir one two; echo 'value: .incbin "bytes"' > one/part.s; echo x > two/bytes
        $CC -Ione -iquote two -c main.c; link program main.o; run program
        "#,
    );
}
