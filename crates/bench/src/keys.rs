//! Keys, each a function of its index. Indexes below n are present and all others absent.

use std::hint::black_box;
use std::ops::Range;

use anyhow::{Result, ensure};
use bloomwire::{Digest, HashFunction, Hasher};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    Int,
    /// 16 bytes, like a UUID.
    Id,
    /// Two dictionary words with a space between.
    Text,
    /// The XXH3 digest of an `Int`.
    Digest,
    /// Multiples of 65,536, like aligned addresses. Only builds take them.
    Strided,
}

impl Shape {
    /// A filter holds a third of its keys in each of these shapes, so that one filter serves all.
    pub const STORED: [Self; 3] = [Self::Int, Self::Id, Self::Text];
}

/// Scrambles an index, one to one (the SplitMix64 finaliser).
pub fn int(index: u64) -> u64 {
    let z = (index ^ index >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

pub struct Universe {
    words: Vec<String>,
    n: u64,
}

impl Universe {
    /// `dictionary` has words with white space between them.
    pub fn new(dictionary: &str, n: u64) -> Result<Self> {
        let mut words: Vec<&str> = dictionary.split_whitespace().collect();
        words.sort_unstable();
        words.dedup();
        fastrand::Rng::with_seed(1).shuffle(&mut words);
        let words = words.into_iter().map(String::from).collect();
        let universe = Self { words, n };
        ensure!(n >= 3, "n must be at least 3");
        ensure!(
            n <= universe.absent().end / 2,
            "the dictionary has too few words for {n} keys"
        );
        Ok(universe)
    }

    /// The indexes that a full filter holds in this shape.
    pub fn present(&self, shape: Shape) -> Range<u64> {
        let third = self.n / 3;
        match shape {
            Shape::Id => 0..third,
            Shape::Text => third..2 * third,
            Shape::Int | Shape::Digest | Shape::Strided => 2 * third..self.n,
        }
    }

    pub fn absent(&self) -> Range<u64> {
        self.n..(self.words.len() as u64).pow(2)
    }

    pub fn keys(&self, shape: Shape, indexes: impl Iterator<Item = u64>) -> Pool {
        match shape {
            Shape::Int => Pool::Ints(indexes.map(int).collect()),
            Shape::Strided => Pool::Ints(indexes.map(|i| i << 16).collect()),
            Shape::Id => {
                let id = |i: u64| (u128::from(int(i)) << 64 | u128::from(int(!i))).to_le_bytes();
                Pool::Ids(indexes.map(id).collect())
            }
            Shape::Text => {
                let (mut bytes, mut offsets) = (Vec::new(), vec![0]);
                let count = self.words.len() as u64;
                for i in indexes {
                    let first = i % count;
                    let second = (i / count + (int(first) >> 1)) % count;
                    bytes.extend(self.words[first as usize].as_bytes());
                    bytes.push(b' ');
                    bytes.extend(self.words[second as usize].as_bytes());
                    offsets.push(u32::try_from(bytes.len()).expect("a pool is under 4 GiB"));
                }
                Pool::Text(bytes, offsets)
            }
            Shape::Digest => {
                let hasher = Hasher::new(HashFunction::Xxh3);
                let digest = |i| hasher.digest(int(i)).expect("there is no length rule");
                Pool::Digests(indexes.map(digest).collect())
            }
        }
    }
}

/// Keys of one shape, made before any clock starts.
pub enum Pool {
    Ints(Vec<u64>),
    Ids(Vec<[u8; 16]>),
    Text(Vec<u8>, Vec<u32>),
    Digests(Vec<Digest>),
}

impl Pool {
    pub fn slice(&self, range: Range<usize>) -> Keys<'_> {
        match self {
            Self::Ints(keys) => Keys::Ints(&keys[range]),
            Self::Ids(keys) => Keys::Ids(&keys[range]),
            Self::Text(bytes, offsets) => Keys::Text(bytes, &offsets[range.start..=range.end]),
            Self::Digests(keys) => Keys::Digests(&keys[range]),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Keys<'a> {
    Ints(&'a [u64]),
    Ids(&'a [[u8; 16]]),
    /// Key i runs from offset i to offset i + 1.
    Text(&'a [u8], &'a [u32]),
    Digests(&'a [Digest]),
}

impl Keys<'_> {
    /// Brings the keys into cache, so that the time is the filter's and not the pool's.
    pub fn touch(self) {
        fn read<T: Copy>(items: &[T]) {
            for &item in items.iter().step_by(64 / size_of::<T>()) {
                black_box(item);
            }
        }
        match self {
            Self::Ints(keys) => read(keys),
            Self::Ids(keys) => read(keys),
            Self::Digests(keys) => read(keys),
            Self::Text(bytes, offsets) => {
                read(offsets);
                read(&bytes[offsets[0] as usize..offsets[offsets.len() - 1] as usize]);
            }
        }
    }
}

#[inline(always)]
pub fn texts<'a>(bytes: &'a [u8], offsets: &'a [u32]) -> impl Iterator<Item = &'a [u8]> {
    let ends = offsets.windows(2);
    ends.map(move |ends| &bytes[ends[0] as usize..ends[1] as usize])
}

#[test]
fn every_index_gives_its_own_text() {
    let universe = Universe::new("a bb\r\nccc a\n\nab b", 3).unwrap();
    let Pool::Text(bytes, offsets) = universe.keys(Shape::Text, 0..universe.absent().end) else {
        panic!("not text");
    };
    let distinct: std::collections::HashSet<_> = texts(&bytes, &offsets).collect();
    assert_eq!(distinct.len(), 25);
}
