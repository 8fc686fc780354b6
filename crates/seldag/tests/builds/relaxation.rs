//! RISC-V's linkers shorten our code, and all that describes the code stays right.

use xtask::toolchain::{Platform, RISCV32, RISCV64};

use crate::build::Build;

const LLD: &str = "ld.lld-22 --relax-gp";
/// The parts of the C library need each other.
const GNU_LD: &str = "riscv64-linux-gnu-ld --start-group";

/// Links `a.o` and runs it. The code must have shrunk, and each place that the program prints must
/// have the function and the line that it prints with it.
const LINK_AND_CHECK: &str = r#"
    link program a.o --gc-sections
    run program > places
    size() { echo $((16#$(llvm-nm-22 -S $1 | awk '/ branches$/ { print $2 }'))); }
    test $((10 * $(size program))) -lt $((8 * $(size a.o)))
    test $(wc -l < places) = 5
    while read address function line; do
      llvm-symbolizer-22 --obj=program --functions=short $address > found
      test $(sed -n 1p found) = $function
      sed -n 2p found | grep "a.cpp:$line:"
    done < places
    llvm-dwarfdump-22 --verify a.o
    end=$(llvm-nm-22 -S program | awk '/ lines$/ { print "0x" $1 " + 0x" $2 }')
    llvm-dwarfdump-22 --name=lines program | grep "high_pc.*0x0*$(printf %x $((end))))"
    llvm-dwarfdump-22 --eh-frame program | grep "FDE.*[.]0*$(printf %x $((end)))$" > /dev/null
"#;

fn check(platform: &'static Platform, linker: &str, compile: &str) {
    let build = Build::new(platform).file("a.cpp", include_str!("relaxed.cpp"));
    build.run(&format!("LD='{linker}'\n{compile}\n{LINK_AND_CHECK}"));
}

#[test]
fn lld_shortens_objects() {
    check(&RISCV32, LLD, "$CC -O2 -g -fno-pic -c a.cpp");
    check(&RISCV64, LLD, "$CC -O0 -gdwarf-4 -fPIC -ffunction-sections -c a.cpp");
}

#[test]
fn gnu_ld_shortens_objects() {
    check(&RISCV64, GNU_LD, "$CC -O2 -g -fno-pic -c a.cpp");
    check(&RISCV64, GNU_LD, "$CC -Os -g -fno-pic -mcmodel=medany -ffunction-sections -c a.cpp");
}

#[test]
fn linkers_shorten_assembled_text() {
    let compile = "$CC -O2 -g -fno-pic -DTHROUGH_TEXT -S a.cpp";
    check(&RISCV32, LLD, &format!("{compile}; $MC a.s -o a.o"));
    check(&RISCV64, GNU_LD, &format!("{compile}; riscv64-linux-gnu-as -mabi=lp64d a.s -o a.o"));
}

#[test]
fn only_what_may_change_has_relocations() {
    let source = "void call(void);
        int crosses(int x) { if (x) call(); return 1; }
        void loops(volatile int *p) { while (*p) p++; call(); *p = 1; }";
    let build = Build::new(&RISCV64).file("a.c", source);
    let relocations = |flags| {
        build.run(&format!(
            "$CC -O2 -fno-asynchronous-unwind-tables -fno-unwind-tables {flags} -c a.c
            llvm-readelf-22 -r a.o | grep -oP 'R_RISCV_\\K\\w+' | xargs"
        ))
    };
    assert_eq!(relocations(""), "RVC_BRANCH CALL_PLT RELAX CALL_PLT RELAX\n");
    assert_eq!(relocations("-mno-relax"), "CALL_PLT CALL_PLT\n");
}

#[test]
fn small_data_is_reached_from_the_global_pointer() {
    let source = "int count = 2; long zero; char large[4000] = {1};
        [[gnu::noinline]] double scale(double x) { return x * 1.2345; }
        [[gnu::noinline]] long bump(void) { return zero += count++; }
        int main(void) { return bump() + bump() != 7 || (int)scale(1000 * large[0]) != 1234; }";
    for linker in [LLD, GNU_LD] {
        Build::new(&RISCV64).file("a.c", source).run(&format!(
            "LD='{linker}'
            $CC -O2 -msmall-data-limit=8 -c a.c
            test $(llvm-objdump-22 -h a.o | grep -cE ' [.](sdata|sbss|srodata.cst8) ') = 3
            link program a.o --gc-sections; run program
            llvm-objdump-22 --disassemble-symbols=bump program | grep '(gp)'"
        ));
    }
}

/// The call of the patch point keeps its eight bytes, and the one before it does not.
#[test]
fn stack_maps_and_patchable_entries_follow_the_code() {
    let module = r#"
        declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)
        define void @callee() { ret void }
        define void @first() { call void @callee()
          ret void }
        define void @_start() "patchable-function-prefix"="2" "patchable-function-entry"="1" {
          call void @callee()
          call void (i64, i32, ptr, i32, ...)
            @llvm.experimental.patchpoint.void(i64 1, i32 8, ptr @callee, i32 0)
          ret void
        }"#;
    for linker in [LLD, GNU_LD] {
        Build::new(&RISCV64).file("a.ll", module).run_both_ways(
            "a",
            "-mattr=+relax",
            &format!(
                r#"{linker} a.o -o program
                start=0x$(llvm-nm-22 program | awk '/ _start$/ {{ print $1 }}')
                offset=$(llvm-readobj-22 --stackmap program | grep -oP 'instruction offset: \K\d+')
                llvm-objdump-22 -d program > code
                test $(grep -c auipc code) = 1
                grep -q "$(printf %x $((start + offset))):.*auipc" code
                llvm-objcopy-22 --dump-section __patchable_function_entries=entries program
                test $(od -An -tu8 entries) = $((start - 4))"#
            ),
        );
    }
}
