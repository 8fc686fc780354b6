//! The command `cargo seldag`.

#[cfg(unix)]
fn main() -> std::process::ExitCode {
    seldag_cargo::main()
}

#[cfg(not(unix))]
fn main() -> Result<(), &'static str> {
    Err("`cargo seldag` needs Linux")
}
