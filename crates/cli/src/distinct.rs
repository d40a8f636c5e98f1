//! Drops the repeats from any number of digests, exactly and in bounded memory.

use anyhow::Result;
use bloomwire::Digest;

use crate::digests::DigestSpool;

/// The digests held at a time, which take 16 MiB.
const HELD: usize = 2 << 20;
/// A list that does not fit is dealt into parts, by this many bits at a time.
const PART_BITS: u32 = 6;
/// The digests that go to a spool together.
const RUN: usize = 2048;

/// Each of `all` once, in an order that does not depend on theirs.
pub fn distinct(all: DigestSpool) -> Result<DigestSpool> {
    let mut once = DigestSpool::default();
    gather(all, HELD, u64::BITS, &mut once)?;
    Ok(once)
}

/// Multiplying by this is one to one, and makes a digest's rank unrelated to its place in a filter,
/// so that the result fills one evenly.
const SCRAMBLE: u64 = 0x9e37_79b9_7f4a_7c15;
const UNSCRAMBLE: u64 = 0xf1de_83e1_9937_733d;

fn rank(digest: &Digest) -> u64 {
    u64::from_le_bytes(digest.to_bytes()).wrapping_mul(SCRAMBLE)
}

fn ranked(rank: u64) -> Digest {
    Digest::from_bytes(rank.wrapping_mul(UNSCRAMBLE).to_le_bytes())
}

/// The ranks in `part` differ only in their low `bits`.
fn gather(mut part: DigestSpool, most: usize, bits: u32, once: &mut DigestSpool) -> Result<()> {
    if let Some(ranks) = sorted(&mut part, most)? {
        let run = |ranks: &[u64]| Vec::from_iter(ranks.iter().copied().map(ranked));
        return ranks
            .chunks(RUN)
            .try_for_each(|ranks| once.push(&run(ranks)));
    }
    let bits = bits.saturating_sub(PART_BITS);
    let mut parts: [_; 1 << PART_BITS] =
        std::array::from_fn(|_| (DigestSpool::on_disk(), Vec::with_capacity(RUN)));
    part.for_each(|digests| {
        for digest in digests {
            let (part, run) = &mut parts[(rank(digest) >> bits) as usize % (1 << PART_BITS)];
            run.push(*digest);
            if run.len() == RUN {
                part.push(run)?;
                run.clear();
            }
        }
        Ok(())
    })?;
    drop(part);
    parts.into_iter().try_for_each(|(mut part, run)| {
        part.push(&run)?;
        gather(part, most, bits, once)
    })
}

/// The different ranks in order, unless they are too many to hold.
fn sorted(part: &mut DigestSpool, most: usize) -> Result<Option<Vec<u64>>> {
    let compact = |held: &mut Vec<u64>| {
        held.sort_unstable();
        held.dedup();
    };
    let mut held = Some(Vec::new());
    part.for_each(|digests| {
        if let Some(ranks) = &mut held {
            ranks.extend(digests.iter().map(rank));
            if ranks.len() > most {
                compact(ranks);
                held.take_if(|ranks| ranks.len() > most / 2);
            }
        }
        Ok(())
    })?;
    held.iter_mut().for_each(compact);
    Ok(held)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_result_is_the_same_however_little_is_held() {
        let digest = |number: u64| Digest::from_bytes(number.to_le_bytes());
        let mut expected: Vec<_> = (0..5000).map(digest).collect();
        expected.sort_by_key(rank);
        for most in [128, 6000, HELD] {
            let (mut all, mut once) = (DigestSpool::default(), DigestSpool::default());
            let repeated =
                (0..60_000).map(|at| digest(if at % 2 == 0 { 7 } else { at / 2 % 5000 }));
            all.push(&repeated.collect::<Vec<_>>()).unwrap();
            gather(all, most, u64::BITS, &mut once).unwrap();
            let mut found = Vec::new();
            let collect = |digests: &[Digest]| {
                found.extend_from_slice(digests);
                Ok(())
            };
            once.for_each(collect).unwrap();
            assert!(found == expected, "{most}");
        }
    }
}
