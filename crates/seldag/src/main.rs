//! The `seldag` command, which takes llc's place.

/// A compiler makes many small, short-lived vectors, which this serves faster than the C library
/// does.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    seldag::command_line(&[])
}
