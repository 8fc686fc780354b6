//! `-pass-remarks`, and `-Rpass` through `seldag cc`.

#[expect(dead_code)]
#[path = "builds/build.rs"]
mod build;

use build::Build;
use expect_test::expect;
use xtask::toolchain::{HEXAGON, RISCV64, X86_64};

const SOURCE: &str = include_str!("remarks.c");
const TO_IR: &str = "$CLANG -O2 -fno-unroll-loops -fno-vectorize -S -emit-llvm a.c -o a.ll";

#[test]
fn loops_say_why_they_are_not_hardware_loops_or_pipelined() {
    let printed = Build::new(&HEXAGON).file("a.c", SOURCE).run(&format!(
        "{TO_IR} -g
        $LLC a.ll -pass-remarks='hwloops|pipeliner' 2>&1 | grep remark:"
    ));
    expect![[r#"
        a.c:7:3: remark: in `pipelined`: the loop is a hardware loop [hardware-loops]
        a.c:7:3: remark: in `pipelined`: the loop is pipelined in 2 stages, at an interval of 2 and not 3 cycles [pipeline]
        a.c:7:3: remark: in `pipelined`: the slots allow its 3 instructions an interval of 1 at best [pipeline]
        a.c:13:3: remark: in `calls`: the loop is not a hardware loop: the call of `other` (a.c:14:12) may change the counter [hardware-loops]
        a.c:13:3: remark: in `calls`: the loop is not pipelined: it is not a hardware loop [pipeline]
        a.c:18:3: remark: in `divides`: the loop is not a hardware loop: the call of `__hexagon_modsi3` for the operation (a.c:19:10) may change the counter [hardware-loops]
        a.c:18:3: remark: in `divides`: the loop is not pipelined: it is not a hardware loop [pipeline]
        a.c:23:3: remark: in `searches`: the loop is not a hardware loop: the value that it tests does not move in equal steps [hardware-loops]
        a.c:23:3: remark: in `searches`: the loop is not pipelined: it is not a hardware loop [pipeline]
        a.c:28:3: remark: in `reloads`: the loop is not a hardware loop: its limit changes, or is loaded, within it [hardware-loops]
        a.c:28:3: remark: in `reloads`: the loop is not pipelined: it is not a hardware loop [pipeline]
        a.c:33:3: remark: in `strides`: the loop is not a hardware loop: its step is not a constant [hardware-loops]
        a.c:33:3: remark: in `strides`: the loop is not pipelined: it is not a hardware loop [pipeline]
        a.c:38:3: remark: in `nested`: the loop is not a hardware loop: the loops within it take all of the target's [hardware-loops]
        a.c:40:7: remark: in `nested`: the loop is a hardware loop [hardware-loops]
        a.c:39:5: remark: in `nested`: the loop is a hardware loop [hardware-loops]
        a.c:39:5: remark: in `nested`: the loop is not pipelined: it contains another loop [pipeline]
        a.c:38:3: remark: in `nested`: the loop is not pipelined: it contains another loop [pipeline]
        a.c:40:7: remark: in `nested`: the loop is not pipelined: each trip waits for the one before, through a register or through memory that may overlap, for nearly all of its 3 cycles [pipeline]
        a.c:45:3: remark: in `ordered`: the loop is a hardware loop [hardware-loops]
        a.c:45:3: remark: in `ordered`: the loop is not pipelined: the load (a.c:46:12) must keep its place [pipeline]
        a.c:50:3: remark: in `overlaps`: the loop is a hardware loop [hardware-loops]
        a.c:50:3: remark: in `overlaps`: the loop is not pipelined: each trip waits for the one before, through a register or through memory that may overlap, for nearly all of its 3 cycles [pipeline]
    "#]].assert_eq(&printed);
}

/// The remarks must agree with the code.
#[test]
fn each_hardware_loop_has_one_remark() {
    Build::new(&HEXAGON).file("a.c", SOURCE).run(&format!(
        "{TO_IR}; $LLC a.ll -pass-remarks=hardware-loops 2> remarks
        test $(grep -c 'is a hardware loop' remarks) = $(grep -c endloop a.s)"
    ));
}

#[test]
fn spills_name_the_value_and_the_cause() {
    let printed = Build::new(&X86_64)
        .file("a.c", SOURCE)
        .run(&format!("{TO_IR} -g; $LLC a.ll -pass-remarks-missed=regalloc 2>&1"));
    expect![[r#"
        a.c:55:22: remark: in `crosses`: `product` is spilled: it is live across the call of `other_float` (a.c:56:10), and calls preserve no `xmm` register [regalloc]
           55 |   double product = x * y;
        a.c:63:24: remark: in `crowded`: `value27` is spilled: all 15 `general` registers are in use at the store (a.c:64:9) [regalloc]
           63 |   EIGHT(READ, 1) EIGHT(READ, 2)
        a.c:63:24: remark: in `crowded`: `value26` is spilled: all 15 `general` registers are in use at the load (a.c:63:24) [regalloc]
           63 |   EIGHT(READ, 1) EIGHT(READ, 2)
        a.c:63:9: remark: in `crowded`: `value10` is spilled: all 15 `general` registers are in use at the load (a.c:63:24) [regalloc]
           63 |   EIGHT(READ, 1) EIGHT(READ, 2)
    "#]].assert_eq(&printed);
}

#[test]
fn the_driver_takes_clangs_flags() {
    let printed = Build::new(&RISCV64).file("a.c", SOURCE).run(
        "$CC -O1 -c a.c -Rpass=inline -Rpass-missed=inl 2> remarks
        grep 'in .caller' remarks | grep -vw other; grep -m1 -A1 -w other remarks
        $CC -O2 -c a.c -Rpass-missed=pipeliner 2>&1 | grep 'in .pipelined'
        $CC -Os -c a.c -Rpass-missed=pipeline 2>&1 | grep 'in .pipelined'
        $CC -O2 -c a.c -Rpass-analysis=regalloc -ffixed-x{18,19,20,21,22,23,24,25,26,27} \
            -ffixed-x{28,29,30,31} 2>&1 | grep 'in .crowded'
        $CC -O2 -c a.c -Rpass-missed=pipeline -Rno-pass-missed 2>&1",
    );
    expect![[r#"
        a.c:75:7: remark: in `caller`: `small` is inlined: it costs 1, and the limit is 47 [inline]
        a.c:76:7: remark: in `caller`: `large` is not inlined: it costs 128, and the limit here is 47 [inline]
        a.c:77:7: remark: in `caller`: `once` is inlined: this is its only call [inline]
        a.c:78:7: remark: in `caller`: `kept` is not inlined: it is `noinline` [inline]
        a.c:79:7: remark: in `caller`: `replaceable` is not inlined: the linker may choose another definition [inline]
        a.c:80:10: remark: in `caller`: the call is not inlined: it goes through a pointer [inline]
        a.c:14:12: remark: in `calls`: `other` is not inlined: its definition is not in this module [inline]
           14 |     a[i] = other(i);
        a.c:7:3: remark: in `pipelined`: the loop is not pipelined: only hardware loops are, and this target has none [pipeline]
        a.c:5: remark: in `pipelined`: no loop is pipelined: the function is optimised for size, or a pass is turned off [pipeline]
        a.c:62: remark: in `crowded`: values that are spilled: 5 [regalloc]
    "#]].assert_eq(&printed);
}

#[test]
fn without_debug_information_a_remark_points_into_the_ir() {
    let module = "declare void @g()
        define void @f() {
          br label %loop
        loop:
          call void @g()
          br label %loop
        }";
    let printed = Build::new(&HEXAGON).file("a.ll", module).run(
        "$LLC a.ll -pass-remarks 2>&1; $LLC a.ll -O0 -pass-remarks-missed=loops 2>&1
        fails $LLC a.ll '-pass-remarks=(' | grep error",
    );
    expect![[r#"
        a.ll: remark: no call is inlined: the pass runs only with -optimize-ir, above -O0 [inline]
        a.ll:6: remark: in `f`: the loop is not a hardware loop: the call of `g` (a.ll:5) may change the counter [hardware-loops]
            6 |           br label %loop
        a.ll:6: remark: in `f`: the loop is not pipelined: it is not a hardware loop [pipeline]
            6 |           br label %loop
        a.ll:2: remark: in `f`: no loop is a hardware loop: the function is not optimised [hardware-loops]
            2 |         define void @f() {
        error: invalid value '(' for '--pass-remarks[=<REGEX>]': found open group without closing ')'
    "#]].assert_eq(&printed);
}

#[test]
fn remarks_change_no_code_and_come_in_one_order() {
    for platform in [&HEXAGON, &RISCV64, &X86_64] {
        Build::new(platform).file("a.c", SOURCE).run(&format!(
            "{TO_IR} -g -Xclang -disable-llvm-passes; LLC=\"$LLC a.ll -optimize-ir\"
            $LLC -o plain.s; $LLC -pass-remarks -j1 2> one; $LLC -pass-remarks -j4 2> four
            cmp plain.s a.s; cmp one four; test -s one"
        ));
    }
}
