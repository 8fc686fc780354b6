//! Debug information that is split off, or whose code the linker drops.

use expect_test::expect;
use xtask::toolchain::{HEXAGON, Platform, RISCV64, X86_64};

use crate::build::Build;
use crate::{VALUES, link};

const PLATFORMS: [&Platform; 3] = [&HEXAGON, &RISCV64, &X86_64];

const GLOBALS: &str = "_Thread_local int own = 1; static int hidden = 2; int table[4];
    static inline int twice(int number) { own += number; return number * 2; }
    int main(int count, char **words) { table[count] = hidden++; return twice(count) - 2; }";

/// Prints the entries of `program` with all their addresses, wherever they lie, and whichever forms
/// they have.
const DUMP: &str = r"dump() {
      llvm-dwarfdump-22 --debug-info --dwo program | sed -n '/DW_TAG_\(variable\|subprogram\)/,$p' |
        sed '/Compile Unit/,$d' | awk -v RS= '!/DW_TAG_base_type/' |
        grep -o 'DW_TAG.*\|DW_AT_name.*\|DW_AT_.*_pc.*\|\[0x.*'
    }";

#[test]
fn a_split_unit_says_what_a_whole_one_does() {
    for platform in PLATFORMS {
        let build = Build::new(platform).file("values.c", VALUES);
        let link = link(platform);
        for version in [4, 5] {
            build.run(&format!(
                "{DUMP}
                $CC -O2 -gdwarf-{version} -c values.c -o a.o; {link}; dump > whole
                $CC -O2 -gdwarf-{version} -gsplit-dwarf -c values.c -o a.o; {link}; dump > split
                grep -q DW_OP_reg whole; diff whole split >&2
                llvm-dwarfdump-22 --verify a.o program
                llvm-dwp-22 -e program -o program.dwp; rm a.dwo; dump | diff whole - >&2
                rm program.dwp"
            ));
        }
    }
}

#[test]
fn the_split_sections_go_where_the_flags_say() {
    let printed = Build::new(&X86_64).file("a.c", GLOBALS).run(
        r#"
        sections() {
          llvm-readelf-22 -S "$1" | grep -o ' \.debug_[a-z_.]*' | LC_ALL=C sort | xargs -n4 echo $1:
        }
        $CLANG -O2 -g -c -emit-llvm a.c
        $LLC -filetype=obj a.bc -o single.o -split-dwarf-file=single.o; sections single.o
        $LLC -filetype=obj a.bc -o a.o -split-dwarf-file='ü b.dwo' -split-dwarf-output='ü b.dwo'
        sections a.o; sections 'ü b.dwo'
        for object in single.o a.o; do
          $CLANG -no-pie $object -o program
          gdb-multiarch -nx -q -batch program -ex 'break main' -ex run -ex 'print hidden' \
            -ex 'print own' | grep '^\$'
        done
        "#,
    );
    expect![[r#"
        single.o: .debug_abbrev .debug_abbrev.dwo .debug_addr .debug_info
        single.o: .debug_info.dwo .debug_line .debug_line_str .debug_rnglists
        single.o: .debug_str.dwo .debug_str_offsets.dwo
        a.o: .debug_abbrev .debug_addr .debug_info .debug_line
        a.o: .debug_line_str .debug_rnglists
        ü b.dwo: .debug_abbrev.dwo .debug_info.dwo .debug_str.dwo .debug_str_offsets.dwo
        $1 = 2
        $2 = 1
        $1 = 2
        $2 = 1
    "#]]
    .assert_eq(&printed);
}

/// Two objects have a copy of `shared`, which has scopes and inlined calls.
const SHARED: &str = "int sink(int);
    static inline int step(int n) { if (n & 1) return sink(n) * 3; return sink(n + 1); }
    __attribute__((noinline)) inline int shared(int count) {
      int total = 0;
      for (int at = 0; at < count; at++) { int next = step(at); total += step(next); }
      return total + step(count);
    }
    #ifdef FIRST
    int unused(int n) { return step(n) + step(n * 5); }
    int other(int n) { return shared(n); }
    #else
    int other(int);
    __attribute__((weak)) int sink(int n) { return n; }
    int main(int count, char **) { return shared(count) - other(count); }
    #endif";

#[test]
fn a_program_verifies_after_the_linker_has_dropped_functions() {
    for platform in PLATFORMS {
        let build = Build::new(platform).file("a.cpp", SHARED);
        for flags in ["-gdwarf-4", "-gdwarf-5", "-gdwarf-5 -gsplit-dwarf"] {
            build.run(&format!(
                "flags='-O2 -fno-exceptions -ffunction-sections {flags}'
                $CC $flags -c a.cpp -o a.o; $CC $flags -DFIRST -c a.cpp -o b.o
                $LD -e main --gc-sections a.o b.o -o program
                llvm-dwarfdump-22 --verify program >&2
                test $(llvm-nm-22 program | grep -c 'shared\\|unused') = 1"
            ));
        }
    }
}
