//! Keeps objects under a hash of all that they were made from.
//!
//! An entry is a file: the object, and then its checksum. Readers take no lock, since an entry
//! appears in one rename, and one that a power cut has damaged fails its checksum. Writers take
//! turns, and count the bytes in a ledger before they write them. So a writer that is killed leaves
//! the count too high, never too low, and at most the one file `incoming`, which the next replaces.
//!
//! When the ledger reaches the bound, the entries that were used longest ago go.

use std::env;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::SystemTime;

use blake3::Hash;

use crate::system::{self, Context};

const DEFAULT_MEBIBYTES: u64 = 1024;
const LEDGER: &str = "ledger";
const INCOMING: &str = "incoming";

/// The bound in bytes that the user has set, or the usual one.
pub fn size_limit() -> io::Result<u64> {
    let Some(text) = env::var_os("SELDAG_CACHE_SIZE") else { return Ok(DEFAULT_MEBIBYTES << 20) };
    match text.to_str().and_then(|text| text.parse::<u64>().ok()) {
        Some(mebibytes) => Ok(mebibytes.saturating_mul(1 << 20)),
        None => Err(io::Error::other(format!(
            "SELDAG_CACHE_SIZE is `{}`, which is not a number of MiB",
            text.display()
        ))),
    }
}

/// The hash of `parts`, in which the border between two parts counts.
pub fn key<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Hash {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&part.len().to_le_bytes()).update(part);
    }
    hasher.finalize()
}

pub struct Cache {
    pub folder: PathBuf,
    pub size_limit: u64,
}

impl Cache {
    pub fn get(&self, key: Hash) -> Option<Vec<u8>> {
        let mut file = File::open(self.entry(key)).ok()?;
        let mut object = Vec::new();
        file.read_to_end(&mut object).ok()?;
        let checksum = object.split_off(object.len().checked_sub(blake3::OUT_LEN)?);
        if blake3::hash(&object) != *checksum {
            return None;
        }
        // If this fails, the entry only goes sooner.
        let _ = file.set_modified(SystemTime::now());
        Some(object)
    }

    pub fn put(&self, key: Hash, object: &[u8]) -> io::Result<()> {
        self.store(key, object).context("write to the cache", &self.folder)
    }

    fn store(&self, key: Hash, object: &[u8]) -> io::Result<()> {
        let checksum = blake3::hash(object);
        let size = (object.len() + blake3::OUT_LEN) as u64;
        fs::create_dir_all(&self.folder)?;
        let ledger = system::lock(&self.folder.join(LEDGER))?;
        let fits = size <= self.size_limit;
        let added = if fits { size } else { 0 };
        let total = match read_count(&ledger) {
            Some(total) if total.saturating_add(added) <= self.size_limit => total,
            // Going well below the bound keeps these passes over the folder rare.
            _ => self.shrink_to((self.size_limit - added) / 4 * 3)?,
        };
        ledger.write_all_at(&(total + added).to_le_bytes(), 0)?;
        if !fits {
            return Ok(());
        }
        let incoming = self.folder.join(INCOMING);
        let mut file = File::create(&incoming)?;
        file.write_all(object)?;
        file.write_all(checksum.as_bytes())?;
        fs::rename(incoming, self.entry(key))
    }

    /// Gives the size of what is left.
    fn shrink_to(&self, goal: u64) -> io::Result<u64> {
        let mut entries = Vec::new();
        let mut total = 0;
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            if entry.file_name() != LEDGER {
                let metadata = entry.metadata()?;
                total += metadata.len();
                entries.push((metadata.modified()?, metadata.len(), entry.path()));
            }
        }
        entries.sort();
        for (_, size, path) in entries {
            if total <= goal {
                break;
            }
            fs::remove_file(path)?;
            total -= size;
        }
        Ok(total)
    }

    fn entry(&self, key: Hash) -> PathBuf {
        self.folder.join(key.to_hex().as_str())
    }
}

fn read_count(ledger: &File) -> Option<u64> {
    let mut bytes = [0; 8];
    ledger.read_exact_at(&mut bytes, 0).ok()?;
    Some(u64::from_le_bytes(bytes))
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};
    use std::time::Duration;
    use std::{env, fs, thread};

    use super::{Cache, Hash, LEDGER, key};

    const LIMIT: u64 = 1 << 20;
    const OBJECTS: u8 = 40;

    fn cache_in(folder: impl Into<std::path::PathBuf>) -> Cache {
        Cache { folder: folder.into(), size_limit: LIMIT }
    }

    /// Ten of them fit.
    fn object(number: u8) -> (Hash, Vec<u8>) {
        (key([&[number][..]]), vec![number; 100_000])
    }

    fn put(cache: &Cache, number: u8) {
        let (key, object) = object(number);
        cache.put(key, &object).unwrap();
    }

    fn has(cache: &Cache, number: u8) -> bool {
        let (key, object) = object(number);
        let Some(found) = cache.get(key) else { return false };
        assert!(found == object);
        true
    }

    /// Every entry is whole, and they are within the bound.
    fn check(cache: &Cache) {
        let entries = fs::read_dir(&cache.folder).unwrap().map(Result::unwrap);
        let entries = entries.filter(|entry| entry.file_name() != LEDGER);
        assert!(entries.map(|entry| entry.metadata().unwrap().len()).sum::<u64>() <= LIMIT);
        for number in 0..OBJECTS {
            assert_eq!(has(cache, number), cache.entry(object(number).0).exists());
        }
    }

    #[test]
    fn borders_between_parts_count() {
        assert_ne!(key([&b"ab"[..], b"c"]), key([&b"a"[..], b"bc"]));
    }

    #[test]
    fn what_was_used_longest_ago_goes_first() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache_in(folder.path());
        for number in 0..20 {
            put(&cache, number);
            thread::sleep(Duration::from_millis(10));
            assert!(has(&cache, 0));
        }
        assert!(!has(&cache, 1) && has(&cache, 19));
        check(&cache);

        let huge = key([]);
        cache.put(huge, &vec![0; LIMIT as usize]).unwrap();
        assert!(cache.get(huge).is_none() && has(&cache, 19));
    }

    #[test]
    fn a_damaged_entry_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache_in(folder.path());
        for damage in [&[][..], &[0; 100_032]] {
            put(&cache, 1);
            assert!(has(&cache, 1));
            fs::write(cache.entry(object(1).0), damage).unwrap();
            assert!(!has(&cache, 1));
        }
    }

    /// The test runs copies of itself as the writers.
    #[test]
    fn parallel_writers_may_be_killed() {
        const FOLDER: &str = "SELDAG_TEST_CACHE";
        if let Some(folder) = env::var_os(FOLDER) {
            let cache = cache_in(folder);
            for number in (0..OBJECTS).cycle().take(100_000) {
                put(&cache, number);
            }
            return;
        }
        let folder = tempfile::tempdir().unwrap();
        let cache = cache_in(folder.path());
        let mut writer = Command::new(env::current_exe().unwrap());
        writer.arg("parallel_writers").env(FOLDER, folder.path()).stdout(Stdio::null());
        for round in 0..10 {
            let writers = [(); 3].map(|()| writer.spawn().unwrap());
            // Each round waits for another entry, so the writers stop at many places.
            let awaited = cache.entry(object(round * 3).0);
            let _ = fs::remove_file(&awaited);
            while !has(&cache, round * 3) {
                thread::sleep(Duration::from_millis(1));
            }
            for mut writer in writers {
                writer.kill().unwrap();
                assert_eq!(writer.wait().unwrap().code(), None, "a writer failed by itself");
            }
            check(&cache);
        }
    }
}
