//! Keys as digests: hashed on the reading threads, and kept for a second pass.

use anyhow::Result;
use bloomwire::{Digest, Filter, Hasher, Storage};

use crate::input::{Batch, Keys, Options, Source, Stream};
use crate::spool::Spool;

/// Batches of keys, each with its digests.
pub type Hashed = Stream<Vec<Digest>>;

impl Keys {
    /// Starts to read the keys, spelled and hashed as `hasher` says.
    pub fn hashed(&self, hasher: &Hasher) -> Result<Hashed> {
        stream(self.sources(), &self.options, hasher, self.threads())
    }

    /// The same for a query. Domains and addresses come with no digests, since each has several.
    pub fn asked(&self, hasher: &Hasher) -> Result<Hashed> {
        if !hasher.key_type().is_blocklist() {
            return self.hashed(hasher);
        }
        let options = self.options.clone().for_hasher(hasher);
        Stream::new(self.sources(), &options, Some(1), |_, _| Ok(()))
    }
}

/// Starts to read `sources`, spelled and hashed as `hasher` says.
pub fn stream(
    sources: Vec<Source>,
    options: &Options,
    hasher: &Hasher,
    threads: Option<usize>,
) -> Result<Hashed> {
    let (options, hasher) = (options.clone().for_digests(hasher), *hasher);
    Stream::new(sources, &options, threads, move |batch, digests| {
        hash(&hasher, batch, digests)
    })
}

fn hash(hasher: &Hasher, batch: &Batch, digests: &mut Vec<Digest>) -> Result<()> {
    digests.resize(batch.len(), Digest::default());
    batch.digest(hasher, 0, digests)
}

/// Sets `answers` to whether each digest may be in `filter`.
pub fn probe(
    filter: &Filter<impl Storage>,
    digests: &[Digest],
    answers: &mut Vec<bool>,
) -> Result<()> {
    answers.resize(digests.len(), true);
    Ok(filter.contains_batch(digests, answers)?)
}

/// How many digests equal the one before, which for the first is `last`. That then moves on.
pub fn repeats(last: &mut Option<Digest>, digests: &[Digest]) -> usize {
    let [first, rest @ ..] = digests else {
        return 0;
    };
    let before = std::mem::replace(last, digests.last().copied());
    let inside = digests.iter().zip(rest).filter(|(one, next)| one == next);
    usize::from(before == Some(*first)) + inside.count()
}

/// Digests that wait for their filter, which cannot be sized until they are counted.
#[derive(Default)]
pub struct DigestSpool {
    spool: Spool,
    last: Option<Digest>,
    count: u64,
    runs: u64,
}

impl DigestSpool {
    /// One that keeps next to nothing in memory, for when there are many.
    pub fn on_disk() -> Self {
        Self {
            spool: Spool::holding(0),
            ..Self::default()
        }
    }

    pub fn push(&mut self, digests: &[Digest]) -> Result<()> {
        self.count += digests.len() as u64;
        self.runs += (digests.len() - repeats(&mut self.last, digests)) as u64;
        self.spool
            .push(|block| block.extend(digests.iter().flat_map(|digest| digest.to_bytes())))
    }

    /// The number of digests.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The same, with adjacent repeats counted once.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// Reads every digest, a run at a time.
    pub fn for_each(&mut self, mut visit: impl FnMut(&[Digest]) -> Result<()>) -> Result<()> {
        let mut digests = Vec::new();
        self.spool.for_each(|block| {
            digests.clear();
            digests.extend(block.as_chunks().0.iter().copied().map(Digest::from_bytes));
            visit(&digests)
        })
    }
}
