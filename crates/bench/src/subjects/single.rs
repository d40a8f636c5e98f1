//! The loops of single calls, which every Rust library shares.

use std::hash::{Hash, Hasher};

use anyhow::{Result, bail};

use crate::keys::{Keys, texts};

/// A key, in the form that each library takes fastest.
pub trait Key: bloomwire::Key + Copy {
    fn bytes(self) -> impl AsRef<[u8]>;

    fn hashable(self) -> impl Hash;
}

impl Key for u64 {
    #[inline(always)]
    fn bytes(self) -> impl AsRef<[u8]> {
        self.to_le_bytes()
    }

    #[inline(always)]
    fn hashable(self) -> impl Hash {
        self
    }
}

impl Key for &[u8; 16] {
    #[inline(always)]
    fn bytes(self) -> impl AsRef<[u8]> {
        self
    }

    #[inline(always)]
    fn hashable(self) -> impl Hash {
        u128::from_le_bytes(*self)
    }
}

impl Key for &[u8] {
    #[inline(always)]
    fn bytes(self) -> impl AsRef<[u8]> {
        self
    }

    #[inline(always)]
    fn hashable(self) -> impl Hash {
        Unframed(self)
    }
}

/// Spares a peer the length that `Hash` puts before a slice.
struct Unframed<'a>(&'a [u8]);

impl Hash for Unframed<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(self.0);
    }
}

pub trait Single {
    fn insert_one(&mut self, key: impl Key);

    fn contains_one(&self, key: impl Key) -> bool;
}

pub fn insert(filter: &mut impl Single, keys: Keys) -> Result<()> {
    #[inline(never)]
    fn each(filter: &mut impl Single, keys: impl Iterator<Item = impl Key>) {
        for key in keys {
            filter.insert_one(key);
        }
    }
    match keys {
        Keys::Ints(keys) => each(filter, keys.iter().copied()),
        Keys::Ids(keys) => each(filter, keys.iter()),
        Keys::Text(bytes, offsets) => each(filter, texts(bytes, offsets)),
        Keys::Digests(_) => bail!("digests go in batches"),
    }
    Ok(())
}

pub fn query(filter: &impl Single, keys: Keys, answers: &mut [bool]) -> Result<()> {
    #[inline(never)]
    fn each(filter: &impl Single, keys: impl Iterator<Item = impl Key>, answers: &mut [bool]) {
        for (key, answer) in keys.zip(answers) {
            *answer = filter.contains_one(key);
        }
    }
    match keys {
        Keys::Ints(keys) => each(filter, keys.iter().copied(), answers),
        Keys::Ids(keys) => each(filter, keys.iter(), answers),
        Keys::Text(bytes, offsets) => each(filter, texts(bytes, offsets), answers),
        Keys::Digests(_) => bail!("digests go in batches"),
    }
    Ok(())
}
