//! Borrows idle cores from the build's jobserver: a pipe that holds a byte for each.
//!
//! The pipe is opened by a path, and not through the inherited descriptors. That needs no `unsafe`,
//! lets reads fail instead of block without changing that for other processes, and reaches the
//! linker step, to which rustc passes no descriptors.

use std::env;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

/// The pipe of the jobserver that Cargo has given this process. It lasts as long as the process.
pub fn inherited() -> Option<PathBuf> {
    let flags = env::var("CARGO_MAKEFLAGS").ok()?;
    let address = flags.split(' ').rev().find_map(|it| it.strip_prefix("--jobserver-auth="))?;
    if let Some(path) = address.strip_prefix("fifo:") {
        return Some(path.into());
    }
    let (reading_end, _) = address.split_once(',')?;
    Some(format!("/proc/{}/fd/{reading_end}", std::process::id()).into())
}

/// Cores beyond the one that every job has. Dropping it returns them.
pub struct Tokens {
    pipe: File,
    bytes: Vec<u8>,
}

impl Tokens {
    /// As many as are idle now, up to `wanted`.
    pub fn take(jobserver: &Path, wanted: usize) -> Option<Self> {
        if wanted == 0 || !fs::metadata(jobserver).ok()?.file_type().is_fifo() {
            return None;
        }
        let mut options = File::options();
        options.read(true).write(true).custom_flags(libc::O_NONBLOCK);
        let mut pipe = options.open(jobserver).ok()?;
        let mut bytes = vec![0; wanted];
        let count = pipe.read(&mut bytes).ok()?;
        bytes.truncate(count);
        Some(Self { pipe, bytes })
    }

    pub fn count(&self) -> usize {
        self.bytes.len()
    }
}

impl Drop for Tokens {
    fn drop(&mut self) {
        // They came out of the pipe, so it has room for them.
        let _ = self.pipe.write_all(&self.bytes);
    }
}

#[cfg(test)]
mod tests {
    use std::io::{self, Write};
    use std::os::fd::AsRawFd;
    use std::path::PathBuf;

    use super::Tokens;

    #[test]
    fn only_idle_cores_are_taken_and_all_come_back() {
        let (reader, mut writer) = io::pipe().unwrap();
        writer.write_all(b"|||").unwrap();
        let path = PathBuf::from(format!("/proc/self/fd/{}", reader.as_raw_fd()));
        let first = Tokens::take(&path, 2).unwrap();
        let second = Tokens::take(&path, 2).unwrap();
        assert_eq!((first.count(), second.count()), (2, 1));
        assert!(Tokens::take(&path, 1).is_none());
        drop((first, second));
        assert_eq!(Tokens::take(&path, 9).unwrap().count(), 3);
    }
}
