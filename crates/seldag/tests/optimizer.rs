//! The IR optimiser on large shapes: it needs no deep recursion, its output stays in proportion,
//! and that is the same for any number of threads.

use seldag::{FileType, Options};

const MANY: usize = 2000;

fn compile(text: &str, threads: usize) -> Vec<u8> {
    let options = Options::new()
        .with_triple("x86_64")
        .with_file_type(FileType::Object)
        .with_ir_optimization(true)
        .with_threads(threads);
    seldag::compile("test.ll", text.into(), &options, &mut std::io::sink()).unwrap()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// `count` functions, each of which calls the next `calls` times.
fn call_chain(count: usize, calls: usize, attribute: &str) -> String {
    let link = |index| {
        let call = format!("call void @f{}(ptr %p)\n", index + 1).repeat(calls);
        format!(
            "define internal void @f{index}(ptr %p) {attribute} {{\n\
             store volatile i32 {index}, ptr %p\n{call}ret void\n}}"
        )
    };
    lines(count, link) + &format!("declare void @f{count}(ptr)\n@start = global ptr @f0")
}

fn wide_calls() -> String {
    let leaf = |index| {
        format!(
            "define internal i32 @f{index}(i32 %x) {{\n%r = xor i32 %x, {index}\nret i32 %r\n}}"
        )
    };
    let calls = lines(MANY, |index| format!("%v{} = call i32 @f{index}(i32 %v{index})", index + 1));
    format!("{}define i32 @all(i32 %v0) {{\n{calls}ret i32 %v{MANY}\n}}", lines(MANY, leaf))
}

fn huge_aggregate() -> String {
    let store = |index| {
        format!("%p{index} = getelementptr i32, ptr %a, i64 {index}\nstore i32 %x, ptr %p{index}")
    };
    let size = 4 * MANY;
    format!(
        "define void @f(i32 %x, ptr %to) {{\n%a = alloca [{MANY} x i32]\n{}\
         call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %a, i64 {size}, i1 false)\nret void\n}}",
        lines(MANY, store)
    )
}

/// Each step has a variable, and may fail into a ladder that reads those of the steps before.
fn ladder_of_variables() -> String {
    let allocas = lines(MANY, |index| format!("%a{index} = alloca i32"));
    let step = |index| {
        format!(
            "s{index}:\n%c{index} = load volatile i1, ptr %p\n\
             store i32 {index}, ptr %a{index}\n\
             br i1 %c{index}, label %s{}, label %u{}",
            index + 1,
            index + 1
        )
    };
    let undo = |index| {
        format!(
            "u{}:\n%v{index} = load i32, ptr %a{index}\n\
             store volatile i32 %v{index}, ptr %p\nbr label %u{index}",
            index + 1
        )
    };
    format!(
        "define void @f(ptr %p) {{\n{allocas}br label %s0\n\
         {}{}s{MANY}:\nret void\nu0:\nret void\n}}",
        lines(MANY, step),
        lines(MANY, undo)
    )
}

#[test]
fn large_shapes_stay_in_proportion() {
    for text in [
        call_chain(MANY, 1, ""),
        call_chain(100, 2, ""),
        wide_calls(),
        huge_aggregate(),
        ladder_of_variables(),
    ] {
        assert!(compile(&text, 1).len() < 2 * text.len(), "{}", &text[..200]);
    }
}

#[test]
fn threads_do_not_change_the_output() {
    for text in [wide_calls(), call_chain(500, 2, "inlinehint")] {
        assert!(compile(&text, 1) == compile(&text, 4));
    }
}
