//! A key's value: one filter interface over all three formats.

use std::borrow::Cow;

use bloomwire::{Filter, Kind};
use bloomwire_foreign::Error as Foreign;
use bloomwire_foreign::redis::{HEADER_ITERATOR, cuckoo as cf};

use crate::chain::{self, Chain};
use crate::clock;
use crate::error::{Error, Result};
use crate::file;
use crate::memory::Budget;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Chain,
    File,
    Cf,
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Chain, Self::File, Self::Cf];
}

pub enum Value {
    /// RedisBloom's Bloom filter.
    Chain(Chain),
    /// A Bloomwire filter, of any kind.
    File(Filter),
    /// RedisBloom's cuckoo filter.
    Cf(cf::Filter),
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
            Self::File(_) => Format::File,
            Self::Cf(_) => Format::Cf,
        }
    }

    /// Whether this is a timed filter that does not say what its clock counts.
    pub fn lacks_unit(&self) -> bool {
        matches!(self, Self::File(filter) if clock::lacks_unit(filter))
    }

    /// Whether the filter takes items of this form.
    pub fn check(&self, item: &[u8]) -> Result<()> {
        match self {
            Self::Chain(_) | Self::Cf(_) => Ok(()),
            Self::File(filter) => file::check(filter, item),
        }
    }

    /// Whether the item may be present now.
    pub fn contains(&self, item: &[u8]) -> Result<bool> {
        match self {
            Self::File(filter) => file::contains(filter, item, clock::now(filter)),
            _ => self.holds(item),
        }
    }

    /// The same at the time that the filter was last told, which replicas agree on.
    pub fn holds(&self, item: &[u8]) -> Result<bool> {
        match self {
            Self::Chain(chain) => Ok(chain.contains(item)),
            Self::Cf(filter) => Ok(filter.contains(item)),
            Self::File(filter) => file::contains(filter, item, None),
        }
    }

    /// On an error, nothing has changed.
    pub fn add(&mut self, item: &[u8], budget: Budget) -> Result<Added> {
        match self {
            Self::Chain(chain) => {
                let new = chain.insert_within(item, |bytes| budget.allows(bytes))?;
                Ok(Added { new, changed: new })
            }
            // An elastic or scalable file grows in proportion to what it holds, as a set does, so the
            // server's own check of `maxmemory` is enough.
            Self::File(filter) => {
                let new = file::insert(filter, item)?;
                let changed = new || file::records_repeats(filter);
                Ok(Added { new, changed })
            }
            // The `CF.` commands have their own rules for adding.
            Self::Cf(_) => Err(Error::WrongType),
        }
    }

    /// Removes one copy of an item, and says whether there was one.
    pub fn remove(&mut self, item: &[u8]) -> Result<bool> {
        match self {
            Self::Chain(_) => Err(Error::Text("ERR a BF filter cannot remove items")),
            Self::Cf(filter) => Ok(filter.remove(item)?),
            Self::File(filter) => {
                let removed = filter.remove(file::digest(filter, item)?);
                removed.map_err(file::refusal(filter, "remove items"))
            }
        }
    }

    pub fn count(&self, item: &[u8]) -> Result<u64> {
        match self {
            Self::Chain(_) => Err(Error::WrongType),
            Self::Cf(filter) => Ok(filter.count(item)?),
            Self::File(filter) => {
                let count = filter.count(file::digest(filter, item)?);
                Ok(count.map_err(file::refusal(filter, "count items"))?.into())
            }
        }
    }

    pub fn capacity(&self) -> u64 {
        match self {
            Self::Chain(chain) => chain.layout().capacity(),
            Self::Cf(filter) => filter.slots(),
            Self::File(filter) => filter.geometry().capacity(),
        }
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Chain(chain) => chain.layout().size(),
            Self::Cf(filter) => filter.size(),
            Self::File(filter) => filter.file_len() as u64,
        }
    }

    pub fn layers(&self) -> u64 {
        match self {
            Self::Chain(chain) => chain.layout().layers() as u64,
            Self::Cf(filter) => filter.tables() as u64,
            Self::File(filter) => filter.layers() as u64,
        }
    }

    pub fn items(&self) -> u64 {
        match self {
            Self::Chain(chain) => chain.layout().items(),
            Self::Cf(filter) => filter.items(),
            Self::File(filter) => filter.estimated_keys().round() as u64,
        }
    }

    /// `None` if the filter does not grow. Clients expect an integer, so a fraction is rounded up.
    pub fn expansion(&self) -> Option<u32> {
        match self {
            Self::Chain(chain) => chain.layout().expansion(),
            Self::Cf(filter) => Some(filter.shape().expansion.into()).filter(|&rate| rate > 0),
            Self::File(filter) => {
                matches!(filter.geometry().kind(), Kind::Elastic | Kind::Scalable).then_some(2)
            }
        }
    }

    /// The chunk of the dump that follows `iterator`, or `None` at the end. A file is one chunk,
    /// so that its checksum holds even if it changes between calls.
    pub fn chunk(&self, iterator: i64) -> Result<Option<Chunk<'_>>> {
        Ok(match (self, iterator) {
            (Self::Chain(chain), 0) => Some((HEADER_ITERATOR, chain.layout().to_header().into())),
            (Self::Chain(chain), _) => chain
                .chunk(iterator)
                .map(|(next, data)| (next, data.into())),
            (Self::Cf(filter), 0) => Some((HEADER_ITERATOR, filter.to_header().into())),
            (Self::Cf(filter), _) => filter
                .chunk(iterator)
                .map(|(next, data)| (next, data.into())),
            (Self::File(filter), 0) => Some((HEADER_ITERATOR, filter.to_bytes()?.into())),
            (Self::File(_), _) => None,
        })
    }

    /// Takes a later chunk of a dump.
    pub fn load_chunk(&mut self, iterator: i64, data: &[u8]) -> Result<()> {
        match self {
            Self::Chain(chain) => Ok(chain.load_chunk(iterator, data)?),
            Self::Cf(filter) => match filter.load_chunk(iterator, data) {
                Err(Foreign::ChunkOutside | Foreign::ChunkTooLong) => {
                    Err(Error::Text("Couldn't load chunk!"))
                }
                other => Ok(other?),
            },
            Self::File(_) => Err(Error::Exists),
        }
    }

    /// Gives the filter's whole state in pieces, none of them empty, with no second copy.
    pub fn for_each_piece(&self, mut take: impl FnMut(&[u8])) {
        match self {
            Self::Chain(chain) => {
                take(&chain.layout().to_header());
                chain.chunks().for_each(|(_, data)| take(data));
            }
            Self::Cf(filter) => {
                take(&filter.to_header());
                filter.chunks().for_each(take);
            }
            Self::File(filter) => file::for_each_piece(filter, take),
        }
    }

    /// Checks and joins what `for_each_piece` gave. Allocates about as much as the pieces hold.
    pub fn from_pieces(format: Format, pieces: Vec<impl AsRef<[u8]>>) -> Result<Self> {
        match format {
            Format::Chain => chain::from_pieces(&pieces).map(Self::Chain),
            Format::Cf => {
                let mut pieces = pieces.iter().map(AsRef::as_ref);
                let header = pieces.next().unwrap_or_default();
                Ok(Self::Cf(cf::Filter::from_pieces(header, pieces)?))
            }
            Format::File => file::from_pieces(pieces).map(Self::File),
        }
    }

    /// A copy, or an error where `clone` would end the server for want of memory.
    pub fn try_clone(&self) -> Result<Self> {
        match self {
            Self::Chain(chain) => chain::try_clone(chain).map(Self::Chain),
            Self::Cf(filter) => Ok(Self::Cf(cf::Filter::from_pieces(
                &filter.to_header(),
                filter.chunks(),
            )?)),
            Self::File(filter) => Ok(Self::File(filter.to_heap()?)),
        }
    }
}
