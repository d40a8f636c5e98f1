//! Probes of many digests.

use super::Cuckoo;
use super::record::Record;
use super::table::{Place, REACH, SECOND_WINDOW, Table, word};
use crate::arch::{Backend, Job, Kernel, prefetch};
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::storage::Writable;
use crate::batch::pipeline::{Chunk, Place as _, Results};
use crate::hash::Digest;
use crate::kinds::abilities::{Insert, InsertChunk};
use crate::kinds::layout::{Layout, QueryChunk};

/// Whether the compiler makes vectors of a group's arithmetic, and the stack has room for it.
const HAS_VECTORS: bool = cfg!(all(target_arch = "x86_64", not(target_os = "none")));
const GROUP: usize = 32;

impl Table {
    /// How many of a chunk's digests go in groups, whose arithmetic is in loops with no branch.
    #[inline(always)]
    fn grouped(self, chunk: Chunk<'_>) -> usize {
        let suits = HAS_VECTORS && self.is_narrow() && self.windows <= u32::MAX.into();
        usize::from(suits) * (chunk.digests.len() / GROUP * GROUP)
    }

    /// The same table, with the compiler told that it suits groups.
    #[inline(always)]
    fn for_groups(self) -> Self {
        Self {
            windows: u64::from(self.windows as u32),
            width: self.width.min(REACH / 2),
            by_halves: true,
        }
    }

    #[inline(always)]
    fn fetch_group(self, payload: &[u8], digests: Option<&[Digest; GROUP]>) {
        let Some(digests) = digests else { return };
        let mut offsets = [[0; GROUP]; 2];
        for i in 0..GROUP {
            let [first, second] = self.places(digests[i]);
            offsets[0][i] = self.locate(first.window).0;
            offsets[1][i] = self.locate(second.window).0;
        }
        for &offset in offsets.as_flattened() {
            prefetch(payload.as_ptr().wrapping_add(offset as usize));
        }
    }
}

/// Queries (`&[u8]`) or inserts (`&mut [u8]`) for each whole group of a chunk's digests.
struct Groups<'a, P, R> {
    table: Table,
    payload: P,
    chunk: Chunk<'a>,
    results: R,
}

impl Job for Groups<'_, &[u8], &mut [bool]> {
    type Output = Result<()>;

    #[inline(always)]
    fn run(self, _: impl Backend) -> Result<()> {
        let (table, mut payload) = (self.table.for_groups(), self.payload);
        let mut ahead = self.chunk.ahead.as_chunks().0.iter();
        let groups = self.chunk.digests.as_chunks::<GROUP>().0.iter();
        for (digests, results) in groups.zip(self.results.as_chunks_mut::<GROUP>().0) {
            let (mut entries, mut words, mut shifts) =
                ([0; GROUP], [[0; GROUP]; 2], [[0; GROUP]; 2]);
            for i in 0..GROUP {
                let [first, second] = table.places(digests[i]);
                entries[i] = first.entry;
                (words[0][i], shifts[0][i]) = table.locate(first.window);
                (words[1][i], shifts[1][i]) = table.locate(second.window);
            }
            table.fetch_group(payload, ahead.next());
            for offset in words.as_flattened_mut() {
                *offset = word(&mut payload, *offset)?;
            }
            for i in 0..GROUP {
                let bits = [words[0][i] >> shifts[0][i], words[1][i] >> shifts[1][i]];
                results[i] = table.matches(entries[i], bits);
            }
        }
        Ok(())
    }
}

impl<R: Results> Job for Groups<'_, &mut [u8], R> {
    type Output = Result<()>;

    #[inline(always)]
    fn run(mut self, _: impl Backend) -> Result<()> {
        let (table, payload) = (self.table.for_groups(), self.payload);
        let mut ahead = self.chunk.ahead.as_chunks().0.iter();
        for (index, digests) in self.chunk.digests.as_chunks::<GROUP>().0.iter().enumerate() {
            let (mut entries, mut windows) = ([0; GROUP], [[0; GROUP]; 2]);
            for i in 0..GROUP {
                let [first, second] = table.places(digests[i]);
                (entries[i], windows[0][i], windows[1][i]) =
                    (first.entry, first.window, second.window);
            }
            table.fetch_group(payload, ahead.next());
            let results = self.results.places(index * GROUP, GROUP);
            for (i, result) in (0..GROUP).zip(results.ok_or(Error::InvalidBatch)?) {
                let place = |window, entry| Place { window, entry };
                let first = place(windows[0][i], entries[i]);
                let second = place(windows[1][i], entries[i] | SECOND_WINDOW);
                result.put(table.insert(payload, digests[i], [first, second])?);
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn fetch(geometry: &Geometry, payload: &[u8], chunk: Chunk<'_>, index: usize) {
    if let Some(&digest) = chunk.ahead.get(index) {
        let table = Table::of(geometry);
        for place in table.places(digest) {
            prefetch(
                payload
                    .as_ptr()
                    .wrapping_add(table.locate(place.window).0 as usize),
            );
        }
    }
}

impl QueryChunk for Cuckoo {
    fn contains_chunk(
        geometry: &Geometry,
        kernel: Kernel,
        mut payload: &[u8],
        chunk: Chunk<'_>,
        results: &mut [bool],
    ) -> Result<()> {
        let (table, source) = (Table::of(geometry), &mut payload);
        let done = table.grouped(chunk);
        if done > 0 {
            kernel.run(Groups {
                table,
                payload: *source,
                chunk,
                results: &mut *results,
            })?;
            let record = Record::read(source)?;
            if record.stashed > 0 {
                for (&digest, result) in chunk.digests.iter().zip(&mut *results).take(done) {
                    *result |= record.find(source, digest)? != 0;
                }
            }
        }
        for (index, (&digest, result)) in chunk.digests.iter().zip(results).enumerate().skip(done) {
            fetch(geometry, source, chunk, index);
            *result = Self::contains(geometry, kernel, source, digest)?;
        }
        Ok(())
    }
}

impl InsertChunk for Cuckoo {
    fn insert_chunk(
        geometry: &Geometry,
        kernel: Kernel,
        storage: &mut impl Writable,
        chunk: Chunk<'_>,
        mut results: impl Results,
    ) -> Result<()> {
        let table = Table::of(geometry);
        let done = table.grouped(chunk);
        if done > 0 {
            kernel.run(Groups {
                table,
                payload: storage.payload_mut(),
                chunk,
                results: results.after(0),
            })?;
        }
        let chunk = Chunk {
            digests: chunk.digests.get(done..).unwrap_or_default(),
            ahead: chunk.ahead.get(done..).unwrap_or_default(),
        };
        chunk.each(
            storage,
            results.after(done),
            |storage, index| fetch(geometry, storage.payload(), chunk, index),
            |storage, digest| Self::insert(geometry, kernel, storage, digest),
        )
    }
}
