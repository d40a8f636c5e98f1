//! The making of one part, as steps that separate machines can take.

use alloc::vec::Vec;

use super::memory::{refill, reserve};
use super::piece::{self, Piece, Solving};
use super::shard::{Shard, Solver};
use super::sort::Sorter;
use super::writer::Writer;
use crate::arch::Kernel;
use crate::base::checksum;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, addressable};
use crate::base::heap::Heap;
use crate::base::sizing::check_rate;
use crate::base::storage::{Readable, Storage, Writable};
use crate::filter::Filter;
use crate::hash::Digest;
use crate::kinds::static_::plan::Plan;
use crate::kinds::static_::row::scale;
use crate::kinds::static_::{self, is_exact};

/// All that the makers of a part's pieces must agree on. Counts are of distinct digests.
#[derive(Clone, Copy, Debug)]
pub struct Round {
    /// The false-positive rate asked for.
    pub rate: f64,
    /// The digests that must test present.
    pub keys: u64,
    /// The digests that must test absent.
    pub excluded: u64,
    /// In an exact list's second round, the excluded digests that pass the first round's filter.
    pub passed: Option<u64>,
}

impl Round {
    fn first(&self) -> Result<Plan> {
        check_rate(self.rate)?;
        Plan::first(self.keys, self.excluded, self.rate)
    }

    pub(super) fn plan(&self) -> Result<Plan> {
        self.passed
            .map_or(self.first(), |passed| Plan::second(self.keys, passed))
    }

    /// That of a payload of `bytes`.
    pub(super) fn geometry(&self, bytes: usize) -> Result<Geometry> {
        Ok(static_::geometry(
            bytes as u64,
            self.first()?.columns,
            self.keys,
            self.rate,
        ))
    }

    /// Zeros for all that the payload is likely to come to, since growing might take a second copy.
    pub(super) fn room(&self) -> Result<Heap> {
        let passed = self.excluded.min(self.keys.saturating_mul(2));
        let exact = if passed > 0 {
            Plan::second(self.keys, passed)?.bytes()
        } else {
            0
        };
        let bytes = self.first()?.bytes() + exact;
        Heap::zeroed(addressable(bytes + bytes / 128)?)
    }

    /// The word that ends a piece. It ties the piece to this round.
    fn seal(&self, piece: &[u8]) -> [u8; 8] {
        let passed = self.passed.unwrap_or(u64::MAX);
        let round = [self.rate.to_bits(), self.keys, self.excluded, passed].map(u64::to_le_bytes);
        u64::from(checksum::extend(checksum::of(round.as_flattened()), piece)).to_le_bytes()
    }

    /// The number of pieces.
    pub fn pieces(&self) -> Result<u32> {
        Ok(piece::count(&self.plan()?))
    }

    /// The piece that each digest belongs to.
    pub fn assign(&self, digests: &[Digest], pieces: &mut [u32]) -> Result<()> {
        let plan = self.plan()?;
        for (digest, piece) in digests.iter().zip(pieces) {
            *piece = scale(digest.0, plan.shards) / piece::SHARDS;
        }
        Ok(())
    }

    /// Solves a piece from all its digests, in any order. One of another piece is an error.
    pub fn solve(&self, index: u32, members: &[Digest], passed: &[Digest]) -> Result<Vec<u8>> {
        let plan = self.plan()?;
        if index >= piece::count(&plan) || (self.passed.is_none() && !passed.is_empty()) {
            return Err(Error::InvalidBatch);
        }
        let range = piece::digests(&plan, index);
        let distinct = |digests: &[Digest]| {
            let mut sorted = Vec::new();
            reserve(&mut sorted, digests.len())?;
            sorted.extend(digests.iter().map(|digest| digest.0));
            Sorter::default().distinct(&mut sorted)?;
            let inside = sorted.iter().all(|digest| range.contains(digest));
            inside.then_some(sorted).ok_or(Error::InvalidBatch)
        };
        let digests = Shard {
            members: &distinct(members)?,
            refused: &distinct(passed)?,
            part: self.passed.is_some().into(),
        };
        if digests.conflict().is_some() {
            return Err(Error::Conflict);
        }
        let solver = &mut Solver::default();
        let piece = Kernel::best().run(Solving {
            solver,
            plan: &plan,
            index,
            digests,
        })?;
        let mut bytes = Vec::new();
        reserve(&mut bytes, 8 * (piece.len() + 2))?;
        let rows = (digests.members.len() + digests.refused.len()) as u64;
        bytes.extend(
            [rows]
                .iter()
                .chain(&piece)
                .flat_map(|word| word.to_le_bytes()),
        );
        bytes.extend(self.seal(&bytes));
        Ok(bytes)
    }

    /// Joins every piece, in order, into a filter with the hasher of `base`. In the second round,
    /// `base` is what the first round gave.
    ///
    /// A piece that has changed or is of another round is an [`Error::DamagedWork`]. So are pieces
    /// that do not hold as many digests as the round states.
    pub fn join(&self, base: &Filter<impl Storage>, pieces: &[impl AsRef<[u8]>]) -> Result<Filter> {
        let (mut payload, mut start) = (self.room()?, 0);
        if self.passed.is_some() {
            start = base.payload().len();
            if *base.geometry() != self.geometry(start)? || is_exact(base.payload()) {
                return Err(Error::InvalidGeometry);
            }
            payload.resize(start.max(payload.payload().len()))?;
            payload.payload_mut()[..start].copy_from_slice(base.payload());
        }
        let (plan, number) = (self.plan()?, self.passed.is_some().into());
        let mut writer = Writer::new(&mut payload, start, number, plan);
        let (mut words, mut rows) = (Piece::new(), 0u64);
        for piece in pieces {
            let (count, bytes) = (piece.as_ref().split_last_chunk())
                .filter(|(bytes, seal)| **seal == self.seal(bytes))
                .and_then(|(bytes, _)| bytes.as_chunks().0.split_first())
                .ok_or(Error::DamagedWork)?;
            rows = rows.saturating_add(u64::from_le_bytes(*count));
            refill(&mut words, bytes.len())?;
            (words.iter_mut().zip(bytes))
                .for_each(|(word, &bytes)| *word = u64::from_le_bytes(bytes));
            writer.append(&words)?;
        }
        let end = writer.finish()?;
        if rows != plan.rows {
            return Err(Error::DamagedWork);
        }
        payload.truncate(end);
        let geometry = self.geometry(end)?;
        Filter::view_payload(geometry, *base.hasher(), payload.payload())?;
        Ok(Filter::assemble(geometry, *base.hasher(), payload))
    }
}
