//! The form of the code, the dumps and the errors. After a deliberate change, run with
//! `UPDATE_EXPECT=1`.

use expect_test::{Expect, expect};
use seldag::{FileType, Options};

fn options() -> Options {
    Options::new().with_triple("hexagon-unknown-linux-musl").with_verification(true)
}

fn compile(text: &str, options: &Options) -> (Result<Vec<u8>, String>, String) {
    let mut log = Vec::new();
    let output = seldag::compile("input.ll", text.into(), options, &mut log);
    (output.map_err(|error| error.to_string()), String::from_utf8(log).unwrap())
}

fn check_code(text: &str, expected: Expect) {
    check_code_with(text, &options(), expected);
}

/// The packets and labels, one to a line.
fn check_code_with(text: &str, options: &Options, expected: Expect) {
    let assembly = String::from_utf8(compile(text, options).0.unwrap()).unwrap();
    let code: String = assembly
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with("\t."))
        .map(|line| format!("{line}\n"))
        .collect();
    expected
        .assert_eq(&code.replace("\t{\n\t\t", "{ ").replace("\n\t\t", "; ").replace("\n\t}", " }"));
}

fn check_error(text: &str, expected: Expect) {
    expected.assert_eq(&compile(text, &options()).0.unwrap_err());
}

#[test]
fn addressing_modes_and_new_values() {
    check_code(
        "@table = external global [8 x i16]
        define void @f(ptr %p, i32 %i) nounwind {
          %indexed = getelementptr i32, ptr %p, i32 %i
          %a = load i32, ptr %indexed
          %absolute = getelementptr i16, ptr @table, i32 %i
          %b = load i16, ptr %absolute
          %wide = sext i16 %b to i32
          %sum = add i32 %a, %wide
          %field = getelementptr i8, ptr %p, i32 12
          store i32 %sum, ptr %field
          ret void
        }",
        expect![[r#"
            f:
            { r2 = memw(r0+r1<<#2); r3 = memh(r1<<#1+##table) }
            { r4 = add(r2,r3); jumpr r31; memw(r0+#12) = r4.new }
        "#]],
    );
}

#[test]
fn compares_take_immediates_and_feed_their_own_packet() {
    check_code(
        "declare i32 @g(i32)
        define i32 @f(i32 %x) nounwind {
          %small = icmp slt i32 %x, 100
          br i1 %small, label %call, label %done
        call:
          %r = tail call i32 @g(i32 %x)
          br label %done
        done:
          %result = phi i32 [%r, %call], [7, %0]
          ret i32 %result
        }",
        expect![[r#"
            f:
            { if (p0.new) jump:nt .LBB1_2; jump g; r1 = #7; p0 = cmp.gt(r0,#99) }
            .LBB1_2:
            { r0 = r1; jumpr r31 }
        "#]],
    );
}

#[test]
fn promotion_adds_no_needless_extension() {
    check_code(
        "define zeroext i8 @f(i8 zeroext %a, ptr %p) nounwind {
          %b = load i8, ptr %p
          %half = lshr i8 %a, 1
          %least = call i8 @llvm.umin.i8(i8 %half, i8 %b)
          ret i8 %least
        }",
        expect![[r#"
            f:
            { r3 = lsr(r0,#1); r2 = memub(r1+#0) }
            { r0 = minu(r3,r2); jumpr r31 }
        "#]],
    );
}

#[test]
fn an_underaligned_copy_moves_what_its_alignment_allows() {
    check_code(
        "define void @f(ptr %to, ptr %from) nounwind {
          call void @llvm.memcpy.p0.p0.i32(ptr align 8 %to, ptr align 2 %from, i32 5, i1 false)
          ret void
        }",
        expect![[r#"
            f:
            { r2 = memuh(r1+#0); r3 = memuh(r1+#2) }
            { r4 = memub(r1+#4); memh(r0+#0) = r2 }
            { jumpr r31; memh(r0+#2) = r3; memb(r0+#4) = r4 }
        "#]],
    );
}

#[test]
fn size_is_favoured_when_the_function_asks() {
    let function = |name, attribute| {
        format!(
            "define i32 @{name}(i32 %x) nounwind {attribute} {{\n %r = sdiv i32 %x, 7\n \
             ret i32 %r\n}}\n"
        )
    };
    check_code(
        &(function("fast", "") + &function("small", "minsize")),
        expect![[r#"
        fast:
        { r2 = ##-1840700269 }
        { r3 = mpy(r0,r2) }
        { r4 = add(r3,r0) }
        { r1 = asr(r4,#2) }
        { r1 -= asr(r0,#31) }
        { r0 = r1; jumpr r31 }
        small:
        { call __hexagon_divsi3; r1 = #7; allocframe(#0) }
        { dealloc_return }
    "#]],
    );
}

#[test]
fn far_slots_on_riscv_share_a_base_until_a_call() {
    let text = "declare void @g()
        define i32 @f(i32 %x) nounwind {
          %array = alloca [2000 x i32]
          %a = getelementptr i32, ptr %array, i32 1900
          %b = getelementptr i32, ptr %array, i32 1901
          store volatile i32 %x, ptr %a
          store volatile i32 %x, ptr %b
          call void @g()
          %r = load volatile i32, ptr %a
          ret i32 %r
        }";
    check_code_with(
        text,
        &options().with_triple("riscv32-unknown-linux-musl"),
        expect![[r#"
        f:
        	addi	sp, sp, -16
        	sw	ra, 12(sp)
        	lui	ra, 1048574
        	addi	ra, ra, 192
        	add	sp, sp, ra
        	lui	ra, 2
        	add	ra, sp, ra
        	sw	a0, -592(ra)
        	sw	a0, -588(ra)
        	call	g
        	lui	ra, 2
        	add	ra, sp, ra
        	lw	a0, -592(ra)
        	lui	ra, 2
        	addi	ra, ra, -192
        	add	sp, sp, ra
        	lw	ra, 12(sp)
        	addi	sp, sp, 16
        	ret
    "#]],
    );
}

const TWO_BLOCKS: &str = "define i8 @f(i8 %a, ptr %p) nounwind {
      %b = add i8 %a, 3
      br label %next
    next:
      store i8 %b, ptr %p
      ret i8 %b
    }";

#[test]
fn the_dag_is_dumped_after_each_phase() {
    expect_test::expect_file!["snapshots/dag.txt"]
        .assert_eq(&compile(TWO_BLOCKS, &options().with_dag_dumps(true)).1);
}

#[test]
fn machine_code_is_dumped_after_each_phase() {
    let dumps = compile(TWO_BLOCKS, &options().with_machine_dumps(true)).1;
    assert!(dumps.contains("%0:word = ") && dumps.contains("r0 = A2_addi r0, 3"), "{dumps}");
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let function = |n| {
        format!(
            "define i64 @f{n}(i64 %x) {{\n %a = mul i64 %x, {n}\n %r = udiv i64 %a, %x\n \
             ret i64 %r\n}}\n"
        )
    };
    let text: String = (0..1500).map(function).collect();
    let [one, many] = [1, 5].map(|threads| {
        compile(&text, &options().with_file_type(FileType::Object).with_threads(threads)).0.unwrap()
    });
    assert!(one == many);
}

#[test]
fn an_unknown_intrinsic_is_named() {
    check_error(
        "define void @f() {\n  call void @llvm.x86.sse2.pause()\n  ret void\n}",
        expect![[r#"
        error: in function `f`: cannot compile the intrinsic `llvm.x86.sse2.pause`
         --> input.ll:2:3
          |
        2 |   call void @llvm.x86.sse2.pause()
          |   ^"#]],
    );
}

#[test]
fn a_mistake_in_assembly_shows_its_text_and_place() {
    let error = |text| compile(text, &options()).0.unwrap_err();
    let errors = [
        error(
            "define void @f() {\n  call void asm \"nop\\0Ar0 = nonsense(r1)\", \"\"()\n  ret void\n\
             }",
        ),
        error(
            "define void @f() {\n  call void asm \"{ r0 = #1; r0 = #2 }\", \"\"()\n  ret void\n}",
        ),
        error("module asm \".loc 1 1\""),
    ];
    expect_test::expect_file!["snapshots/assembly_errors.txt"]
        .assert_eq(&(errors.join("\n\n") + "\n"));
}

#[test]
fn only_linux_asks_the_kernel_to_clear_the_cache() {
    let text = "define void @f(ptr %start, ptr %end) nounwind {
      call void @llvm.clear_cache(ptr %start, ptr %end)
      ret void
    }";
    for (triple, code) in [
        ("riscv64-linux-gnu", "li\ta2, 0\n\tcall\t__riscv_flush_icache"),
        ("riscv64", "call\t__clear_cache"),
    ] {
        let assembly =
            String::from_utf8(compile(text, &options().with_triple(triple)).0.unwrap()).unwrap();
        assert!(assembly.contains(code), "{assembly}");
    }
}
