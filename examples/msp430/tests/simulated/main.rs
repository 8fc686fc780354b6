//! Compiles programs with the example and with `llc-22`, and runs them in `mspdebug`'s simulator.

mod arithmetic;
mod calls;
mod simulator;

use std::process::Command;

use seldag::{OptLevel, Options};
use seldag_msp430::Msp430;
use xtask::toolchain::run;

use crate::simulator::{OPTIMISED, UNOPTIMISED, compile, input, simulate};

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

/// In the page's data, a row has a line of its own, with the rows that it came from.
#[test]
fn the_viewer_links_each_line_of_assembly_to_its_instruction() {
    let folder = tempfile::tempdir().unwrap();
    let module = folder.path().join("a.ll");
    let text = "define i16 @f(i16 %x) { %y = xor i16 %x, 85  ret i16 %y }";
    std::fs::write(&module, text).unwrap();
    let mut view = Command::new(env!("CARGO_BIN_EXE_seldag-msp430"));
    let page = run(view.args(["view", "-mtriple=msp430", "-o", "-"]).arg(module)).unwrap().stdout;
    let page = String::from_utf8(page).unwrap();
    let (_, data) = page.split_once("\"rows\":[").unwrap();
    let rows: Vec<&str> = data.lines().collect();
    let line = rows.iter().find(|row| row.contains("\\u0009xor")).unwrap();
    let parent: usize = line.split(['[', ']']).nth(1).unwrap().parse().unwrap();
    assert!(rows[parent].contains("XOR"), "{}", rows[parent]);
}
