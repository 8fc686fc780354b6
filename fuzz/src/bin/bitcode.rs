//! Any bytes after the magic number of bitcode.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let input = [b"BC\xc0\xde", input.get(4..).unwrap_or_default()].concat();
    let _ = seldag_fuzz::compile(&input, seldag_fuzz::target(0), (input.len() / 4) as u8);
});
