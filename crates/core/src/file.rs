//! Files on disk. Every allocation here can fail as an error, since C callers cannot catch an abort.
//! Only `std`'s own copy of a very long path is out of reach.

use std::ffi::OsString;
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::vec::Vec;

use crate::checksum::Crc;
use crate::dispatch;
use crate::error::{Error, Result};
use crate::filter::Filter;
use crate::geometry::addressable;
use crate::hash::Secret;
use crate::header::Header;
use crate::heap::Heap;
use crate::storage::{Readable, Storage, Writable};
use crate::typed::Typed;
use crate::types::{AnyHash, AnyKind, HashType, KindType};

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
        let mut file = File::open(path)?;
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
    /// leaves the old file or the new one, and whoever has mapped the old one keeps it. The old
    /// file's permissions carry over; a symbolic link at `path` is replaced, not followed.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let (draft, file) = create_beside(path)?;
        let written = (|| {
            if let Ok(old) = fs::metadata(path) {
                file.set_permissions(old.permissions())?;
            }
            self.write_to(&file)?;
            file.sync_all()?;
            fs::rename(&draft, path)
        })();
        if written.is_err() {
            let _ = fs::remove_file(&draft);
        }
        written?;
        // The file is whole either way. This makes the rename last, where folders can be synced.
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty());
        let _ = File::open(folder.unwrap_or(Path::new("."))).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

/// A new file with a name of its own in the folder of `path`.
fn create_beside(path: &Path) -> Result<(PathBuf, File)> {
    let mut attempt = 0u32;
    loop {
        let mut name = OsString::new();
        name.try_reserve_exact(path.as_os_str().len() + 32)
            .map_err(|_| Error::OutOfMemory)?;
        name.push(path);
        write!(name, ".{}-{attempt}.tmp", std::process::id()).map_err(|_| Error::OutOfMemory)?;
        match File::create_new(&name) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
            file => return Ok((name.into(), file?)),
        }
    }
}
