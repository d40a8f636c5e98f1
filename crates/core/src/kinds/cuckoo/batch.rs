//! Probes of many digests.

use super::Cuckoo;
use super::record::Record;
use super::table::{Table, word};
use crate::arch::{Backend, Job, Kernel, prefetch};
use crate::base::error::Result;
use crate::base::geometry::Geometry;
use crate::base::storage::Writable;
use crate::batch::pipeline::{Chunk, Results};
use crate::kinds::abilities::{Insert, InsertChunk};
use crate::kinds::layout::{Layout, QueryChunk};

/// Whether the compiler makes vectors of `Queries`, and the stack has room for its arrays.
const HAS_VECTORS: bool = cfg!(all(target_arch = "x86_64", not(target_os = "none")));
const GROUP: usize = 32;

/// Looks in a narrow table for each whole group of digests. Arithmetic and reads take turns, so
/// that the arithmetic is in loops with no branch.
struct Queries<'a> {
    table: Table,
    payload: &'a [u8],
    chunk: Chunk<'a>,
    results: &'a mut [bool],
}

impl Job for Queries<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run(self, _: impl Backend) -> Result<()> {
        let Self {
            mut payload, chunk, ..
        } = self;
        let table = Table {
            by_halves: true,
            windows: u64::from(self.table.windows as u32),
            ..self.table
        };
        let mut ahead = chunk.ahead.as_chunks::<GROUP>().0.iter();
        let groups = chunk.digests.as_chunks::<GROUP>().0.iter();
        for (digests, results) in groups.zip(self.results.as_chunks_mut::<GROUP>().0) {
            let (mut entries, mut words, mut shifts) =
                ([0; GROUP], [[0; GROUP]; 2], [[0; GROUP]; 2]);
            for i in 0..GROUP {
                let [first, second] = table.places(digests[i]);
                entries[i] = first.entry;
                (words[0][i], shifts[0][i]) = table.locate(first.window);
                (words[1][i], shifts[1][i]) = table.locate(second.window);
            }
            if let Some(digests) = ahead.next() {
                let mut later = [[0; GROUP]; 2];
                for i in 0..GROUP {
                    let [first, second] = table.places(digests[i]);
                    later[0][i] = table.locate(first.window).0;
                    later[1][i] = table.locate(second.window).0;
                }
                for &offset in later.as_flattened() {
                    prefetch(payload.as_ptr().wrapping_add(offset as usize));
                }
            }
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
        let mut done = 0;
        if HAS_VECTORS && table.is_narrow() && table.windows <= u32::MAX.into() {
            done = chunk.digests.len() / GROUP * GROUP;
            kernel.run(Queries {
                table,
                payload: source,
                chunk,
                results,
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
        results: impl Results,
    ) -> Result<()> {
        chunk.each(
            storage,
            results,
            |storage, index| fetch(geometry, storage.payload(), chunk, index),
            |storage, digest| Self::insert(geometry, kernel, storage, digest),
        )
    }
}
