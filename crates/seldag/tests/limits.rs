//! Input past a limit is refused, and long chains within the limits need no deep recursion.

use seldag::{FileType, Options};

const LONG: usize = 20_000;

fn compile(text: &str, triple: &str) -> Result<(), String> {
    let options = Options::new().with_triple(triple).with_file_type(FileType::Object);
    seldag::compile("test.ll", text.into(), &options, &mut std::io::sink())
        .map(drop)
        .map_err(|error| error.to_string())
}

fn function(body: &str) -> String {
    format!("define void @f(i32 %v0, ptr %p) {{\n{body}\nret void\n}}")
}

fn copy(ty: &str) -> String {
    function(&format!("%a = load volatile {ty}, ptr %p\nstore volatile {ty} %a, ptr %p"))
}

fn nested(open: &str, inside: &str, close: &str) -> String {
    format!("{}{inside}{}", open.repeat(LONG), close.repeat(LONG))
}

fn chain(link: impl Fn(usize, usize) -> String) -> String {
    (0..LONG).map(|index| link(index, index + 1) + "\n").collect()
}

#[test]
fn input_past_a_limit_is_refused() {
    let named = chain(|inner, outer| format!("%t{outer} = type {{%t{inner}}}"));
    for (text, expected) in [
        (copy("i65537"), "65536 bits"),
        (copy("<65537 x i8>"), "65536"),
        (copy("[300 x [300 x i8]]"), "65536"),
        (copy("[60000 x <60000 x i8>]"), "2 MiB"),
        (copy("<65536 x i65536>"), "a value of type"),
        (copy(&nested("{", "i8", "}")), "nested"),
        (format!("%t0 = type {{i8}}\n{named}@g = global %t{LONG} zeroinitializer"), "nested"),
        (
            format!("@g = global ptr {}", nested("getelementptr (i8, ptr ", "@g", ", i32 1)")),
            "nested",
        ),
        (function("call void @llvm.memset.inline(ptr %p, i8 0, i64 1000000000, i1 0)"), "1 MiB"),
        (function("%a = alloca [5000000000000000000 x i8]\nstore ptr %a, ptr %p"), "address space"),
        (
            "@g = global {i8, [1099511627776 x i8]} {i8 1, [1099511627776 x i8] zeroinitializer}"
                .into(),
            "4 GiB",
        ),
    ] {
        let error = compile(&text, "riscv64").unwrap_err();
        assert!(error.contains(expected), "{expected}: {error}");
    }
}

#[test]
fn long_chains_compile() {
    let arithmetic =
        chain(|from, to| format!("%v{to} = {} i32 %v{from}, %v0", ["xor", "add", "mul"][from % 3]));
    let array = "[65536 x i32]";
    let insertions =
        chain(|from, to| format!("%a{to} = insertvalue {array} %a{from}, i32 %v0, {from}"));
    for text in [
        function(&format!("{arithmetic}store i32 %v{LONG}, ptr %p")),
        function(&chain(|_, to| format!("br label %b{to}\nb{to}:"))),
        function(&format!("%a0 = freeze {array} poison\n{insertions}")),
        chain(|from, to| format!("@a{to} = alias i8, ptr @a{from}")) + "@a0 = global i8 0",
        chain(|from, to| format!("!{from} = !{{!{to}}}"))
            + &format!("!{LONG} = !{{}}\n!all = !{{!0}}"),
    ] {
        for triple in ["hexagon", "riscv32"] {
            assert_eq!(compile(&text, triple), Ok(()));
        }
    }
}
