//! The exact answers that a replay is judged by, in bounded memory.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hasher};

use anyhow::Result;
use bloomwire::Digest;

use crate::digests::DigestSpool;
use crate::spool::KeySpool;
use crate::terminal::Progress;

/// The stored digests held at a time, which take 36 MiB.
const HELD: u64 = 3_000_000;

/// What a perfect filter would know. Keys count as equal if their 64-bit digests are.
#[derive(Debug, PartialEq)]
pub struct Census {
    /// The distinct stored digests.
    pub distinct: u64,
    /// The queries whose digest is stored.
    pub matches: u64,
}

impl Census {
    pub fn of(
        hasher: &bloomwire::Hasher,
        stored: &mut KeySpool,
        log: &mut KeySpool,
    ) -> Result<Self> {
        let hash = |keys: &mut KeySpool| -> Result<DigestSpool> {
            let (mut spool, mut digests) = (DigestSpool::default(), Vec::new());
            keys.for_each(|keys| {
                digests.resize(keys.len(), Digest::default());
                hasher.digest_batch(keys, &mut digests)?;
                spool.push(&digests)
            })?;
            Ok(spool)
        };
        let (stored, queries) = (&mut hash(stored)?, &mut hash(log)?);
        let parts = stored.runs().div_ceil(HELD).next_power_of_two();
        Self::in_parts(stored, queries, parts)
    }

    /// Makes one pass for each of `parts` shares of the digests, which must be a power of two.
    fn in_parts(stored: &mut DigestSpool, queries: &mut DigestSpool, parts: u64) -> Result<Self> {
        let mut census = Self {
            distinct: 0,
            matches: 0,
        };
        let mut set = HashSet::<u64, BuildHasherDefault<Unchanged>>::default();
        set.reserve((stored.runs() / parts) as usize);
        let mut progress = Progress::steps("matching", parts * (stored.count() + queries.count()));
        for part in 0..parts {
            // The table finds a place by a number's lowest and highest bits, so those stay random.
            let share = |digest: &Digest| {
                let number = u64::from_le_bytes(digest.to_bytes());
                ((number >> 32) & (parts - 1) == part).then_some(number)
            };
            set.clear();
            stored.for_each(|digests| {
                progress.advance(digests.len() as u64);
                set.extend(digests.iter().filter_map(share));
                Ok(())
            })?;
            census.distinct += set.len() as u64;
            queries.for_each(|digests| {
                progress.advance(digests.len() as u64);
                let found = digests
                    .iter()
                    .filter_map(share)
                    .filter(|number| set.contains(number));
                census.matches += found.count() as u64;
                Ok(())
            })?;
        }
        Ok(census)
    }
}

/// Digests need no second hashing.
#[derive(Default)]
struct Unchanged(u64);

impl Hasher for Unchanged {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |state, &byte| {
            state.rotate_left(8) ^ u64::from(byte)
        });
    }

    fn write_u64(&mut self, number: u64) {
        self.0 = number;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spool(keys: impl Iterator<Item = u64>) -> DigestSpool {
        let digest = |key| bloomwire::Hasher::default().digest(key).unwrap();
        let mut spool = DigestSpool::default();
        spool.push(&keys.map(digest).collect::<Vec<_>>()).unwrap();
        spool
    }

    #[test]
    fn the_counts_do_not_depend_on_the_passes() {
        let mut stored = spool((0..1000).chain(0..500));
        let mut queries = spool((900..2000).chain([7, 7]));
        for parts in [1, 2, 16] {
            let census = Census::in_parts(&mut stored, &mut queries, parts).unwrap();
            assert_eq!(
                census,
                Census {
                    distinct: 1000,
                    matches: 102
                }
            );
        }
    }
}
