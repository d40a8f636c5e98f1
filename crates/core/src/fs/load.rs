//! Files on disk. Every allocation here can fail as an error, since C callers cannot catch an abort.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::vec::Vec;

use crate::base::error::{Error, Result};
use crate::base::geometry::addressable;
use crate::base::heap::Heap;
use crate::base::storage::Storage;
use crate::base::types::{HashType, KindType};
use crate::filter::Filter;
use crate::filter::open::Body;
use crate::format::header::Header;
use crate::fs::replace;
use crate::hash::Secret;

impl Filter<Heap> {
    /// Reads a file into the heap and checks it. The memory is allocated only once the header has
    /// passed and the file is known to be that long.
    pub fn load(path: impl AsRef<Path>, secret: Option<&Secret>) -> Result<Self> {
        let mut file = replace::open(path.as_ref(), false)?;
        let mut front = Vec::new();
        read_more(&mut file, &mut front, Header::BYTES)?;
        let start = front.clone();
        Self::open(&start, secret, |header| {
            let len = addressable(header.file_len())?;
            while front.len() < len {
                let more = front.len().min(len - front.len());
                if read_more(&mut file, &mut front, more)? < more {
                    break;
                }
            }
            let body = Body::of(header, &front, true)?;
            let heap = Heap::copy_of(&body.storage)?;
            Ok(body.map(|_| heap))
        })
    }
}

/// Appends `len` bytes, or as many as are left.
fn read_more(file: &mut File, bytes: &mut Vec<u8>, len: usize) -> Result<usize> {
    bytes
        .try_reserve_exact(len)
        .map_err(|_| Error::OutOfMemory)?;
    Ok(file.take(len as u64).read_to_end(bytes)?)
}

impl<S: Storage, K: KindType, H: HashType> Filter<S, K, H> {
    /// Writes the filter's file, with no second copy in memory.
    pub fn write_to(&self, mut writer: impl Write) -> io::Result<()> {
        self.pieces(&self.header())
            .iter()
            .try_for_each(|piece| writer.write_all(piece))
    }

    /// Writes the filter beside `path`, flushes it to disk and renames it to `path`. A crash
    /// leaves the old file or the new one, and whoever has mapped the old one keeps it. A symbolic
    /// link is followed, the old file's owner and permissions carry over, and a pipe or device is
    /// written to directly.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        replace::replace(path.as_ref(), |file| Ok(self.write_to(file)?))
    }
}
