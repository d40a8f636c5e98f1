//! What counts as a key.

use super::Digest;

/// Something to insert or look for: bytes, text as UTF-8, an integer, or a [`Digest`].
///
/// An integer of up to 64 bits is its value in 8 little-endian bytes, so `7u8` and `7i64` are one
/// key. [`core::hash::Hash`] differs between targets and releases, so it never feeds a filter:
/// give other types as bytes, or in parts to [`Hasher::digest_parts`](crate::Hasher::digest_parts).
pub trait Key: Encode {}

impl<K: Encode + ?Sized> Key for K {}

/// The private side of [`Key`].
pub trait Encode {
    /// Whether the bytes are a digest already.
    const HASHED: bool = false;

    /// The key's bytes.
    fn encode(&self) -> impl AsRef<[u8]> + Copy;

    /// The keys, if this type is `Digest`.
    #[inline(always)]
    fn as_digests(_keys: &[Self]) -> Option<&[Digest]>
    where
        Self: Sized,
    {
        None
    }
}

impl<K: Encode + ?Sized> Encode for &K {
    const HASHED: bool = K::HASHED;

    #[inline(always)]
    fn encode(&self) -> impl AsRef<[u8]> + Copy {
        K::encode(self)
    }
}

impl Encode for Digest {
    const HASHED: bool = true;

    #[inline(always)]
    fn encode(&self) -> impl AsRef<[u8]> + Copy {
        self.to_bytes()
    }

    #[inline(always)]
    fn as_digests(keys: &[Self]) -> Option<&[Digest]> {
        Some(keys)
    }
}

impl<const N: usize> Encode for [u8; N] {
    #[inline(always)]
    fn encode(&self) -> impl AsRef<[u8]> + Copy {
        self
    }
}

macro_rules! byte_keys {
    ($($type:ty),*) => {$(
        impl Encode for $type {
            #[inline(always)]
            fn encode(&self) -> impl AsRef<[u8]> + Copy {
                AsRef::<[u8]>::as_ref(self)
            }
        }
    )*};
}

byte_keys!([u8], str);
#[cfg(feature = "alloc")]
byte_keys!(alloc::vec::Vec<u8>, alloc::string::String);

macro_rules! integer_keys {
    ($($type:ty),*) => {$(
        impl Encode for $type {
            #[inline(always)]
            fn encode(&self) -> impl AsRef<[u8]> + Copy {
                (*self as u64).to_le_bytes() // the cast extends the sign of signed types
            }
        }
    )*};
}

integer_keys!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
