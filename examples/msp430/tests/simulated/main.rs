//! Compiles programs with the example and with `llc-22`, and runs them in `mspdebug`'s simulator.

mod arithmetic;
mod calls;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use seldag::{Diagnostic, OptLevel, Options};
use seldag_msp430::Msp430;
use xtask::toolchain::packages::require_program;
use xtask::toolchain::run;

#[derive(Clone, Copy, Debug)]
enum Compiler {
    Seldag(OptLevel),
    Llc,
}

const OPTIMISED: Compiler = Compiler::Seldag(OptLevel::Default);
const UNOPTIMISED: Compiler = Compiler::Seldag(OptLevel::None);

fn input(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/simulated").join(name)
}

fn compile(module: &str, level: OptLevel) -> Result<Vec<u8>, Diagnostic> {
    let options =
        Options::new().with_targets(&[&Msp430]).with_triple("msp430").with_opt_level(level);
    seldag::compile(
        "module.ll",
        module.into(),
        &options.with_verification(true),
        &mut std::io::stderr(),
    )
}

/// Links the modules, runs `main`, and gives the first `bytes` bytes of `@output`.
fn simulate(modules: &[(Compiler, &str)], bytes: usize) -> Vec<u8> {
    require_program("mspdebug").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let tool = |line: &str, last: &Path| {
        let mut words = line.split(' ');
        run(Command::new(words.next().unwrap()).args(words).arg(last).current_dir(&folder))
            .unwrap();
    };
    let assemble = |text: &Path, object: &str| {
        tool(&format!("llvm-mc-22 -triple=msp430 -filetype=obj -o {object}"), text)
    };
    assemble(&input("start.s"), "start.o");
    tool("clang-22 --target=msp430 -O1 -ffreestanding -w -c", &input("runtime.c"));
    let mut objects = String::from("start.o runtime.o");
    for (number, &(compiler, module)) in modules.iter().enumerate() {
        let [source, text] = ["module.ll", "module.s"].map(|name| folder.path().join(name));
        fs::write(&source, module).unwrap();
        match compiler {
            Compiler::Seldag(level) => fs::write(&text, compile(module, level).unwrap()).unwrap(),
            Compiler::Llc => tool("llc-22 -mtriple=msp430", &source),
        }
        assemble(&text, &format!("{number}.o"));
        objects += &format!(" {number}.o");
    }
    tool(&format!("ld.lld-22 --nmagic {objects} -o program -T"), &input("link.ld"));
    let script = [
        "prog program",
        "set 0 0x1000",
        "setbreak 0x1008",
        "run",
        &format!("save_raw 0x200 {bytes} output.bin"),
    ];
    run(Command::new("timeout")
        .args(["60", "mspdebug", "-n", "sim"])
        .args(script)
        .current_dir(&folder))
    .unwrap();
    fs::read(folder.path().join("output.bin")).unwrap()
}

#[test]
fn control_flow_and_frames_give_the_known_answers() {
    let far =
        [4, 2, 1, 0].iter().fold(0, |sum, trips| (0..64).fold(sum, |sum, _| (sum + trips) ^ 3));
    let expected = [3, -1, 7, 16, -3, 0, 1, 5, 99, 99, 0x123 ^ -3, 0, -217, far, 143];
    for (level, compiler) in [("-O0", UNOPTIMISED), ("-O2", OPTIMISED)] {
        let flags = ["--target=msp430", level, "-g", "-S", "-emit-llvm", "-o-"];
        let module =
            run(Command::new("clang-22").args(flags).arg(input("control.c"))).unwrap().stdout;
        let output = simulate(&[(compiler, str::from_utf8(&module).unwrap())], 2 * expected.len());
        let words: Vec<_> =
            output.chunks(2).map(|word| i16::from_le_bytes([word[0], word[1]])).collect();
        assert_eq!(words, expected, "{level}");
    }
}

#[test]
fn an_uncovered_node_is_named_with_the_ways_to_cover_it() {
    let module =
        "define ptr @f() { %frame = call ptr @llvm.frameaddress.p0(i32 0)  ret ptr %frame }
                  declare ptr @llvm.frameaddress.p0(i32)";
    let error = compile(module, OptLevel::Default).unwrap_err();
    assert_eq!(error.function(), Some("f"));
    for part in ["`FrameAddress<0>() -> (i16)`", "`select`", "`Expand`", "`Custom`"] {
        assert!(error.message().contains(part), "{error}");
    }
}

#[test]
fn an_object_file_is_refused() {
    let options = Options::new()
        .with_targets(&[&Msp430])
        .with_triple("msp430")
        .with_file_type(seldag::FileType::Object);
    let error =
        seldag::compile("empty.ll", Vec::new(), &options, &mut std::io::stderr()).unwrap_err();
    assert!(error.message().contains("-filetype=asm"), "{error}");
}
