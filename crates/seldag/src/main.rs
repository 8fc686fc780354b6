//! The `seldag` command, which takes llc's place.

#![cfg_attr(all(not(test), target_os = "linux", target_env = "gnu"), no_main)]

#[cfg(target_os = "linux")]
mod heap;

#[cfg(target_os = "linux")]
#[global_allocator]
static HEAP: heap::Heap = heap::Heap;

#[cfg(any(test, not(all(target_os = "linux", target_env = "gnu"))))]
fn main() -> std::process::ExitCode {
    seldag::command_line(&[])
}

/// Rust's own entry reads `/proc/self/maps` and sets up a stack for signals, which takes a twentieth of a small file's
/// time. Of all that it does we need only that a closed pipe is an error, and no signal.
#[cfg(all(not(test), target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
// SAFETY: under `no_main`, nothing else has this name.
#[unsafe(no_mangle)]
extern "C" fn main() -> libc::c_int {
    // SAFETY: this installs no handler.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    let status = seldag::command_line(&[]);
    std::process::exit((0..=u8::MAX).find(|&code| status == code.into()).map_or(1, i32::from))
}
