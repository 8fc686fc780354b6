//! Valid IR that the bytes spell out. It must compile, on every target.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [target, choice, rest @ ..] = input else { return };
    let (triple, features) =
        seldag_fuzz::TARGETS[usize::from(*target) % seldag_fuzz::TARGETS.len()];
    let text = seldag_fuzz::generate::module(rest, if features.contains("hvx") { 64 } else { 8 });
    if std::env::var_os("SELDAG_SHOW_IR").is_some() {
        println!("; -mtriple={triple} -mattr={features}\n{text}");
    }
    if let Err(error) = seldag_fuzz::compile(text.as_bytes(), seldag_fuzz::target(*target), *choice)
    {
        panic!("{error}");
    }
});
