//! The `seldag` command, which takes llc's place.

fn main() -> std::process::ExitCode {
    seldag::command_line(&[])
}
