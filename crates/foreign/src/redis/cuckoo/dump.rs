//! The dump of `CF.SCANDUMP`: a header, then each table's slots in chunks.

use bytes::{Buf, BufMut};

use super::{Filter, MAX_BYTES, MAX_TABLES, Result, Shape};
use crate::Error;
use crate::error::require;
use crate::redis::{HEADER_ITERATOR, MAX_CHUNK_BYTES};

const HEADER_BYTES: usize = 38;

fn bad_header() -> Error {
    Error::Malformed("this is no cuckoo filter's header".into())
}

impl Filter {
    /// The first reply of `CF.SCANDUMP`.
    pub fn to_header(&self) -> Vec<u8> {
        let mut header = Vec::with_capacity(HEADER_BYTES);
        header.put_u64_le(self.items);
        header.put_u64_le(self.shape.buckets);
        header.put_u64_le(self.deletes);
        header.put_u64_le(self.tables() as u64);
        header.put_u16_le(self.shape.bucket_size.into());
        header.put_u16_le(self.shape.max_iterations);
        header.put_u16_le(self.shape.expansion);
        header
    }

    /// Starts a filter that waits for its chunks. Their memory is taken as they arrive.
    pub fn from_header(mut header: &[u8]) -> Result<Self> {
        if header.len() != HEADER_BYTES {
            return Err(bad_header());
        }
        let [items, buckets, deletes, tables] = [(); 4].map(|()| header.get_u64_le());
        let [bucket_size, max_iterations, expansion] = [(); 3].map(|()| header.get_u16_le());
        let shape = Shape {
            buckets,
            bucket_size: bucket_size.try_into().map_err(|_| bad_header())?,
            max_iterations,
            expansion,
        };
        if !buckets.is_power_of_two()
            || expansion.count_ones() > 1
            || max_iterations == 0
            || !(1..=MAX_TABLES as u64).contains(&tables)
        {
            return Err(bad_header());
        }
        let slots: Option<u64> = (0..tables as usize).map(|table| shape.slots(table)).sum();
        Ok(Self {
            shape,
            items,
            deletes,
            tables: vec![Vec::new(); tables as usize],
            missing: slots
                .filter(|&all| all <= MAX_BYTES)
                .ok_or_else(bad_header)?,
        })
    }

    /// The table in which the chunk after `iterator` starts, its offset there, and the table's
    /// length when whole.
    fn locate(&self, iterator: i64) -> Option<(usize, usize, usize)> {
        let mut offset = usize::try_from(iterator.checked_sub(HEADER_ITERATOR)?).ok()?;
        for table in 0..self.tables() {
            let length = usize::try_from(self.shape.slots(table)?).ok()?;
            match offset.checked_sub(length) {
                Some(rest) => offset = rest,
                None => return Some((table, offset, length)),
            }
        }
        None
    }

    /// The chunk after `iterator`, and the next iterator. `None` ends the dump.
    pub fn chunk(&self, iterator: i64) -> Option<(i64, &[u8])> {
        let (table, offset, _) = self.locate(iterator)?;
        let rest = self.tables[table].get(offset..)?;
        let data = rest.chunks(MAX_CHUNK_BYTES).next()?;
        Some((iterator + data.len() as i64, data))
    }

    /// The data of every chunk that follows the header.
    pub fn chunks(&self) -> impl Iterator<Item = &[u8]> {
        (self.tables.iter()).flat_map(|table| table.chunks(MAX_CHUNK_BYTES))
    }

    /// Takes the next chunk of the dump, or an earlier one again.
    pub fn load_chunk(&mut self, iterator: i64, data: &[u8]) -> Result<()> {
        let start = iterator.saturating_sub(data.len() as i64);
        let (table, offset, length) = self.locate(start).ok_or(Error::ChunkOutside)?;
        let end = offset + data.len();
        if data.is_empty() || end > length {
            return Err(Error::ChunkTooLong);
        }
        require!(
            (start - HEADER_ITERATOR) as u64 <= self.slots() - self.missing,
            Parameter,
            "a chunk is missing before this one"
        );
        let table = &mut self.tables[table];
        let (again, new) = data.split_at(table.len().min(end) - offset);
        if end > table.capacity() {
            let room = end.saturating_mul(2).min(length) - table.len();
            (table.try_reserve_exact(room)).map_err(|_| Error::OutOfMemory(room as u64))?;
        }
        table[offset..][..again.len()].copy_from_slice(again);
        table.extend_from_slice(new);
        self.missing -= new.len() as u64;
        Ok(())
    }

    /// Makes a filter from a header and the chunks that follow it.
    pub fn from_pieces<'a>(header: &[u8], chunks: impl Iterator<Item = &'a [u8]>) -> Result<Self> {
        let mut filter = Self::from_header(header)?;
        let mut iterator = HEADER_ITERATOR;
        for chunk in chunks {
            iterator += chunk.len() as i64;
            filter.load_chunk(iterator, chunk)?;
        }
        Ok(filter)
    }
}
