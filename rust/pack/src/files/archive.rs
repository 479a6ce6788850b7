//! Reads a pack from a zip archive.

use std::io::{Cursor, Read};

use rayon::prelude::*;
use zip::ZipArchive;

use super::{File, Files, check_entry_count, check_total_size, create_read_error, resolve_pack_paths};
use crate::diagnostic::check_byte_limit;
use crate::{Result, limits};

const CENTRAL_DIRECTORY_SIGNATURE: &[u8] = b"PK\x01\x02";

impl Files {
    pub fn from_zip(name: &str, bytes: &[u8]) -> Result<Self> {
        check_byte_limit(name, bytes.len() as u64, limits::MAX_ZIP_BYTES)?;
        // Count the entries first, because parsing a central directory with millions of them is itself expensive.
        check_entry_count(memchr::memmem::find_iter(bytes, CENTRAL_DIRECTORY_SIGNATURE).count())?;
        let to_zip_error = |cause| create_read_error(format_args!("{name} as a zip"), cause);
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(to_zip_error)?;
        let mut names = Vec::new();
        let mut sizes = Vec::new();
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index).map_err(to_zip_error)?;
            names.push(entry.name().map_err(to_zip_error)?.into_owned());
            sizes.push(entry.size());
        }
        let pack_entries = resolve_pack_paths(&names)?.into_iter().enumerate();
        let pack_entries: Vec<_> = pack_entries.filter_map(|(index, path)| Some((index, path?))).collect();
        check_total_size(pack_entries.iter().map(|&(index, _)| sizes[index]))?;
        let files = pack_entries.into_par_iter().map_with(archive, |archive, (index, path)| {
            let bytes = decompress_entry(archive, index).map_err(|cause| create_read_error(&path, cause))?;
            Ok(File { path, bytes })
        });
        Ok(Self::new(files.collect::<Result<_>>()?))
    }
}

fn decompress_entry(archive: &mut ZipArchive<Cursor<&[u8]>>, index: usize) -> std::io::Result<Vec<u8>> {
    let entry = archive.by_index(index)?;
    let size = entry.size();
    let mut bytes = Vec::with_capacity(size as usize);
    // Requesting one extra byte either reaches the end, which verifies the checksum, or detects a false size.
    if entry.take(size + 1).read_to_end(&mut bytes)? as u64 != size {
        return Err(std::io::Error::other("the decompressed size differs from the declared size"));
    }
    Ok(bytes)
}
