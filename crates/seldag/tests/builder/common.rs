//! What the tests of the builder share.

use std::io::Write;
use std::process::{Command, Stdio};

use seldag::ir::{Block, Global, Module, Type};
use seldag::{Diagnostic, FileType, Options};

pub type Outcome<T = ()> = Result<T, Diagnostic>;

pub fn host() -> Options {
    let options = Options::new().with_triple("x86_64-unknown-linux-gnu");
    options.with_file_type(FileType::Object).with_verification(true)
}

/// Adds a function, and gives it with its entry block.
pub fn define(
    module: &mut Module,
    name: &str,
    result: Type,
    parameters: &[Type],
) -> Outcome<(Global, Block)> {
    let function = module.add_function(name, module.function_type(result, parameters)?)?;
    Ok((function, module.add_block(function)?))
}

/// Gives a program `input`, and returns whether it succeeds, and all that it prints.
pub fn pipe(command: &mut Command, input: &str) -> (bool, String) {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    (
        output.status.success(),
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
    )
}

/// Whether `llvm-as-22` accepts a module, and what it says.
pub fn ask_llvm(text: &str) -> (bool, String) {
    pipe(
        Command::new("llvm-as-22").env("LLVM_DISABLE_SYMBOLIZATION", "1").arg("-disable-output"),
        text,
    )
}

/// How many rounds a random test makes. The variable `SELDAG_ROUNDS` multiplies that.
pub fn rounds(usual: u64) -> u64 {
    usual * std::env::var("SELDAG_ROUNDS").map_or(1, |factor| factor.parse().unwrap())
}
