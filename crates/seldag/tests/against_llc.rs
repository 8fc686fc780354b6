//! Where LLVM's tools are the oracle: calls between llc's code and ours, and modules that `llvm-stress` makes up.

use std::fmt::Write;
use std::process::Command;
use std::{fs, io};

use xtask::toolchain::{CPU, TRIPLE, Toolchain, run};

const SELDAG: &str = env!("CARGO_BIN_EXE_seldag");

/// Each type with its width in bits.
const TYPES: [(&str, u32); 17] = [
    ("bfloat", 16),
    ("i1", 1),
    ("i13", 13),
    ("i64", 64),
    ("i65", 65),
    ("i200", 200),
    ("half", 16),
    ("double", 64),
    ("fp128", 128),
    ("<2 x i8>", 16),
    ("<3 x i8>", 24),
    ("<5 x i7>", 35),
    ("<4 x i16>", 64),
    ("<7 x i16>", 112),
    ("<8 x i1>", 8),
    ("<3 x float>", 96),
    ("<2 x i64>", 128),
];

/// A callee that mixes its arguments into its result, and a caller whose status counts wrong results.
fn modules() -> [String; 2] {
    let header = format!("target triple = \"{TRIPLE}\"\n");
    let (mut callee, mut declarations, mut main, mut count) = (header.clone(), header, String::new(), 0);
    for ((ty, bits), lead) in TYPES.into_iter().flat_map(|ty| [0, 3, 5].map(|lead| (ty, lead))) {
        let (n, int, words) = (count, format!("i{bits}"), "i32 0, ".repeat(lead));
        let [first, second, byte] =
            [0x0123_4567_89ab_3def_u64, 0x1f00_ff00_1234_2a55, 0x21].map(|number| number % (1 << bits.min(63)));
        let signature =
            format!("{ty} @f{n}({}{ty} %a, ptr byval([3 x i32]) align 4 %p, {ty} %b)", "i32, ".repeat(lead));
        let _ = write!(
            callee,
            "define {signature} {{\n %x = bitcast {ty} %a to {int}\n %y = bitcast {ty} %b to {int}\n \
             %at = getelementptr i32, ptr %p, i32 2\n %w = load i32, ptr %at\n %long = zext i32 %w to i256\n \
             %z = trunc i256 %long to {int}\n %s = xor {int} %x, %y\n %t = xor {int} %s, %z\n \
             %r = bitcast {int} %t to {ty}\n ret {ty} %r\n}}\n"
        );
        let _ = writeln!(declarations, "declare {signature}");
        let _ = write!(
            main,
            " %a{n} = bitcast {int} {first} to {ty}\n %b{n} = bitcast {int} {second} to {ty}\n \
             %r{n} = call {ty} @f{n}({words}{ty} %a{n}, ptr byval([3 x i32]) align 4 @triple, {ty} %b{n})\n \
             %v{n} = bitcast {ty} %r{n} to {int}\n %bad{n} = icmp ne {int} %v{n}, {}\n \
             %one{n} = zext i1 %bad{n} to i32\n %sum{} = add i32 %sum{n}, %one{n}\n",
            first ^ second ^ byte,
            n + 1,
        );
        count += 1;
    }
    let triple = "@triple = global [3 x i32] [i32 1, i32 2, i32 33]";
    [
        callee,
        format!(
            "{declarations}{triple}\ndefine i32 @main() {{\n %sum0 = add i32 0, 0\n{main} ret i32 %sum{count}\n}}\n"
        ),
    ]
}

#[test]
fn calls_agree_with_llc_both_ways() -> io::Result<()> {
    let (tools, scratch) = (Toolchain::install()?, tempfile::tempdir()?);
    for compilers in [[SELDAG, "llc-22"], ["llc-22", SELDAG]] {
        let mut objects = Vec::new();
        for (compiler, text) in compilers.into_iter().zip(modules()) {
            let module = scratch.path().join(format!("{}.ll", objects.len()));
            fs::write(&module, text)?;
            run(Command::new(compiler)
                .args([&format!("-mcpu={CPU}"), "-mattr=-small-data", "-O0", "-filetype=obj"])
                .arg(&module))?;
            objects.push(module.with_extension("o"));
        }
        let program = scratch.path().join("program");
        tools.link(&objects, &program)?;
        run(&mut tools.emulator(&program))?;
    }
    Ok(())
}

#[test]
fn random_modules_pass_every_checker() -> io::Result<()> {
    Toolchain::install()?;
    for seed in 0..60 {
        let module = run(Command::new("llvm-stress-22").args([format!("-seed={seed}"), "-size=150".into()]))?.stdout;
        let options =
            seldag::Options::new().with_triple(TRIPLE).with_verification(true).with_file_type(seldag::FileType::Object);
        let outcome = seldag::compile(&format!("seed {seed}"), module, &options, &mut io::sink());
        assert!(outcome.is_ok_and(|object| object.starts_with(b"\x7fELF")), "seed {seed}");
    }
    Ok(())
}
