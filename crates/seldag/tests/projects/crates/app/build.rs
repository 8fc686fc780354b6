fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=SUM={}", (1..=10).sum::<u32>());
}
