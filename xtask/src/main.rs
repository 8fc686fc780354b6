//! Development tasks: `cargo xtask TASK`.

mod hexagon_table;

use std::process::ExitCode;

fn main() -> ExitCode {
    let outcome = match std::env::args().nth(1).as_deref() {
        Some("hexagon-table") => hexagon_table::generate(),
        _ => Err(std::io::Error::other("usage: cargo xtask hexagon-table")),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
