//! Where LLVM's tools are the oracle: calls between llc's code and ours, and modules that
//! `llvm-stress` makes up.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use xtask::toolchain::{CPU, HEXAGON, RISCV32, RISCV64, TRIPLE, Toolchain, run};

const SELDAG: &str = env!("CARGO_BIN_EXE_seldag");

const BY_VALUE: &str = "ptr byval([3 x i32]) align 4";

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
    let mut callees = String::new();
    let mut declarations = String::new();
    let mut checks = String::new();
    let mut count = 0;
    for (ty, bits) in TYPES {
        for &(words, floats) in leads {
            let lead = "i32, ".repeat(words) + &"float, ".repeat(floats);
            let signature = format!("{ty} @f{count}({lead}{ty} %a, {BY_VALUE} %p, {ty} %b)");
            callees += &callee(&signature, ty, bits);
            declarations += &format!("declare {signature}\n");
            checks += &checked_call(count, &lead, ty, bits);
            count += 1;
        }
    }
    let caller = format!(
        "{declarations}
        @triple = global [3 x i32] [i32 1, i32 2, i32 33]
        define i32 @main() {{
          %sum0 = add i32 0, 0
          {checks}
          ret i32 %sum{count}
        }}\n"
    );
    [callees, caller]
}

fn callee(signature: &str, ty: &str, bits: u32) -> String {
    format!(
        "define {signature} {{
          %x = bitcast {ty} %a to i{bits}
          %y = bitcast {ty} %b to i{bits}
          %at = getelementptr i32, ptr %p, i32 2
          %w = load i32, ptr %at
          %long = zext i32 %w to i256
          %z = trunc i256 %long to i{bits}
          %s = xor i{bits} %x, %y
          %t = xor i{bits} %s, %z
          %r = bitcast i{bits} %t to {ty}
          ret {ty} %r
        }}\n"
    )
}

/// Calls callee number `n`, and adds one to the sum if its result is wrong.
fn checked_call(n: usize, lead: &str, ty: &str, bits: u32) -> String {
    let zeros = lead.replace(',', " zeroinitializer,");
    let [first, second, byte] = [0x0123_4567_89ab_3def_u64, 0x1f00_ff00_1234_2a55, 0x21]
        .map(|number| number % (1 << bits.min(63)));
    let expected = first ^ second ^ byte;
    let next = n + 1;
    format!(
        "%a{n} = bitcast i{bits} {first} to {ty}
        %b{n} = bitcast i{bits} {second} to {ty}
        %r{n} = call {ty} @f{n}({zeros}{ty} %a{n}, {BY_VALUE} @triple, {ty} %b{n})
        %v{n} = bitcast {ty} %r{n} to i{bits}
        %bad{n} = icmp ne i{bits} %v{n}, {expected}
        %one{n} = zext i1 %bad{n} to i32
        %sum{next} = add i32 %sum{n}, %one{n}\n"
    )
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
            // The first program has our callee (role 0, side 0) and llc's caller (role 1, side 1).
            objects[role ^ side].push(object);
        }
    }
    Ok(objects)
}

#[test]
fn calls_agree_with_llc_both_ways() -> io::Result<()> {
    let tools = Toolchain::find()?;
    let scratch = tempfile::tempdir()?;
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
    // QEMU takes the number of a system call from `a7`, which E cannot name, or else from `t0`.
    modules[1] += "module asm \".globl _start; _start: call main; snez a0, a0; \
                   li t0, 93; .insn 0x05d00893; ecall\"\n";
    let variants = [
        (&RISCV32, "ilp32", "+m"),
        (&RISCV32, "ilp32", "+d"),
        (&RISCV32, "ilp32f", "+f,+c"),
        (&RISCV32, "ilp32f", "+d"),
        (&RISCV32, "ilp32d", "+d,+c"),
        (&RISCV32, "ilp32e", "+e,+c"),
        (&RISCV32, "ilp32e", "+f"),
        (&RISCV64, "lp64e", "+e"),
        (&RISCV64, "lp64", "+c"),
        (&RISCV64, "lp64", "+d"),
        (&RISCV64, "lp64f", "+f"),
        (&RISCV64, "lp64d", "+d,+c,+relax"),
    ];
    for (platform, abi, features) in variants {
        let tools = Toolchain::find_for(platform)?;
        let scratch = tempfile::tempdir()?;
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
        (&RISCV32, "+e,+zcmp"),
        (&RISCV32, "+m,+d,+c"),
        (&RISCV64, "+m,+d,+c"),
        (&RISCV64, "+f"),
    ];
    for seed in 0..60 {
        let module = run(
            Command::new("llvm-stress-22").args([format!("-seed={seed}"), "-size=150".into()])
        )?
        .stdout;
        for (platform, features) in [targets[0], targets[1 + seed % 5]] {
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
