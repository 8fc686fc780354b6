//! The variables of optimised code, compared with those of an unoptimised run. Also split DWARF,
//! and what the linker leaves of a function that it drops.

#[expect(dead_code)]
#[path = "../builds/build.rs"]
mod build;
mod compare;
mod gdb;
mod linking;
mod reader;
#[path = "../unwind/trace.rs"]
mod trace;

use std::collections::{BTreeMap, BTreeSet};

use build::Build;
use compare::{Reference, agree};
use xtask::toolchain::{HEXAGON, Platform, RISCV32, RISCV64, X86_64};

const VALUES: &str = include_str!("values.c");

/// Each makes `a.o`: from bitcode and from text, in both versions of DWARF, directly and through
/// assembly text. The last leaves nearly all optimisation to seldag.
const BUILDS: [&str; 4] = [
    "$CC -O2 -gdwarf-5 -c values.c -o a.o",
    "$CLANG -O2 -gdwarf-4 -S -emit-llvm values.c -o a.ll; $LLC a.ll; $MC a.s -o a.o",
    "$CC -Oz -gdwarf-4 -c values.c -o a.o",
    "$CLANG -O0 -g -Xclang -disable-O0-optnone -c -emit-llvm values.c -o - |
        opt-22 -passes='always-inline,function(sroa,loop-rotate)' | $LLC -filetype=obj -o a.o",
];

/// Variables that every build must show at some step, each for another reason.
const EXPECTED: &str = "pieces:total pieces:range pieces:bias scaled:product spills:a spills:l \
    spills:wide many:ninth many:unused narrow:wrapped arms:last \
    rotation:second escapes:counter early:other floats:sum";

/// The command that links `a.o` as `program`.
fn link(platform: &Platform) -> &'static str {
    match platform.is_native() {
        // The host's C library takes far more steps to start than a program here takes to run.
        true => {
            "echo '.globl _start; _start: call main; mov %eax, %edi; mov $60, %eax; syscall' |
                $MC -o start.o
            $LD -o program start.o a.o"
        }
        false => "link program a.o",
    }
}

fn check_every_step(platform: &'static Platform) {
    let build = Build::new(platform).file("values.c", VALUES);
    let program = build.folder.path().join("program");
    let is_clock = |name: &str| name == "stop";
    let link = link(platform);
    build.run(&format!("$CC -O0 -g -c values.c -o a.o; {link}"));
    let reference = Reference::new(platform, &program, is_clock);
    for script in BUILDS {
        build.run(&format!("{script}; {link}; llvm-dwarfdump-22 --verify a.o program"));
        let mut shown = BTreeSet::new();
        let mut faults = BTreeMap::new();
        compare::watch(platform, &program, is_clock, |mut seen| {
            // A packet with a call has the call's line, even where a branch in it skips the call.
            let text = VALUES.lines().nth((seen.line as usize).wrapping_sub(1)).unwrap_or_default();
            if *platform == HEXAGON && !seen.is_in_call && text.contains("stop(") {
                seen.line = 0;
            }
            let candidates = reference.candidates(&seen);
            if seen.bytes.iter().any(Option::is_some) {
                shown.insert(seen.name.rsplit_once(':').unwrap().0.to_owned());
            }
            // Addresses differ between builds, and a store may be scheduled a little late.
            let is_exempt = seen.name.starts_with("bump:at")
                || (seen.name.starts_with("escapes:counter") && !seen.is_in_call);
            if !is_exempt && !candidates.iter().any(|right| agree(right, &seen.bytes)) {
                let fault = format!("{:x?}, and not one of {candidates:x?}", seen.bytes);
                let place = format!("{} on line {} at {:#x}", seen.name, seen.line, seen.address);
                faults.entry(place).or_insert(fault.replace("Some", ""));
            }
        });
        assert!(faults.is_empty(), "{script}: {faults:#?}");
        let missing: Vec<_> = EXPECTED.split(' ').filter(|&name| !shown.contains(name)).collect();
        assert!(missing.is_empty(), "{script} never shows {missing:?}");
    }
}

#[test]
fn every_step_on_hexagon() {
    check_every_step(&HEXAGON);
}

#[test]
fn every_step_on_riscv32() {
    check_every_step(&RISCV32);
}

#[test]
fn every_step_on_riscv64() {
    check_every_step(&RISCV64);
}

#[test]
fn every_step_on_x86_64() {
    check_every_step(&X86_64);
}

/// Neighbouring selects share a branch on RISC-V, though a line starts between them.
const SELECTS: &str = "void use(long, long, long);
    void choose(long key, long a, long b, long c, long d) {
      long first = key > 5 ? a : b;
      long second = key > 5 ? c : d;
      use(key, first, second);
    }";

#[test]
fn following_variables_changes_no_code() {
    for platform in [&HEXAGON, &RISCV32, &RISCV64, &X86_64] {
        Build::new(platform).file("values.c", &format!("{VALUES}{SELECTS}")).run(
            "code() {
              $LLC -filetype=obj $level $1 -o a.o; llvm-objdump-22 -dr a.o | grep -v '\\.L\\|^$'
            }
            for optimised in -O2 -Oz; do
              $CLANG $optimised -g -c -emit-llvm values.c -o with.bc
              opt-22 --strip-debug with.bc -o without.bc
              for level in -O2 -O0; do
                code with.bc > with; code without.bc > without; diff with without >&2
              done
            done",
        );
    }
}

/// No record names the phi, which is all that is left of `x` at the call.
const UNRECORDED_PHI: &str = r#"
    declare void @use(i64)
    declare i64 @make()
    define i64 @f(i1 %again, i64 %first) !dbg !3 {
    entry:
      #dbg_value(i64 %first, !4, !DIExpression(), !5)
      br i1 %again, label %other, label %join, !dbg !5
    other:
      %second = call i64 @make(), !dbg !5
      #dbg_value(i64 %second, !4, !DIExpression(), !5)
      br label %join, !dbg !5
    join:
      %either = phi i64 [ %first, %entry ], [ %second, %other ]
      call void @use(i64 0), !dbg !7
      ret i64 %either, !dbg !7
    }
    !llvm.dbg.cu = !{!0}
    !llvm.module.flags = !{!1}
    !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
    !1 = !{i32 2, !"Debug Info Version", i32 3}
    !2 = !DIFile(filename: "a.c", directory: "")
    !3 = distinct !DISubprogram(name: "f", file: !2, line: 1, spFlags: DISPFlagDefinition, unit: !0)
    !4 = !DILocalVariable(name: "x", scope: !3, type: !6)
    !5 = !DILocation(line: 2, scope: !3)
    !6 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
    !7 = !DILocation(line: 3, scope: !3)"#;

#[test]
fn a_variable_is_found_in_a_phi_that_no_record_names() {
    let printed = Build::new(&X86_64).file("a.ll", UNRECORDED_PHI).run(
        "echo 'long f(_Bool, long); long make(void) { return 41; } void use(long n) {}
            int main(void) { f(0, 40); f(1, 40); }' > main.c
        $LLC -filetype=obj a.ll; $CLANG -no-pie main.c a.o -o program
        gdb-multiarch -nx -q -batch program -ex 'break use' -ex run -ex up -ex 'print x' \
            -ex continue -ex up -ex 'print x' | grep '^[$]'",
    );
    assert_eq!(printed, "$1 = 40\n$2 = 41\n");
}

/// The second loop starts in a block that only clears its counter, and that two branches reach. The
/// layout puts it after the code of line 4.
#[test]
fn a_block_without_a_line_does_not_take_its_neighbours() {
    let source = "void f(int *out, unsigned char *in, int least, int most, int n) { int i, at = 0;
        for (i = least; i <= most; i++) for (int j = 0; j < n; j++)
          if (in[j] == i) { out[at] = j;
            at++; }
        for (i = 0; i < 23; i++) out[i] = 0; }";
    let printed = Build::new(&X86_64).file("a.c", source).run(
        "$CC -O1 -g -c a.c
        llvm-objdump-22 -dl --no-show-raw-insn a.o | awk '/^;/ { on = /a.c:4$/; next } on { print $2 }'",
    );
    assert!(!printed.is_empty() && !printed.contains("xor"), "{printed}");
}
