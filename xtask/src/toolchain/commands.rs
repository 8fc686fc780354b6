//! Where the workspace is, and the error for a missing tool.

use std::io;
use std::path::Path;

/// The root of the workspace.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

/// The error for something that a test needs and lacks.
pub(super) fn not_set_up(what: &str) -> io::Error {
    io::Error::other(format!("{what} is missing; run `cargo xtask setup`"))
}
