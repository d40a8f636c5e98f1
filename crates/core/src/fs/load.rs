//! Loading and saving. Want of memory for a filter is an error, since C cannot catch an abort.

use std::io::{self, Read, Write};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::base::checksum;
use crate::base::error::{Error, Result};
use crate::base::geometry::addressable;
use crate::base::heap::Heap;
use crate::base::storage::{Readable, Storage, Writable};
use crate::base::types::{HashType, KindType};
use crate::filter::Filter;
use crate::filter::open::Body;
use crate::format::header::Header;
use crate::fs::replace::replace;
use crate::fs::settled::{Start, settled};
use crate::fs::system::{self, Access};
use crate::hash::Secret;

/// How a gzip file starts.
const GZIP: [u8; 2] = [0x1f, 0x8b];
/// The bytes of a stream that memory is taken for before any has arrived.
const FIRST_PIECE: usize = 64 << 10;

impl Filter<Heap> {
    /// Reads a file into the heap and checks it. The file may be compressed with gzip. While keys
    /// are being added to it in place, this waits. A [`Shared`](crate::Shared) filter's file gives
    /// a snapshot.
    pub fn load(path: impl AsRef<Path>, secret: Option<&Secret>) -> Result<Self> {
        let file = system::open(path.as_ref(), Access::Read)?;
        let status = file.metadata()?;
        if !status.is_file() {
            return Self::read_from(file, secret);
        }
        settled(path.as_ref(), &file, |start| {
            Self::read(start, &mut &file, Some(status.len()), secret)
        })
    }

    /// Reads a filter's file, plain or compressed with gzip, from a stream. Memory grows only as
    /// bytes arrive, and nothing after a plain file's end is read.
    pub fn read_from(mut reader: impl Read, secret: Option<&Secret>) -> Result<Self> {
        Self::read(&Start::read(&mut reader)?, &mut reader, None, secret)
    }

    fn read(
        start: &Start,
        rest: &mut dyn Read,
        len: Option<u64>,
        secret: Option<&Secret>,
    ) -> Result<Self> {
        if !start.bytes().starts_with(&GZIP) {
            return Self::read_plain(start, rest, len, secret);
        }
        let mut rest = MultiGzDecoder::new(start.bytes().chain(rest));
        let read = Start::read(&mut rest)
            .and_then(|start| Self::read_plain(&start, &mut rest, None, secret));
        // Only the decoder's own errors have no number.
        read.map_err(|error| {
            if error == Error::Io(0) {
                Error::PayloadChecksum
            } else {
                error
            }
        })
    }

    fn read_plain(
        start: &Start,
        rest: &mut dyn Read,
        len: Option<u64>,
        secret: Option<&Secret>,
    ) -> Result<Self> {
        Self::open(start.bytes(), secret, |header| {
            let (storage, crc) = read_body(header, rest, len)?;
            let crc = (!start.is_live).then_some(crc);
            Ok(Body { storage, crc })
        })
    }
}

/// What follows a header, and its CRC. Memory is taken at once only if the file's `len` is known
/// to be enough.
fn read_body(header: &Header, rest: &mut dyn Read, len: Option<u64>) -> Result<(Heap, u32)> {
    if len.is_some_and(|len| len < header.file_len()) {
        return Err(Error::Truncated);
    }
    let mut front = Heap::zeroed(header.payload_start() - Header::BYTES)?;
    rest.read_exact(front.payload_mut())?;

    let whole = addressable(header.payload_len)?;
    let mut heap = Heap::zeroed(len.map_or(whole.min(FIRST_PIECE), |_| whole))?;
    rest.read_exact(heap.payload_mut())?;
    while let read = heap.payload().len()
        && read < whole
    {
        heap.resize(whole.min(read.saturating_mul(2)))?;
        rest.read_exact(&mut heap.payload_mut()[read..])?;
    }
    heap.set_metadata(&front.payload()[..header.metadata_len.into()])?;
    let crc = checksum::extend(checksum::of(front.payload()), heap.payload());
    Ok((heap, crc))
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
    /// written to directly. A file that is open as a shared filter is [`Error::InUse`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        replace(path.as_ref(), |file| Ok(self.write_to(file)?))
    }
}
