//! The `seldag` command, with one more target.

fn main() -> std::process::ExitCode {
    seldag::command_line(&[&seldag_msp430::Msp430])
}
