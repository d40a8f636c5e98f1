//! Files on disk. Every allocation here can fail as an error, since C callers cannot catch an abort.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::vec::Vec;

use crate::base::checksum::Crc;
use crate::base::error::{Error, Result};
use crate::base::geometry::addressable;
use crate::base::heap::Heap;
use crate::base::storage::{Readable, Storage, Writable};
use crate::base::types::{AnyHash, AnyKind, HashType, KindType};
use crate::filter::Filter;
use crate::filter::typed::Typed;
use crate::format::header::Header;
use crate::fs::replace;
use crate::hash::Secret;
use crate::kinds::dispatch;

impl<K: KindType, H: HashType> Typed<K, H> {
    /// As [`Filter::load`].
    pub fn load(path: impl AsRef<Path>, secret: Option<&Secret>) -> Result<Filter<Heap, K, H>> {
        Filter::load(path, secret)?.into_typed()
    }
}

impl Filter<Heap> {
    /// Reads a file into the heap and checks it. The memory is allocated only once the header has
    /// passed and the file is known to be that long.
    pub fn load(path: impl AsRef<Path>, secret: Option<&Secret>) -> Result<Self> {
        let mut file = replace::open(path.as_ref(), false)?;
        let mut front = Vec::new();
        read_more(&mut file, &mut front, Header::BYTES)?;
        let header = Header::unlock::<AnyKind, AnyHash>(&front, secret)?;

        let status = file.metadata()?;
        if !status.is_file() {
            // A pipe has no length to check, so memory grows only as bytes arrive.
            let len = addressable(header.file_len())?;
            while front.len() < len {
                let more = front.len().min(len - front.len());
                if read_more(&mut file, &mut front, more)? < more {
                    break;
                }
            }
            return Self::from_bytes(&front, secret);
        }
        if status.len() < header.file_len() {
            return Err(Error::Truncated);
        }
        read_more(
            &mut file,
            &mut front,
            header.payload_start() - Header::BYTES,
        )?;
        let mut heap = Heap::zeroed(addressable(header.payload_len)?)?;
        file.read_exact(heap.payload_mut())?;

        let mut crc = Crc::new();
        crc.update(&front[Header::BYTES..]);
        crc.update(heap.payload());
        if crc.finalize() != header.body_crc {
            return Err(Error::PayloadChecksum);
        }
        dispatch::validate(header.geometry.kind, &header.geometry, &mut heap.payload())?;
        heap.set_metadata(
            front[Header::BYTES..]
                .get(..header.metadata_len.into())
                .ok_or(Error::Truncated)?,
        )?;
        Ok(Self::assemble(header.geometry, header.hasher, heap))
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
