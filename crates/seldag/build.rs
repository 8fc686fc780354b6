//! Links the command so that it starts quickly, since most inputs are small.
//!
//! At a fixed address, the pointers in its tables need no relocating, and their pages no copying. With the unwinder
//! inside, there is one shared library less to load. Together that is about a third of a small file's time.

fn main() {
    let is = |key: &str, value: &str| std::env::var(key).is_ok_and(|found| found == value);
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") {
        for argument in ["-no-pie", "-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive"] {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
}
