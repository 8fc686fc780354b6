//! `cargo seldag`, on a workspace with a program, a library and a procedural macro.

use crate::shell::run_in;

const OUTPUT: &str = "55 9 true 1 before\n";

/// Puts a copy of `cargo-seldag` in `bin`, beside a `seldag` that adds a line to `log` for each
/// module, and refuses those that have the word in the file `refused`.
const SPY: &str = r#"
    mkdir bin; cp "$PROGRAMS/cargo-seldag" bin; echo nothing-at-all > refused; : > log
    cat > bin/seldag <<'END'
#!/bin/bash
top=$(dirname "$0")/..; module=$(mktemp); trap 'rm $module' EXIT; cat > $module
echo "$*" >> "$top/log"
if grep -qf "$top/refused" $module; then echo 'error: no such luck' >&2; exit 1; fi
"$PROGRAMS/seldag" "$@" < $module
END
    chmod +x bin/seldag; PATH=$PWD/bin:$PATH
    compiled() { wc -l < log; : > log; }"#;

#[test]
fn programs_tests_and_doctests_run() {
    let printed = run_in(
        "crates",
        r#"
        RUST_BACKTRACE=1 cargo seldag run -q 2> backtrace
        grep -A1 app::give_up backtrace | grep -q src/main.rs:25
        test "$(ls target | xargs)" = 'CACHEDIR.TAG seldag'
        for file in target/seldag/debug/{app,deps/libderive*.so,build/*/build-script-build}; do
          ours "$file"
        done
        RUSTDOCFLAGS='-Zunstable-options --persist-doctests kept' RUSTC_BOOTSTRAP=1 \
            cargo seldag test -q | grep -c ' 1 passed'
        for file in $(find kept -name rust_out); do ours $file; done; test -n "$file"
        cargo seldag clean -q; ls target
        "#,
    );
    assert_eq!(printed, format!("{OUTPUT}3\nCACHEDIR.TAG\n"));
}

#[test]
fn level_one_uses_our_optimiser() {
    let script = r#"
        export CARGO_PROFILE_DEV_OPT_LEVEL=1
        RUST_BACKTRACE=1 cargo seldag run -q 2> backtrace
        grep -q src/main.rs:25 backtrace
        grep -q -e -optimize-ir log"#;
    assert_eq!(run_in("crates", &format!("{SPY}\n{script}")), OUTPUT);
}

#[test]
fn every_kind_of_library_links() {
    run_in(
        "crates",
        r#"
        echo 'int square(int); int main(void) { return square(7) != 49; }' > main.c
        for kind in staticlib cdylib dylib; do
          cargo seldag rustc -q -p parts --crate-type $kind --target-dir $kind
          ours $kind/seldag/debug/libparts.[as]*
        done
        for library in staticlib/seldag/debug/libparts.a cdylib/seldag/debug/libparts.so; do
          cc main.c ./$library; ./a.out
        done
        "#,
    );
}

#[test]
fn every_setting_of_lto_builds() {
    let printed = run_in(
        "crates",
        r#"
        for lto in off false thin fat; do
          CARGO_PROFILE_RELEASE_LTO=$lto cargo seldag run -q --release
          ours target/seldag/release/app
        done
        # This library is linked as objects, and read as bitcode too.
        printf '[lib]\ncrate-type = ["rlib", "cdylib"]\n' >> parts/Cargo.toml
        CARGO_PROFILE_RELEASE_LTO=fat cargo seldag run -q --release
        "#,
    );
    assert_eq!(printed, OUTPUT.repeat(5));
}

#[test]
fn only_what_has_changed_is_compiled_again() {
    let script = r#"
        cargo seldag build -q; test $(compiled) -gt 20
        sed -i s/before/later!/ app/src/main.rs; cargo seldag run -q; test $(compiled) -eq 1
        cargo seldag clean -q -p parts; cargo seldag build -q; test $(compiled) -eq 0

        # Neither Cargo's outputs nor the cache outlive the build of seldag that made them.
        echo >> bin/seldag; SELDAG_CACHE_SIZE=0 cargo seldag build -q -p parts
        test $(compiled) -gt 0; test "$(ls target/seldag/cache)" = ledger
        SELDAG_CACHE_SIZE=1G fails cargo seldag build
        "#;
    assert_eq!(
        run_in("crates", &format!("{SPY}{script}")),
        "55 9 true 1 later!\nerror: SELDAG_CACHE_SIZE is `1G`, which is not a number of MiB\n"
    );
}

/// `argument` prints what gdb finds in the library, at a call from the program.
const DEBUGGER: &str = r#"
    debug=target/seldag/debug
    argument() {
      gdb-multiarch -nx -q -batch $debug/app -ex 'break parts::square' -ex run -ex 'print number' \
          -ex 'info address app::give_up' 2>&1 | grep -o -e '^[$].*' -e 'is a function' | xargs
    }"#;

#[test]
fn debug_information_is_split_as_the_profile_says() {
    let script = r#"
        export CARGO_PROFILE_DEV_SPLIT_DEBUGINFO=unpacked
        cargo seldag build -q; argument
        llvm-dwarfdump-22 $debug/app > dump; grep -q 'dwo_name.*parts-' dump; fails grep give_up dump
        files=$(find $debug -name '*.dwo' -type f | wc -l)

        # The cache has the files too, and an edit leaves no stale one.
        compiled > /dev/null; cargo seldag clean -q -p parts; fails ls $debug/deps/parts-*.dwo >&2
        sed -i s/before/later!/ app/src/main.rs; cargo seldag build -q; test $(compiled) -eq 1
        argument; test $(find $debug -name '*.dwo' -type f | wc -l) = $files

        cargo seldag clean -q; export CARGO_PROFILE_DEV_SPLIT_DEBUGINFO=packed
        cargo seldag build -q; test -z "$(find $debug -name '*.dwo')"; argument
        RUST_BACKTRACE=1 $debug/app 2> backtrace; grep -q src/main.rs:25 backtrace
        rm $debug/app.dwp $debug/deps/*.dwp; fails argument > /dev/null
        "#;
    let found = "$1 = 3 is a function\n";
    assert_eq!(
        run_in("crates", &format!("{SPY}{DEBUGGER}{script}")),
        format!("{}55 9 true 1 later!\n", found.repeat(3))
    );
}

#[test]
fn a_refused_crate_keeps_its_split_debug_information() {
    let script = r#"
        echo parts/src/lib.rs > refused; export SELDAG_STRICT=
        for kind in unpacked packed; do
          CARGO_PROFILE_DEV_SPLIT_DEBUGINFO=$kind cargo seldag build -q 2> messages
          grep -c 'seldag cannot compile' messages; argument
        done
        "#;
    let printed = run_in("crates", &format!("{SPY}{DEBUGGER}{script}"));
    assert_eq!(printed, "1\n$1 = 3 is a function\n".repeat(2));
}

/// Each option must change our code as it changes that of rustc's own back end.
#[test]
fn options_of_rustc_take_effect() {
    let script = r#"
        cat > parts/src/lib.rs <<'END'
          unsafe extern "C" { fn other(_: u32); static FAR: u32; }
          #[unsafe(no_mangle)] pub fn sum(all: &[u32]) -> u32 { all.iter().sum() }
          #[unsafe(no_mangle)] pub fn far() -> *const u32 { &raw const FAR }
          #[unsafe(no_mangle)]
          pub fn leaf(n: u32) -> u32 { unsafe { (&raw const n).read_volatile() } }
          #[unsafe(no_mangle)] pub unsafe fn choose(n: u32) { unsafe { match n {
            0 => other(FAR), 1 => { other(5); other(6) } 2 => other(n + FAR), 3 => other(FAR * 7),
            4 => { other(FAR); other(1) } 5 => other(!FAR), _ => {} } } }
END
        has() {
          cargo seldag rustc -q --release -p parts -- $1 2> /dev/null
          library=target/seldag/release/libparts.rlib; ours $library
          { llvm-objdump-22 -drh $library; llvm-dwarfdump-22 $library; } > dump
          if grep -q -e "$2" dump; then echo yes; else echo no; fi
        }
        has '' . > /dev/null; mv dump usual
        changes() { test $(grep -q -e "$2" usual && echo yes || echo no) != $(has "$1" "$2"); }
        changes '-Cno-vectorize-loops -Cno-vectorize-slp' paddd
        changes -Ctarget-cpu=x86-64-v3 ymm
        changes -Ctarget-feature=+avx2 ymm
        changes -Cjump-tables=no 'rodata.*choose'
        changes -Cno-redzone '-0x.*(%rsp)'
        changes -Cforce-frame-pointers 'movq.%rsp, %rbp'
        changes '-Cpanic=abort -Cforce-unwind-tables=no' eh_frame
        changes -Crelocation-model=static GOTPCREL.*FAR
        changes -Coverflow-checks panic_const_add_overflow
        changes -Cinstrument-coverage __llvm_prf_cnts
        changes -Cprofile-generate __llvm_prf_cnts
        changes '-g -Cdwarf-version=5' 'version = 0x0005'
        changes -Cdebuginfo=line-directives-only debug_line
        changes '-g -Csplit-debuginfo=unpacked --remap-path-prefix=/=/else' 'dwo_name.*"/else/'
        cargo seldag rustc -q -p parts --crate-type staticlib -- --print native-static-libs 2> libs
        grep -q lgcc_s libs; ours target/seldag/debug/libparts.a

        for option in -Ccode-model=large -Crelocation-model=ropi -Cdwarf-version=3 -Cremark=all \
            -Csave-temps --emit=link=elsewhere; do
          fails cargo seldag rustc -q -p parts -- $option | sed -n 's/.*seldag cannot[^:]*: //p'
        done
        "#;
    expect_test::expect![[r#"
        the code model `large` is not supported on x86-64; use small
        `-Crelocation-model=ropi` needs LLVM's code generator
        `-Cdwarf-version=3` needs LLVM's code generator
        `-Cremark=all` needs LLVM's code generator
        `-Csave-temps=yes` needs LLVM's code generator
        `-o` or `--emit=link=FILE` moves the output
    "#]]
    .assert_eq(&run_in("crates", script));
}

#[test]
fn a_build_folder_of_plain_cargo_is_never_shared() {
    run_in(
        "crates",
        r#"
        cargo build -q -p parts --config 'build.build-dir="middle"'
        cargo seldag build -q -p parts --config 'build.build-dir="middle"'
        ours target/seldag/debug/libparts.rlib; ours middle/seldag/debug/deps/libparts-*.rlib
        "#,
    );
}

#[test]
fn a_file_that_assembly_includes_is_never_stale() {
    let printed = run_in(
        "crates",
        r#"
        echo 'std::arch::global_asm!(".data", "included: .incbin \"text\"", ".text");' \
            >> parts/src/lib.rs
        for text in first second; do
          echo $text-text > text; touch parts/src/lib.rs; cargo seldag build -q -p parts
          grep -ao '[a-z]*-text' target/seldag/debug/libparts.rlib | grep -o -e first -e second
        done
        "#,
    );
    assert_eq!(printed, "first\nsecond\n");
}

#[test]
fn a_refused_crate_is_left_to_rustc() {
    // The library defines `square`, and the program uses it.
    let script = r#"
        echo square > refused
        fails cargo seldag build -q | grep seldag
        SELDAG_STRICT= cargo seldag run -q 2> messages; grep seldag messages
        fails ours target/seldag/debug/deps/libparts-*.rlib > /dev/null
        ours target/seldag/debug/deps/libderive-*.so
        SELDAG_STRICT= cargo seldag test -q --doc -p parts 2>&1 | grep 'a doctest'
        fails cargo seldag build -q | grep seldag
        "#;
    expect_test::expect![[r"
        error: seldag cannot compile the crate `parts`: no such luck
        55 9 true 1 before
        warning: seldag cannot compile the crate `parts`: no such luck
        warning: seldag cannot compile the crate `app`: no such luck
        warning: seldag cannot compile a doctest of `parts`: no such luck
        error: seldag cannot compile the crate `parts`: no such luck
    "]]
    .assert_eq(&run_in("crates", &format!("{SPY}{script}")));
}

#[test]
fn a_refusal_names_its_cause() {
    let printed = run_in(
        "crates",
        r#"
        RUSTFLAGS=-Cllvm-args=-enable-ipra fails cargo seldag build -q -p parts | grep seldag
        fails cargo seldag rustc -q -p parts -- --emit=asm | grep seldag
        sed -i '1i #![no_builtins]' parts/src/lib.rs
        fails cargo seldag build -q -p parts | grep seldag
        echo 'pub fn odd() { unsafe { std::arch::asm!("pfadd mm0, mm1") } }' > parts/src/lib.rs
        fails cargo seldag build -q -p parts | grep -o 'in function `parts::odd`'
        "#,
    );
    expect_test::expect![[r"
        error: seldag cannot compile the crate `parts`: `-Cllvm-args=-enable-ipra` may be meant for LLVM's code generator
        error: seldag cannot compile the crate `parts`: `--emit=asm` asks for the output of LLVM's code generator
        error: seldag cannot compile the crate `parts`: rustc gives no bitcode for a crate with `#![no_builtins]`
        in function `parts::odd`
    "]]
    .assert_eq(&printed);
}

#[test]
fn the_users_own_settings_hold() {
    let printed = run_in(
        "crates",
        r#"
        mkdir .cargo tools
        printf '#!/bin/sh\necho >> "$0.log"; exec "$@"' > tools/wrapper
        printf '#!/bin/sh\necho >> "$0.log"; exec cc "$@"' > tools/linker; chmod +x tools/*
        cat > .cargo/config.toml <<END
            build.target-dir = "out"
            build.rustc-wrapper = "tools/wrapper"
            build.rustflags = ["-Crelocation-model=static", "-Csplit-debuginfo=packed"]
            target.'cfg(unix)'.linker = "tools/linker"
END
        cd app; cargo seldag run -q --target host-tuple; cd ..
        test -s tools/wrapper.log -a -s tools/linker.log -a ! -e target
        ours out/seldag/*/debug/app; llvm-readelf-22 -h out/seldag/*/debug/app | grep -o EXEC
        cargo seldag install -q --debug --target host-tuple --path app --root installed
        ours installed/bin/app
        "#,
    );
    assert_eq!(printed, format!("{OUTPUT}EXEC\n"));
}

#[test]
fn hexagon_gets_a_standard_library_a_linker_and_an_emulator() {
    let printed = run_in(
        "crates",
        r#"
        export CARGO_BUILD_TARGET=hexagon-unknown-linux-musl
        # QEMU 7 ends threaded programs at random.
        sed -i 's/std::thread::spawn(\(.*\)).join().unwrap()/(\1)()/' app/src/main.rs
        RUST_BACKTRACE=0 cargo seldag run -q
        cargo seldag rustc -q -p parts --crate-type cdylib
        ours target/seldag/hexagon*/debug/libparts.so
        ours target/seldag/std/lib/rustlib/hexagon*/lib/libstd-*.rlib
        "#,
    );
    assert_eq!(printed, OUTPUT);
}

#[test]
fn a_target_without_a_system_gets_core() {
    let printed = run_in(
        "bare",
        r#"
        export CARGO_BUILD_TARGET=riscv32imac-unknown-none-elf
        program=target/seldag/$CARGO_BUILD_TARGET/debug/bare
        cargo seldag build -q; ours $program; qemu-riscv32 $program || echo $?

        sed -i '/option arch/d' src/main.rs
        SELDAG_STRICT= cargo seldag build -q 2>&1 | grep -o 'warning: .* global assembly'
        qemu-riscv32 $program || echo $?

        sed -i 's/ecall/wrong/' src/main.rs
        fails cargo seldag build -q | grep -e '^error: unrec' -e seldag | cut -d, -f1
        "#,
    );
    expect_test::expect![[r"
        93
        warning: seldag cannot compile the crate `bare`: rustc writes no bitcode for global assembly
        93
        error: unrecognized instruction mnemonic
    "]]
    .assert_eq(&printed);
}
