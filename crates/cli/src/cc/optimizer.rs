//! Chooses who optimises a file: at `-O1` and `-Og` seldag does, unless the code needs one of
//! LLVM's passes to mean what it should.

use super::job::Job;

/// The starts of the options of `-cc1` that ask for such a pass, or that set up LLVM's optimiser.
const NEED_LLVM: &str = "\
    -fsanitize= -fsanitize-coverage -fexperimental-sanitize-metadata -fprofile-instrument \
    -fprofile-sample-use -coverage-notes-file -coverage-data-file -fmemory-profile \
    -fpseudo-probe-for-profiling -finstrument-function -pg -fenable-matrix -fpass-plugin \
    -fembed-bitcode -fthinlto-index -disable-llvm-passes -disable-llvm-optzns";

pub fn suits_own_optimizer(job: &Job) -> bool {
    let names = || job.options().map(|(name, _)| name.as_encoded_bytes());
    let level = names().filter(|name| name.starts_with(b"-O")).last();
    let needs_llvm =
        |name: &[u8]| NEED_LLVM.split(' ').any(|start| name.starts_with(start.as_bytes()));
    // A file may turn out to need LLVM, and standard input cannot be read twice.
    matches!(level, Some(b"-O1" | b"-Og")) && !names().any(needs_llvm) && !job.has("-")
}

/// Whether a module, as text or bitcode, names an intrinsic that only LLVM's passes can lower. No
/// option tells whether a file has coroutines.
pub fn needs_llvm(module: &[u8]) -> bool {
    let starts_such_name =
        |rest: &[u8]| rest.starts_with(b"llvm.coro.") || rest.starts_with(b"llvm.alloc.token");
    (0..module.len())
        .any(|position| module[position] == b'l' && starts_such_name(&module[position..]))
}
