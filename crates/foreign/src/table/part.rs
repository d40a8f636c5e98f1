//! One of a table's filters, whichever engine wrote it.

use std::ops::Range;

use super::file::{File, Handle};
use crate::leveldb::{self, Tail};
use crate::rocksdb::{Layout, TRAILER_BYTES};
use crate::{Error, Info};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// No key went in, as when none has a prefix.
    Empty,
    /// RocksDB's mark for a filter that it could not or need not build.
    Everything,
    RocksDb(Layout),
    /// Holds each way in which the writer may have hashed a key's tail.
    LevelDb(&'static [Tail]),
}

/// One filter, by its place in the file.
#[derive(Debug)]
pub struct Part {
    pub place: Range<usize>,
    pub kind: Kind,
}

impl Part {
    pub fn full(file: &File, handle: Handle) -> Result<Self, Error> {
        let place = file.filter(handle)?;
        let kind = match &file.blocks[place.clone()] {
            block if block.len() <= TRAILER_BYTES => Kind::Empty,
            [.., 0, _, _, _, _] => Kind::Everything,
            block => Kind::RocksDb(Layout::of(block)?),
        };
        Ok(Self { place, kind })
    }

    fn bits<'a>(&self, file: &'a [u8]) -> &'a [u8] {
        &file[self.place.start..self.place.end - TRAILER_BYTES]
    }

    pub fn contains(&self, file: &[u8], key: &[u8]) -> bool {
        match self.kind {
            Kind::RocksDb(layout) => layout.contains(self.bits(file), key),
            Kind::LevelDb(tails) => tails
                .iter()
                .any(|&tail| self.passes(file, leveldb::hash(key, tail).into())),
            Kind::Empty | Kind::Everything => self.passes(file, 0),
        }
    }

    pub fn passes(&self, file: &[u8], hash: u64) -> bool {
        match self.kind {
            Kind::Empty => false,
            Kind::Everything => true,
            Kind::RocksDb(layout) => layout.passes(self.bits(file), hash),
            Kind::LevelDb(_) => leveldb::may_match(&file[self.place.clone()], hash as u32),
        }
    }

    /// Gives nothing for a filter that answers every key alike.
    pub fn describe(&self, file: &[u8]) -> Option<Info> {
        match self.kind {
            Kind::Empty | Kind::Everything => None,
            Kind::RocksDb(layout) => Some(layout.describe(self.bits(file))),
            Kind::LevelDb(tails) => leveldb::describe(&file[self.place.clone()], tails[0]),
        }
    }
}
