//! A key's value: one filter interface over both formats.

use std::borrow::Cow;

use bloomwire_foreign::redis::HEADER_ITERATOR;

use crate::chain::{self, Chain};
use crate::error::Result;
use crate::memory::Budget;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Chain,
}

impl Format {
    pub const ALL: [Self; 1] = [Self::Chain];
}

pub enum Value {
    /// RedisBloom's filter.
    Chain(Chain),
}

/// What adding an item did.
pub struct Added {
    pub new: bool,
    /// Some kinds of filter also record an item that they have seen.
    pub changed: bool,
}

/// A reply of `BF.SCANDUMP`: the next iterator, and data.
pub type Chunk<'a> = (i64, Cow<'a, [u8]>);

impl Value {
    pub fn format(&self) -> Format {
        match self {
            Self::Chain(_) => Format::Chain,
        }
    }

    pub fn contains(&self, item: &[u8]) -> Result<bool> {
        match self {
            Self::Chain(chain) => Ok(chain.contains(item)),
        }
    }

    /// On an error, nothing has changed.
    pub fn add(&mut self, item: &[u8], budget: Budget) -> Result<Added> {
        match self {
            Self::Chain(chain) => {
                let new = chain.insert_within(item, |bytes| budget.allows(bytes))?;
                Ok(Added { new, changed: new })
            }
        }
    }

    pub fn capacity(&self) -> u64 {
        match self {
            Self::Chain(chain) => chain.layout().capacity(),
        }
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Chain(chain) => chain.layout().size(),
        }
    }

    pub fn layers(&self) -> u64 {
        match self {
            Self::Chain(chain) => chain.layout().layers() as u64,
        }
    }

    pub fn items(&self) -> u64 {
        match self {
            Self::Chain(chain) => chain.layout().items(),
        }
    }

    /// `None` if the filter does not grow.
    pub fn expansion(&self) -> Option<u32> {
        match self {
            Self::Chain(chain) => chain.layout().expansion(),
        }
    }

    /// The chunk of the dump that follows `iterator`, or `None` at the end.
    pub fn chunk(&self, iterator: i64) -> Result<Option<Chunk<'_>>> {
        Ok(match (self, iterator) {
            (Self::Chain(chain), 0) => Some((HEADER_ITERATOR, chain.layout().to_header().into())),
            (Self::Chain(chain), _) => chain
                .chunk(iterator)
                .map(|(next, data)| (next, data.into())),
        })
    }

    /// Starts a filter from the first chunk of a dump.
    pub fn from_first_chunk(data: &[u8], budget: Budget) -> Result<Self> {
        chain::from_header(data, budget).map(Self::Chain)
    }

    /// Takes a later chunk of a dump.
    pub fn load_chunk(&mut self, iterator: i64, data: &[u8]) -> Result<()> {
        match self {
            Self::Chain(chain) => Ok(chain.load_chunk(iterator, data)?),
        }
    }

    /// Gives the filter's whole state in pieces, none of them empty, without copying its bits.
    pub fn for_each_piece(&self, mut take: impl FnMut(&[u8])) {
        match self {
            Self::Chain(chain) => {
                take(&chain.layout().to_header());
                chain.chunks().for_each(|(_, data)| take(data));
            }
        }
    }

    /// Checks and joins what `for_each_piece` gave. Allocates about as much as the pieces hold.
    pub fn from_pieces(format: Format, pieces: &[&[u8]]) -> Result<Self> {
        match format {
            Format::Chain => chain::from_pieces(pieces).map(Self::Chain),
        }
    }

    /// A copy, or an error where `clone` would end the server for want of memory.
    pub fn try_clone(&self) -> Result<Self> {
        let mut iterator = HEADER_ITERATOR;
        let (_, first) = self.chunk(0)?.expect("every dump has a first chunk");
        let mut copy = Self::from_first_chunk(&first, Budget::UNLIMITED)?;
        while let Some((next, data)) = self.chunk(iterator)? {
            copy.load_chunk(next, &data)?;
            iterator = next;
        }
        Ok(copy)
    }
}
