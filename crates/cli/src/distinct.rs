//! Drops the repeats from any number of digests, exactly and in bounded memory.

use anyhow::Result;
use bloomwire::Digest;

use crate::digests::DigestSpool;

/// The digests held at a time, which take 16 MiB.
const HELD: usize = 2 << 20;
/// A list that does not fit is dealt into parts, by this many bits at a time.
const PART_BITS: u32 = 6;

/// Each of `all` once, in an order that does not depend on theirs.
pub fn distinct(all: DigestSpool) -> Result<DigestSpool> {
    let mut once = DigestSpool::default();
    gather(all, HELD, u64::BITS, &mut once)?;
    Ok(once)
}

/// One to one, and unrelated to a digest's place in a filter, so that the result fills one evenly.
fn rank(digest: &Digest) -> u64 {
    u64::from_le_bytes(digest.to_bytes()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The ranks in `part` differ only in their low `bits`.
fn gather(mut part: DigestSpool, most: usize, bits: u32, once: &mut DigestSpool) -> Result<()> {
    let compact = |held: &mut Vec<Digest>| {
        held.sort_unstable_by_key(rank);
        held.dedup();
    };
    let (mut held, mut fits) = (Vec::new(), true);
    part.for_each(|digests| {
        if fits {
            held.extend_from_slice(digests);
            if held.len() > most {
                compact(&mut held);
                fits = held.len() <= most / 2;
            }
        }
        Ok(())
    })?;
    if fits {
        compact(&mut held);
        return held.chunks(4096).try_for_each(|run| once.push(run));
    }
    drop(held);

    let bits = bits.saturating_sub(PART_BITS);
    let mut parts: [_; 1 << PART_BITS] = std::array::from_fn(|_| DigestSpool::on_disk());
    part.for_each(|digests| {
        digests.iter().try_for_each(|digest| {
            parts[(rank(digest) >> bits) as usize % (1 << PART_BITS)].push(&[*digest])
        })
    })?;
    drop(part);
    (parts.into_iter()).try_for_each(|part| gather(part, most, bits, once))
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
