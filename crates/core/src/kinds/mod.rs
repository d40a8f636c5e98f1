//! Each kind turns a digest into positions in a payload. The functions that choose among kinds
//! are always inlined, so a caller that names its kind links that kind alone.

pub(crate) mod blocked;
pub(crate) mod classic;
pub(crate) mod counting;
pub(crate) mod scalable;
pub(crate) mod window;

use crate::storage::Writable;
use crate::{Digest, Error, Geometry, Kernel, Kind, Result};

/// The bytes in a record of layer or ring state.
pub(crate) const RECORD: usize = 64;

/// The high half of the product: `x`, as a fraction of 2^64, scaled to `0..range`.
#[inline(always)]
pub(crate) const fn mulhi(x: u64, range: u64) -> u64 {
    ((x as u128 * range as u128) >> 64) as u64
}

/// A payload to read from: memory, or a device behind a callback.
pub trait Source {
    /// The payload's length.
    fn size(&self) -> u64;

    /// The `N` bytes at `offset`.
    fn read<const N: usize>(&mut self, offset: u64) -> Result<[u8; N]>;

    /// Whether the line at `offset` has all of a digest's bits.
    #[inline(always)]
    fn line_contains(
        &mut self,
        offset: u64,
        digest: Digest,
        hashes: u8,
        kernel: Kernel,
    ) -> Result<bool> {
        Ok(blocked::line_contains(
            &self.read(offset)?,
            digest,
            hashes,
            kernel,
        ))
    }
}

/// The `len` bytes at `offset`, to change.
#[inline(always)]
fn part_mut(bytes: &mut [u8], offset: u64, len: u64) -> Result<&mut [u8]> {
    bytes
        .get_mut(offset as usize..(offset + len) as usize)
        .ok_or(Error::Truncated)
}

impl Source for &[u8] {
    #[inline(always)]
    fn size(&self) -> u64 {
        self.len() as u64
    }

    #[inline(always)]
    fn read<const N: usize>(&mut self, offset: u64) -> Result<[u8; N]> {
        let start = usize::try_from(offset).unwrap_or(usize::MAX);
        let bytes = self.get(start..).and_then(<[u8]>::first_chunk);
        bytes.copied().ok_or(Error::Truncated)
    }

    #[inline(always)]
    fn line_contains(
        &mut self,
        offset: u64,
        digest: Digest,
        hashes: u8,
        kernel: Kernel,
    ) -> Result<bool> {
        let line = self
            .as_chunks()
            .0
            .get((offset / 64) as usize)
            .ok_or(Error::Truncated)?;
        Ok(blocked::line_contains(line, digest, hashes, kernel))
    }
}

/// Writes the state that an empty filter starts from into a payload of zeros.
#[inline(always)]
pub(crate) const fn start(kind: Kind, geometry: &Geometry, payload: &mut [u8]) -> Result<()> {
    match kind {
        Kind::Scalable => attempt!(scalable::Layer::first(geometry)).write(payload),
        _ => Ok(()),
    }
}

/// Checks a geometry, and that a payload's length and state agree with it.
#[inline(always)]
pub(crate) fn validate(kind: Kind, geometry: &Geometry, source: &mut impl Source) -> Result<()> {
    geometry.check_as(kind).map_err(|_| Error::Malformed)?;
    match kind {
        Kind::Scalable => scalable::validate(geometry, source),
        _ if source.size() != geometry.bytes_as(kind) => Err(Error::Malformed),
        Kind::Window => window::validate(geometry, source),
        _ => Ok(()),
    }
}

#[inline(always)]
pub(crate) fn contains(
    kind: Kind,
    geometry: &Geometry,
    kernel: Kernel,
    source: &mut impl Source,
    digest: Digest,
) -> Result<bool> {
    match kind {
        Kind::Blocked => source.line_contains(
            blocked::line_of(digest, geometry) * 64,
            digest,
            geometry.hashes,
            kernel,
        ),
        Kind::Classic => classic::contains(
            source,
            0,
            classic::cells(digest, geometry.cells, geometry.hashes),
        ),
        Kind::Counting => Ok(counting::least(geometry, source, digest)? > 0),
        Kind::Scalable => scalable::contains(source, digest),
        Kind::Window => window::contains(geometry, source, digest),
    }
}

/// Inserts a digest, and says whether it tested absent before.
#[inline(always)]
pub(crate) fn insert(
    kind: Kind,
    geometry: &Geometry,
    kernel: Kernel,
    storage: &mut impl Writable,
    digest: Digest,
) -> Result<bool> {
    match kind {
        Kind::Blocked => blocked::insert(geometry, kernel, storage.payload_mut(), digest),
        Kind::Classic => Ok(classic::insert(
            storage.payload_mut(),
            classic::cells(digest, geometry.cells, geometry.hashes),
        )? > 0),
        Kind::Counting => counting::insert(geometry, storage.payload_mut(), digest),
        Kind::Scalable => scalable::insert(storage, digest),
        Kind::Window => window::insert(geometry, storage.payload_mut(), digest),
    }
}
