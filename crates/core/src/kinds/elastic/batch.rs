//! Many keys at a time.

use super::table::Table;
use super::{Add, Elastic};
use crate::arch::{Backend, Job, Kernel};
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::storage::Writable;
use crate::batch::pipeline::{CACHED_BYTES, Chunk, Place, Results};
use crate::hash::Digest;
use crate::kinds::abilities::InsertChunk;
use crate::kinds::layout::QueryChunk;

/// How many keys ahead of an insert its block is fetched.
const LEAD: usize = 8;

struct Queries<'a>(Table, &'a [u8], Chunk<'a>, &'a mut [bool]);

impl Job for Queries<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run(self, cpu: impl Backend) -> Result<()> {
        let Self(table, payload, chunk, results) = self;
        let mut ahead = chunk.ahead.chunks(64);
        for (digests, results) in chunk.digests.chunks(64).zip(results.chunks_mut(64)) {
            let ahead = ahead.next().unwrap_or_default();
            table.contains_each(cpu, payload, Chunk { digests, ahead }, results)?;
        }
        for later in ahead.flatten() {
            table.fetch(&payload, later.0);
        }
        Ok(())
    }
}

impl QueryChunk for Elastic {
    fn contains_chunk(
        geometry: &Geometry,
        kernel: Kernel,
        mut payload: &[u8],
        chunk: Chunk<'_>,
        results: &mut [bool],
    ) -> Result<()> {
        kernel.run(Queries(
            Table::read(geometry, &mut payload)?,
            payload,
            chunk,
            results,
        ))
    }
}

struct Inserts<'a, W, R>(&'a Geometry, &'a mut W, &'a [Digest], R);

impl<W: Writable, R: Results> Job for Inserts<'_, W, R> {
    type Output = Result<()>;

    /// The table grows during a batch, so this does its own fetching.
    #[inline(always)]
    fn run(self, cpu: impl Backend) -> Result<()> {
        let Self(geometry, storage, digests, mut results) = self;
        let places = results
            .places(0, digests.len())
            .ok_or(Error::InvalidBatch)?;
        for (index, (&digest, place)) in digests.iter().zip(places).enumerate() {
            let payload = &mut storage.payload();
            if let Some(later) = digests.get(index + LEAD)
                && payload.len() as u64 > CACHED_BYTES
            {
                Table::read(geometry, payload)?.fetch_block(payload, later.0);
            }
            place.put(Add(geometry, storage, digest).run(cpu)?);
        }
        Ok(())
    }
}

impl InsertChunk for Elastic {
    fn insert_chunk(
        geometry: &Geometry,
        kernel: Kernel,
        storage: &mut impl Writable,
        chunk: Chunk<'_>,
        results: impl Results,
    ) -> Result<()> {
        kernel.run(Inserts(geometry, storage, chunk.digests, results))
    }
}
