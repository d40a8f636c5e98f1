//! The shapes that a batch of keys can have.

use core::array::from_fn;

use super::hashing::{Batch, hash};
use crate::arch::Kernel;
use crate::base::error::{Error, Result};
use crate::hash::key::Form;
use crate::hash::words::WIDE;
use crate::hash::{Digest, Hasher, Key};

/// A batch of keys: a slice, array or vector of [`Key`]s, [`FixedKeys`] or [`OffsetKeys`].
///
/// Bytes are one key, so as a batch they do not compile:
///
/// ```compile_fail,E0080
/// bloomwire::Filter::new(10, 0.01).unwrap().insert_batch(b"abc").unwrap();
/// ```
pub trait Keys: Batch {}

impl<B: Batch + ?Sized> Keys for B {}

impl<K: Key> Batch for [K] {
    const FORM: Form = K::FORM.listed();

    #[inline(always)]
    fn count(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn group<const N: usize>(&self, start: usize) -> Option<[impl AsRef<[u8]>; N]> {
        let keys: &[K; N] = self.get(start..)?.first_chunk()?;
        Some(from_fn(
            #[inline(always)]
            |i| K::key_bytes(&keys[i]),
        ))
    }
}

macro_rules! like_a_slice {
    ($type:ty $(, const $len:ident)?) => {
        impl<K: Key $(, const $len: usize)?> Batch for $type {
            const FORM: Form = K::FORM.listed();

            fn count(&self) -> usize {
                self.len()
            }


            fn group<const N: usize>(&self, start: usize) -> Option<[impl AsRef<[u8]>; N]> {
                self.as_slice().group(start)
            }

            fn hash(&self, hasher: &Hasher, kernel: Kernel, start: usize, digests: &mut [Digest]) {
                Batch::hash(self.as_slice(), hasher, kernel, start, digests);
            }
        }
    };
}

like_a_slice!([K; LEN], const LEN);
#[cfg(feature = "alloc")]
like_a_slice!(alloc::vec::Vec<K>);

/// Keys of one width, end to end in a buffer.
#[derive(Clone, Copy, Debug)]
pub struct FixedKeys<'a> {
    bytes: &'a [u8],
    width: usize,
    count: usize,
}

impl<'a> FixedKeys<'a> {
    /// Fails unless `width` is above 0 and divides the length of `bytes`.
    pub fn new(bytes: &'a [u8], width: usize) -> Result<Self> {
        match bytes.len().checked_div(width) {
            Some(count) if count * width == bytes.len() => Ok(Self {
                bytes,
                width,
                count,
            }),
            _ => Err(Error::InvalidBatch),
        }
    }
}

impl Batch for FixedKeys<'_> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn group<const N: usize>(&self, start: usize) -> Option<[impl AsRef<[u8]>; N]> {
        let mut rest = self.bytes.get(start * self.width..)?;
        let mut keys: [&[u8]; N] = [&[]; N];
        for key in &mut keys {
            (*key, rest) = rest.split_at_checked(self.width)?;
        }
        Some(keys)
    }

    /// The commonest widths get code that knows them.
    fn hash(&self, hasher: &Hasher, kernel: Kernel, start: usize, digests: &mut [Digest]) {
        match self.width {
            8 if WIDE => self
                .bytes
                .as_chunks::<8>()
                .0
                .hash(hasher, kernel, start, digests),
            16 if WIDE => self
                .bytes
                .as_chunks::<16>()
                .0
                .hash(hasher, kernel, start, digests),
            _ => hash(self, hasher, kernel, start, digests),
        }
    }
}

/// Keys in one buffer, where key i runs from `offsets[i]` to `offsets[i + 1]`, as in Arrow.
#[derive(Clone, Copy, Debug)]
pub struct OffsetKeys<'a, O> {
    bytes: &'a [u8],
    offsets: &'a [O],
}

impl<'a, O: Copy + TryInto<usize>> OffsetKeys<'a, O> {
    /// Fails if the offsets are negative, fall, or pass the end of `bytes`.
    pub fn new(bytes: &'a [u8], offsets: &'a [O]) -> Result<Self> {
        let pairs = offsets.iter().zip(offsets.get(1..).unwrap_or_default());
        let rising = pairs.fold(true, |rising, (&a, &b)| {
            rising & (position(a) <= position(b))
        });
        if rising
            && offsets
                .last()
                .is_none_or(|&end| position(end) <= bytes.len())
        {
            Ok(Self { bytes, offsets })
        } else {
            Err(Error::InvalidBatch)
        }
    }
}

#[inline(always)]
fn position(offset: impl TryInto<usize>) -> usize {
    offset.try_into().unwrap_or(usize::MAX)
}

impl<O: Copy + TryInto<usize>> Batch for OffsetKeys<'_, O> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.offsets.len().saturating_sub(1)
    }

    #[inline(always)]
    fn group<const N: usize>(&self, start: usize) -> Option<[impl AsRef<[u8]>; N]> {
        let offsets = self.offsets.get(start..)?.get(..=N)?;
        let mut keys: [&[u8]; N] = [&[]; N];
        for (i, key) in keys.iter_mut().enumerate() {
            *key = self
                .bytes
                .get(position(offsets[i])..position(offsets[i + 1]))?;
        }
        Some(keys)
    }
}

/// Some of a batch's keys.
pub(crate) struct Part<'a, B: ?Sized> {
    pub(crate) keys: &'a B,
    pub(crate) start: usize,
    pub(crate) count: usize,
}

impl<B: Batch + ?Sized> Batch for Part<'_, B> {
    const FORM: Form = B::FORM;

    #[inline(always)]
    fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn group<const N: usize>(&self, start: usize) -> Option<[impl AsRef<[u8]>; N]> {
        (start + N <= self.count).then(|| self.keys.group(self.start + start))?
    }

    fn hash(&self, hasher: &Hasher, kernel: Kernel, start: usize, digests: &mut [Digest]) {
        self.keys.hash(hasher, kernel, self.start + start, digests);
    }
}

pub(crate) fn are_integers<B: Keys + ?Sized>(_: &B) -> bool {
    B::FORM.is_integer()
}

/// A place for a key that waits to be hashed with others.
pub(crate) struct Waiting<K>(pub(crate) Option<K>);

impl<B: AsRef<[u8]>> AsRef<[u8]> for Waiting<B> {
    #[inline(always)]
    fn as_ref(&self) -> &[u8] {
        self.0.as_ref().map_or(&[], B::as_ref)
    }
}

impl<K: Key> Key for Waiting<K> {
    const FORM: Form = K::FORM;

    #[inline(always)]
    fn key_bytes(&self) -> impl AsRef<[u8]> {
        Waiting(self.0.as_ref().map(K::key_bytes))
    }
}

impl Hasher {
    /// Checks every key, if there is a rule that one could break.
    pub(crate) fn check_batch<B: Keys + ?Sized>(&self, keys: &B) -> Result<()> {
        self.check_form(B::FORM)?;
        // Words all have one length, and are never ambiguous.
        let alike = B::FORM.is_word() && self.is_plain() && self.fits(8);
        if B::FORM.is_digest() || alike || !self.can_refuse() {
            return Ok(());
        }
        (0..keys.count()).try_for_each(|i| {
            let [key] = keys.group(i).ok_or(Error::InvalidBatch)?;
            self.check_key(B::FORM, key.as_ref())
        })
    }

    /// The digest of each key. `digests` must be as long as `keys`.
    pub fn digest_batch(&self, keys: &(impl Keys + ?Sized), digests: &mut [Digest]) -> Result<()> {
        if digests.len() != keys.count() {
            return Err(Error::InvalidBatch);
        }
        self.check_batch(keys)?;
        keys.hash(self, Kernel::best(), 0, digests);
        Ok(())
    }
}
