//! Where LLVM's tools are the oracle: calls between llc's code and ours, and modules that
//! `llvm-stress` makes up.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use xtask::toolchain::{CPU, HEXAGON, RISCV32, RISCV64, TRIPLE, Toolchain, run};

const SELDAG: &str = env!("CARGO_BIN_EXE_seldag");

/// Each type with its width in bits.
const TYPES: [(&str, u32); 22] = [
    ("float", 32),
    ("i32", 32),
    ("<2 x i32>", 64),
    ("<2 x double>", 128),
    ("<5 x float>", 160),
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

/// A callee that mixes its arguments into its result, and a caller whose status counts wrong
/// results. Each of `leads` is a number of words and of floats that come first.
fn modules(leads: &[(usize, usize)]) -> [String; 2] {
    let (mut callee, mut declarations, mut main, mut count) =
        (String::new(), String::new(), String::new(), 0);
    for ((ty, bits), &(words, floats)) in
        TYPES.into_iter().flat_map(|ty| leads.iter().map(move |lead| (ty, lead)))
    {
        let (n, int, lead) =
            (count, format!("i{bits}"), "i32, ".repeat(words) + &"float, ".repeat(floats));
        let words = lead.replace(',', " zeroinitializer,");
        let [first, second, byte] = [0x0123_4567_89ab_3def_u64, 0x1f00_ff00_1234_2a55, 0x21]
            .map(|number| number % (1 << bits.min(63)));
        let signature =
            format!("{ty} @f{n}({lead}{ty} %a, ptr byval([3 x i32]) align 4 %p, {ty} %b)");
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

/// The objects for `modules`, first with ours as the callee and then with ours as the caller.
fn crossed(modules: &[String; 2], flags: &[&str], scratch: &Path) -> io::Result<[Vec<PathBuf>; 2]> {
    let mut objects = [Vec::new(), Vec::new()];
    for (role, text) in modules.iter().enumerate() {
        let module = scratch.join(format!("{role}.ll"));
        fs::write(&module, text)?;
        for (side, compiler) in [SELDAG, "llc-22"].into_iter().enumerate() {
            let object = scratch.join(format!("{role}-{side}.o"));
            run(Command::new(compiler)
                .args(flags)
                .arg("-filetype=obj")
                .arg(&module)
                .arg("-o")
                .arg(&object))?;
            objects[role ^ side].push(object);
        }
    }
    Ok(objects)
}

#[test]
fn calls_agree_with_llc_both_ways() -> io::Result<()> {
    let (tools, scratch) = (Toolchain::find()?, tempfile::tempdir()?);
    let flags =
        [&format!("-mtriple={TRIPLE}"), &format!("-mcpu={CPU}"), "-mattr=-small-data", "-O0"];
    for objects in crossed(&modules(&[(0, 0), (3, 0), (5, 0)]), &flags, scratch.path())? {
        let program = scratch.path().join("program");
        tools.link(&objects, &program)?;
        run(&mut tools.emulator(&program))?;
    }
    Ok(())
}

/// The programs stand alone, since a C library has only one ABI.
#[test]
fn calls_agree_with_llc_in_every_risc_v_abi() -> io::Result<()> {
    let mut modules = modules(&[(0, 0), (6, 3), (7, 7), (9, 8)]);
    modules[1] +=
        "module asm \".globl _start; _start: call main; snez a0, a0; li a7, 93; ecall\"\n";
    let variants = [
        (&RISCV32, "ilp32", "+m"),
        (&RISCV32, "ilp32", "+d"),
        (&RISCV32, "ilp32f", "+f,+c"),
        (&RISCV32, "ilp32f", "+d"),
        (&RISCV32, "ilp32d", "+d,+c"),
        (&RISCV64, "lp64", "+c"),
        (&RISCV64, "lp64", "+d"),
        (&RISCV64, "lp64f", "+f"),
        (&RISCV64, "lp64d", "+d,+c,+relax"),
    ];
    for (platform, abi, features) in variants {
        let (tools, scratch) = (Toolchain::find_for(platform)?, tempfile::tempdir()?);
        let flags = [
            format!("-mtriple={}", platform.triple()),
            format!("-target-abi={abi}"),
            format!("-mattr={features}"),
        ];
        for objects in crossed(&modules, &flags.each_ref().map(String::as_str), scratch.path())? {
            let program = scratch.path().join(format!("{abi}{features}"));
            run(Command::new("ld.lld-22").args(objects).arg("-o").arg(&program))?;
            run(&mut tools.emulator(&program))?;
        }
    }
    Ok(())
}

#[test]
fn random_modules_pass_every_checker() -> io::Result<()> {
    Toolchain::find()?;
    let targets = [
        (&HEXAGON, ""),
        (&RISCV32, ""),
        (&RISCV32, "+m,+d,+c"),
        (&RISCV64, "+m,+d,+c"),
        (&RISCV64, "+f"),
    ];
    for seed in 0..60 {
        let module = run(
            Command::new("llvm-stress-22").args([format!("-seed={seed}"), "-size=150".into()])
        )?
        .stdout;
        for (platform, features) in [targets[0], targets[1 + seed % 4]] {
            let options =
                seldag::Options::new().with_triple(&platform.triple()).with_features(features);
            let options = options.with_verification(true).with_file_type(seldag::FileType::Object);
            let outcome =
                seldag::compile(&format!("seed {seed}"), module.clone(), &options, &mut io::sink());
            assert!(
                outcome.is_ok_and(|object| object.starts_with(b"\x7fELF")),
                "seed {seed}, {}",
                platform.architecture
            );
        }
    }
    Ok(())
}
