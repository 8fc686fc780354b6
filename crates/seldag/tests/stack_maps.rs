//! Stack maps: `llvm-readobj` reads the section, and a program finds its live values
//! where that says.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use expect_test::expect;
use xtask::toolchain::{Platform, RISCV32, RISCV64, Toolchain, X86_64, run};

fn compile(platform: &Platform, flags: &[&str], module: &Path, output: &Path) -> io::Result<()> {
    let mut seldag = Command::new(env!("CARGO_BIN_EXE_seldag"));
    seldag.args([
        &format!("-mtriple={}", platform.triple()),
        "-verify-machineinstrs",
        "-filetype=obj",
    ]);
    run(seldag.args(platform.machine_flags).args(flags).arg(module).arg("-o").arg(output)).map(drop)
}

#[test]
fn a_runtime_finds_every_value() -> io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stack_maps");
    for platform in [&RISCV32, &RISCV64, &X86_64] {
        for flag in ["-O0", "-O2", "-filetype=asm"] {
            let tools = Toolchain::find_for(platform)?;
            let scratch = tempfile::tempdir()?;
            let [text, sites, runtime, script, program] =
                ["s.s", "s.o", "r.o", "script", "program"].map(|name| scratch.path().join(name));
            compile(
                platform,
                &[flag],
                &folder.join("sites.ll"),
                if flag.ends_with("asm") { &text } else { &sites },
            )?;
            if text.exists() {
                tools.assemble(&text, &sites)?;
            }
            run(tools
                .clang()
                .args(["-O1", "-c"])
                .arg(folder.join("runtime.c"))
                .arg("-o")
                .arg(&runtime))?;
            fs::write(&script, "stack_maps = ADDR(.llvm_stackmaps);")?;
            tools.link(&[sites, runtime, script], &program)?;
            run(&mut tools.emulator(&program))?;
        }
    }
    Ok(())
}

/// What `llvm-readobj` says of the stack maps in `text`.
fn listing(platform: &Platform, text: &str) -> io::Result<String> {
    let scratch = tempfile::tempdir()?;
    let [module, object] = ["module.ll", "module.o"].map(|name| scratch.path().join(name));
    fs::write(&module, text)?;
    compile(platform, &[], &module, &object)?;
    let printed = run(Command::new("llvm-readobj-22").arg("--stackmap").arg(object))?.stdout;
    Ok(String::from_utf8_lossy(&printed)
        .lines()
        .skip_while(|line| !line.contains("StackMap"))
        .map(|line| format!("{line}\n"))
        .collect())
}

#[test]
fn llvm_reads_the_section() -> io::Result<()> {
    let text = "define void @f(i8 %a, i64 %b) {
          %slot = alloca i32
          call void (i64, i32, ...) @llvm.experimental.stackmap(
              i64 7, i32 8, i8 %a, i64 %b, i1 true, i64 u0x123456789, ptr %slot)
          ret void
        }";
    expect![[r#"
        LLVM StackMap Version: 3
        Num Functions: 1
          Function address: 0, stack size: 32, callsite record count: 1
        Num Constants: 1
          #1: 4886718345
        Num Records: 1
          Record ID: 7, instruction offset: 12
            5 locations:
              #1: Register R#10, size: 1
              #2: Indirect [R#2 + 0], size: 8
              #3: Constant 1, size: 8
              #4: ConstantIndex #0 (4886718345), size: 8
              #5: Direct R#2 + 8, size: 4
            0 live-outs: [ ]
    "#]]
    .assert_eq(&listing(&RISCV32, text)?);
    Ok(())
}

#[test]
fn a_patch_point_too_small_for_its_call_is_refused() {
    let text = "declare void @g()
        define void @f() {
          call void (i64, i32, ptr, i32, ...)
              @llvm.experimental.patchpoint.void(i64 1, i32 4, ptr @g, i32 0)
          ret void
        }";
    assert!(
        listing(&RISCV64, text)
            .is_err_and(|error| error.to_string().contains("needs at least 8 bytes"))
    );
}
