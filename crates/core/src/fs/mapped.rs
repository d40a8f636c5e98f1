//! Filters queried in a mapped file.

#![allow(unsafe_code)]

use core::ops::Range;
use std::fs::File;
use std::path::Path;

use memmap2::{Mmap, MmapOptions};

use crate::base::error::{Error, Result};
use crate::base::geometry::addressable;
use crate::base::storage::{Readable, View};
use crate::filter::Filter;
use crate::filter::open::Body;
use crate::format::header::Header;
use crate::fs::settled::{Start, settled};
use crate::fs::system::{self, Access};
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
    /// Nothing but this library may write to the file or shorten it while the filter lives.
    /// [`save`](Filter::save) leaves a mapped file as it was, and keys that are added in place
    /// appear in it.
    pub unsafe fn map(path: impl AsRef<Path>, secret: Option<&Secret>) -> Result<Self> {
        // SAFETY: the caller's promise is passed on.
        unsafe { Self::map_path(path.as_ref(), secret, true) }
    }

    /// Like [`map`](Self::map), without reading the bits: the payload's CRC is not checked, so
    /// damage there can make a stored key test absent.
    ///
    /// # Safety
    ///
    /// As for [`map`](Self::map).
    pub unsafe fn map_unverified(path: impl AsRef<Path>, secret: Option<&Secret>) -> Result<Self> {
        // SAFETY: the caller's promise is passed on.
        unsafe { Self::map_path(path.as_ref(), secret, false) }
    }

    unsafe fn map_path(path: &Path, secret: Option<&Secret>, verify: bool) -> Result<Self> {
        let file = system::open(path, Access::Read)?;
        // SAFETY: the caller's promise is passed on.
        settled(path, &file, |start| unsafe {
            Self::map_file(&file, start, secret, verify)
        })
    }

    /// # Safety
    ///
    /// As for [`map`](Self::map).
    pub(crate) unsafe fn map_file(
        file: &File,
        start: &Start,
        secret: Option<&Secret>,
        verify: bool,
    ) -> Result<Self> {
        Self::open(start.bytes(), secret, |header| {
            let len = whole_len(file, header)?;
            // SAFETY: the caller lets nothing shorten the file, or do more to it than set bits.
            let map = unsafe { MmapOptions::new().len(len).map(file) }?;
            let crc = Body::of(header, &map, verify && !start.is_live)?.crc;
            #[cfg(windows)]
            let map = Map::new(map);
            let storage = Mapped {
                map,
                payload: header.payload_start()..len,
                metadata_len: header.metadata_len.into(),
            };
            Ok(Body { storage, crc })
        })
    }
}

/// As [`Filter::map`], or with no `verify` as [`Filter::map_unverified`], for a caller that has
/// opened `path` as `file` and mapped it as `bytes` itself.
pub fn view_in<'a>(
    path: &Path,
    file: &File,
    bytes: &'a [u8],
    secret: Option<&Secret>,
    verify: bool,
) -> Result<Filter<View<'a>>> {
    settled(path, file, |start| {
        Filter::open(start.bytes(), secret, |header| {
            whole_len(file, header)?;
            Body::of(header, bytes, verify && !start.is_live)
        })
    })
}

/// The length of the header's filter, if the file has all of it.
fn whole_len(file: &File, header: &Header) -> Result<usize> {
    match file.metadata()?.len() < header.file_len() {
        true => Err(Error::Truncated),
        false => addressable(header.file_len()),
    }
}
