//! Makes RedisBloom's filter, a chain of layers, within the server's memory.

pub use bloomwire_foreign::redis::Filter as Chain;
use bloomwire_foreign::redis::{HEADER_ITERATOR, Layout, Options};

use crate::error::{Error, Result};
use crate::memory::Budget;

fn allocate(layout: Layout, budget: Budget) -> Result<Chain> {
    budget.require(layout.size())?;
    Ok(Chain::new(layout)?)
}

pub fn new(options: Options, budget: Budget) -> Result<Chain> {
    allocate(Layout::new(options)?, budget)
}

/// Starts a chain from the header of a dump. Every bit is set until its chunk arrives, so a load
/// that is under way or was cut short answers "maybe" and misses none of the dump's keys.
pub fn from_header(header: &[u8], budget: Budget) -> Result<Chain> {
    static ONES: [u8; 4096] = [0xff; _];
    let mut chain = allocate(Layout::from_header(header)?, budget)?;
    let mut iterator = HEADER_ITERATOR;
    while let Some((_, rest)) = chain.chunk(iterator) {
        let ones = &ONES[..rest.len().min(ONES.len())];
        iterator += ones.len() as i64;
        chain.load_chunk(iterator, ones)?;
    }
    Ok(chain)
}

/// Makes a chain from a whole dump: its header, then its chunks in order.
pub fn from_pieces(pieces: &[impl AsRef<[u8]>]) -> Result<Chain> {
    let incomplete = Error::Text("the chunks do not add up to the size in the header");
    let [header, chunks @ ..] = pieces else {
        return Err(incomplete);
    };
    let (header, chunks) = (header.as_ref(), chunks.iter().map(AsRef::as_ref));
    let layout = Layout::from_header(header)?;
    // The size also counts some overhead for each layer, which the header's length bounds. This
    // keeps the allocation in proportion to the data; the exact check comes last.
    let held: usize = chunks.clone().map(<[u8]>::len).sum();
    if layout.size() > (held + 2 * header.len()) as u64 {
        return Err(incomplete);
    }
    let mut chain = Chain::new(layout)?;
    let mut iterator = HEADER_ITERATOR;
    for chunk in chunks {
        iterator += chunk.len() as i64;
        chain.load_chunk(iterator, chunk)?;
    }
    match chain.chunk(iterator) {
        Some(_) => Err(incomplete),
        None => Ok(chain),
    }
}

pub fn try_clone(chain: &Chain) -> Result<Chain> {
    let mut copy = Chain::new(chain.layout().clone())?;
    for (iterator, data) in chain.chunks() {
        copy.load_chunk(iterator, data)?;
    }
    Ok(copy)
}
