//! Any bytes, as text IR. What reads well goes on through the whole compiler.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = seldag_fuzz::compile(input, seldag_fuzz::target(0), input.len() as u8);
});
