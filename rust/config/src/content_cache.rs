//! A directory of compilation results, keyed by their input. A failure of any kind only costs a recompilation.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use xxhash_rust::xxh3::xxh3_128;

const CHECKSUM_BYTES: usize = size_of::<u128>();

/// Each entry is a file that is named after the hash of its input, and holds a checksum followed by the result.
pub struct ContentCache {
    directory: PathBuf,
}

impl ContentCache {
    /// Opens `directory`, and deletes its least recently used entries until at most `max_bytes` remain.
    pub fn open(directory: PathBuf, max_bytes: u64) -> Self {
        let entries = fs::read_dir(&directory).into_iter().flatten().flatten();
        let mut entries: Vec<_> =
            entries.filter_map(|entry| Some((entry.metadata().ok()?, entry.path()))).collect();
        entries.sort_by_key(|(metadata, _)| Reverse(metadata.modified().ok()));
        let mut total_bytes = 0;
        for (metadata, path) in entries {
            total_bytes += metadata.len();
            if total_bytes > max_bytes {
                _ = fs::remove_file(path);
            }
        }
        Self { directory }
    }

    /// Returns the stored result for `input`. If there is no intact one, stores and returns that of `compute`.
    pub fn get_or_compute<Error>(
        &self,
        input: &[u8],
        compute: impl FnOnce() -> Result<Vec<u8>, Error>,
    ) -> Result<Vec<u8>, Error> {
        let path = self.directory.join(format!("{:032x}", xxh3_128(input)));
        if let Ok(mut contents) = fs::read(&path)
            && let Some((checksum, result)) = contents.split_first_chunk()
            && u128::from_le_bytes(*checksum) == xxh3_128(result)
        {
            _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
            return Ok(contents.split_off(CHECKSUM_BYTES));
        }
        let result = compute()?;
        _ = self.write_entry(path, &result);
        Ok(result)
    }

    fn write_entry(&self, path: PathBuf, result: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.directory)?;
        let mut file = File::create(path)?;
        file.write_all(&xxh3_128(result).to_le_bytes())?;
        file.write_all(result)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// Returns the cached result for `input`, or else `fallback`.
    fn get_result(cache: &ContentCache, input: &str, fallback: &str) -> String {
        String::from_utf8(cache.get_or_compute(input.as_bytes(), || Ok::<_, ()>(fallback.into())).unwrap())
            .unwrap()
    }

    fn list_entries(cache: &ContentCache) -> Vec<PathBuf> {
        fs::read_dir(&cache.directory).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    #[test]
    fn computes_each_input_once() {
        let directory = tempfile::tempdir().unwrap();
        let cache = ContentCache::open(directory.path().join("cache"), u64::MAX);
        let results =
            [("a", "1"), ("b", "2"), ("a", "3")].map(|(input, fallback)| get_result(&cache, input, fallback));
        assert_eq!(results, ["1", "2", "1"]);
    }

    #[test]
    fn recomputes_damaged_entry() {
        let directory = tempfile::tempdir().unwrap();
        let cache = ContentCache::open(directory.path().into(), u64::MAX);
        get_result(&cache, "a", "first");
        let path = &list_entries(&cache)[0];
        let intact = fs::read(path).unwrap();
        for damaged in [&[][..], &intact[..intact.len() - 1], &[&intact[..CHECKSUM_BYTES], b"worst"].concat()]
        {
            fs::write(path, damaged).unwrap();
            assert_eq!(get_result(&cache, "a", "second"), "second");
        }
    }

    #[test]
    fn computes_without_writable_directory() {
        let file = tempfile::NamedTempFile::new().unwrap();
        assert_eq!(get_result(&ContentCache::open(file.path().into(), u64::MAX), "a", "1"), "1");
    }

    #[test]
    fn evicts_least_recently_used_entry() {
        let directory = tempfile::tempdir().unwrap();
        let cache = ContentCache::open(directory.path().into(), u64::MAX);
        get_result(&cache, "a", "1");
        get_result(&cache, "b", "2");
        for path in list_entries(&cache) {
            File::options()
                .write(true)
                .open(path)
                .unwrap()
                .set_modified(SystemTime::now() - Duration::from_hours(1))
                .unwrap();
        }
        get_result(&cache, "a", "3");
        let cache = ContentCache::open(directory.path().into(), CHECKSUM_BYTES as u64 + 1);
        assert_eq!([get_result(&cache, "a", "4"), get_result(&cache, "b", "5")], ["1", "5"]);
    }
}
