//! The files that `.incbin` and `.include` name.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;

pub(super) struct SourceFile<'a> {
    name: &'a str,
    path: PathBuf,
    pub size: u64,
}

impl<'a> SourceFile<'a> {
    /// Looks in the working directory, and then in each of `folders`.
    pub fn open(name: &'a str, folders: &[PathBuf]) -> Result<Self, String> {
        let mut paths = std::iter::once(name.into()).chain(folders.iter().map(|it| it.join(name)));
        let path: PathBuf = paths.find(|path| path.exists()).unwrap_or_else(|| name.into());
        let metadata = fs::metadata(&path).map_err(|error| cannot_read(name, &error))?;
        // A pipe or a device might never end.
        if !metadata.is_file() {
            return Err(format!("`{name}` is not a regular file"));
        }
        Ok(Self { name, path, size: metadata.len() })
    }

    /// At most `count` bytes from the offset `start`.
    pub fn read(&self, start: u64, count: u64) -> Result<Vec<u8>, String> {
        let read = || {
            let mut file = File::open(&self.path)?;
            file.seek(SeekFrom::Start(start))?;
            let mut bytes = Vec::new();
            file.take(count).read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        read().map_err(|error| cannot_read(self.name, &error))
    }
}

fn cannot_read(name: &str, error: &io::Error) -> String {
    format!("cannot read `{name}`: {error}")
}
