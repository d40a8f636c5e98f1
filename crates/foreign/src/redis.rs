//! RedisBloom's scalable filter, with the operations behind its `BF.` commands.
//!
//! ```
//! use bloomwire_foreign::redis::{Filter, Layout, Options};
//!
//! let mut filter = Filter::new(Layout::new(Options::default())?)?;
//! assert!(filter.insert(b"ada")?);
//!
//! let mut copy = Filter::new(Layout::from_header(&filter.layout().to_header())?)?;
//! for (iterator, data) in filter.chunks() {
//!     copy.load_chunk(iterator, data)?;
//! }
//! assert!(copy.contains(b"ada"));
//! # Ok::<(), bloomwire_foreign::Error>(())
//! ```

pub mod cuckoo;
mod dump;
mod layout;

use murmur2::murmur64a;

use self::layout::Layer;
pub use self::layout::{Layout, MAX_CAPACITY, MAX_EXPANSION, Options};
use crate::Error;
use crate::bits::Bits;
use crate::error::require;

/// The iterator that `BF.SCANDUMP` returns with the header.
pub const HEADER_ITERATOR: i64 = 1;
const MAX_CHUNK_BYTES: usize = 16 << 20;

#[derive(Clone, Copy)]
struct Hash(u64, u64);

impl Hash {
    fn of(key: &[u8]) -> Self {
        let first = murmur64a(key, 0xc6a4_a793_5bd1_e995);
        Self(first, murmur64a(key, first))
    }

    fn positions(self, layer: &Layer) -> impl Iterator<Item = u64> {
        (0..u64::from(layer.hashes)).map(move |i| {
            layer
                .modulus
                .reduce(self.0.wrapping_add(i.wrapping_mul(self.1)))
        })
    }
}

/// A chain of classic filters. Any call that fails leaves it unchanged.
#[derive(Debug, Clone, PartialEq)]
pub struct Filter {
    layout: Layout,
    /// One for each of the layout's layers.
    arrays: Vec<Bits>,
}

impl Filter {
    /// Allocates a filter with no bits set. If the layout came from a dump, the filter misses that
    /// dump's keys until every chunk is loaded.
    pub fn new(layout: Layout) -> Result<Self, Error> {
        let arrays = layout.layers.iter().map(|layer| Bits::zeroed(layer.bytes));
        Ok(Self {
            arrays: arrays.collect::<Result<_, _>>()?,
            layout,
        })
    }

    /// The figures of `BF.INFO`, and the dump's header.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Whether the key may be present: `BF.EXISTS`.
    pub fn contains(&self, key: &[u8]) -> bool {
        self.has(Hash::of(key))
    }

    fn has(&self, hash: Hash) -> bool {
        let mut newest_first = self.layout.layers.iter().zip(&self.arrays).rev();
        newest_first.any(|(layer, bits)| bits.has(hash.positions(layer)))
    }

    /// Adds a key and tells whether it was new: `BF.ADD`.
    pub fn insert(&mut self, key: &[u8]) -> Result<bool, Error> {
        self.insert_within(key, |_| true)
    }

    /// As [`insert`](Self::insert), but before a layer is added, `may_grow` is asked about its size
    /// in bytes. A refusal gives [`Error::OutOfMemory`].
    pub fn insert_within(
        &mut self,
        key: &[u8],
        may_grow: impl FnOnce(u64) -> bool,
    ) -> Result<bool, Error> {
        let hash = Hash::of(key);
        if self.has(hash) {
            return Ok(false);
        }
        if let Some(layer) = self.layout.next_layer()? {
            if !may_grow(layer.size()) {
                return Err(Error::OutOfMemory(layer.size()));
            }
            self.arrays.push(Bits::zeroed(layer.bytes)?);
            self.layout.layers.push(layer);
        }
        let last = self.arrays.len() - 1;
        let (layer, bits) = (&mut self.layout.layers[last], &mut self.arrays[last]);
        bits.set(hash.positions(layer));
        layer.items += 1;
        Ok(true)
    }

    /// The layer, and the offset in it, at which the chunk after `iterator` starts.
    fn locate(&self, iterator: i64) -> Option<(usize, usize)> {
        let mut offset = usize::try_from(iterator.checked_sub(HEADER_ITERATOR)?).ok()?;
        for (index, bits) in self.arrays.iter().enumerate() {
            match offset.checked_sub(bits.0.len()) {
                Some(rest) => offset = rest,
                None => return Some((index, offset)),
            }
        }
        None
    }

    /// The reply of `BF.SCANDUMP` to a non-zero iterator: the next iterator and up to 16 MiB of
    /// bits. `None` ends the dump.
    pub fn chunk(&self, iterator: i64) -> Option<(i64, &[u8])> {
        let (index, offset) = self.locate(iterator)?;
        let data = self.arrays[index].0[offset..]
            .chunks(MAX_CHUNK_BYTES)
            .next()?;
        Some((iterator + data.len() as i64, data))
    }

    /// Every reply of `BF.SCANDUMP` that follows the header.
    pub fn chunks(&self) -> impl Iterator<Item = (i64, &[u8])> {
        std::iter::successors(self.chunk(HEADER_ITERATOR), |&(next, _)| self.chunk(next))
    }

    /// Overwrites bits with a pair that [`chunk`](Self::chunk) gave: `BF.LOADCHUNK`.
    pub fn load_chunk(&mut self, iterator: i64, data: &[u8]) -> Result<(), Error> {
        let start = iterator.saturating_sub(data.len() as i64);
        require!(
            start >= HEADER_ITERATOR && !data.is_empty(),
            Malformed,
            "a chunk of {} bytes cannot have the iterator {iterator}",
            data.len()
        );
        let (index, offset) = self.locate(start).ok_or(Error::ChunkOutside)?;
        let place = self.arrays[index].0[offset..].get_mut(..data.len());
        place.ok_or(Error::ChunkTooLong)?.copy_from_slice(data);
        Ok(())
    }
}
