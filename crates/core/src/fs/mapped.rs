//! Filters queried in a mapped file.

#![allow(unsafe_code)]

use core::ops::Range;
use std::path::Path;

use memmap2::Mmap;

use crate::base::error::Result;
use crate::base::storage::Readable;
use crate::base::types::{AnyHash, AnyKind};
use crate::filter::Filter;
use crate::filter::open::{Body, TypedDraft, open};
use crate::format::header::Header;
use crate::fs::replace;
use crate::hash::Secret;

#[cfg(not(windows))]
type Map = Mmap;
/// A map is larger on Windows, and a C handle has no room for it.
#[cfg(windows)]
type Map = alloc::boxed::Box<Mmap>;

/// A file mapped read-only.
#[derive(Debug)]
pub struct Mapped {
    map: Map,
    payload: Range<usize>,
    metadata_len: usize,
}

impl Readable for Mapped {
    #[inline(always)]
    fn payload(&self) -> &[u8] {
        self.map.get(self.payload.clone()).unwrap_or_default()
    }

    fn metadata(&self) -> &[u8] {
        self.map
            .get(Header::BYTES..Header::BYTES + self.metadata_len)
            .unwrap_or_default()
    }
}

impl Filter<Mapped> {
    /// Maps a file and checks it. Processes that map one file share its memory.
    /// [`into_typed`](Filter::into_typed) makes it a typed filter.
    ///
    /// # Safety
    ///
    /// Nothing may write to the file or shorten it while the filter lives. Replacing it by a
    /// rename, as [`save`](Filter::save) does, is safe.
    pub unsafe fn map(path: impl AsRef<Path>, secret: Option<&Secret>) -> Result<Self> {
        // SAFETY: the caller keeps the file unchanged.
        Self::in_map(
            unsafe { Mmap::map(&replace::open(path.as_ref(), false)?) }?,
            secret,
            true,
        )
    }

    /// Like [`map`](Self::map), without reading the bits: the payload's CRC is not checked, so
    /// damage there can make a stored key test absent.
    ///
    /// # Safety
    ///
    /// As for [`map`](Self::map).
    pub unsafe fn map_unverified(path: impl AsRef<Path>, secret: Option<&Secret>) -> Result<Self> {
        // SAFETY: the caller keeps the file unchanged.
        Self::in_map(
            unsafe { Mmap::map(&replace::open(path.as_ref(), false)?) }?,
            secret,
            false,
        )
    }

    fn in_map(map: Mmap, secret: Option<&Secret>, verify: bool) -> Result<Self> {
        let (header, _) = open(
            &map,
            secret,
            TypedDraft::<AnyKind, AnyHash>::hold,
            |header| Body::of(header, &map, verify),
        )?;
        let payload = header.payload_start()..header.file_len() as usize;
        #[cfg(windows)]
        let map = Map::new(map);
        Ok(Self::assemble(
            header.geometry,
            header.hasher,
            Mapped {
                map,
                payload,
                metadata_len: header.metadata_len.into(),
            },
        ))
    }
}
