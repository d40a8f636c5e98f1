//! What counts as a key.

use core::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::digest::Digest;

/// Something to insert or look for: bytes, text as UTF-8, an integer, an address or a [`Digest`].
///
/// An integer that fits in 64 bits is its value in 8 little-endian bytes, so `7u8`, `7i64` and
/// `7u128` are one key; a wider one has 16. An IP address is its 4 or 16 octets, and a UUID its 16
/// bytes. Text that spells one of these is the same key as the value, so `"42"` finds `42`.
/// [`core::hash::Hash`] differs between targets and releases, so it never feeds a filter.
/// Give your own type bytes that are the same everywhere:
///
/// ```
/// struct Badge { site: u16, number: u32 }
///
/// impl bloomwire::Key for Badge {
///     fn key_bytes(&self) -> impl AsRef<[u8]> {
///         (u64::from(self.site) << 32 | u64::from(self.number)).to_le_bytes()
///     }
/// }
///
/// let mut filter = bloomwire::Filter::new(100, 0.01)?;
/// filter.insert(Badge { site: 3, number: 1815 })?;
/// assert!(filter.contains(Badge { site: 3, number: 1815 }));
/// # Ok::<(), bloomwire::Error>(())
/// ```
pub trait Key {
    /// The key's bytes.
    fn key_bytes(&self) -> impl AsRef<[u8]>;

    #[doc(hidden)]
    const FORM: Form = Form::Bytes;
}

/// What a key's bytes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Text, or any other bytes.
    Bytes,
    /// A key that is hashed already.
    Digest,
    /// Bytes that are being looked for, and not inserted or removed.
    Asked,
    /// An integer in 8 bytes.
    Word,
    /// An integer in 8 bytes or 16.
    Wide,
    /// An integer, of which a list is more likely meant as one key.
    Byte,
    /// A UUID or an address.
    Octets,
}

impl Form {
    #[inline(always)]
    pub(crate) const fn is_digest(self) -> bool {
        matches!(self, Self::Digest)
    }

    #[inline(always)]
    pub(crate) const fn is_integer(self) -> bool {
        matches!(self, Self::Word | Self::Wide | Self::Byte)
    }

    /// Whether it is a value that text can spell too.
    #[inline(always)]
    pub(crate) const fn is_value(self) -> bool {
        !matches!(self, Self::Bytes | Self::Digest | Self::Asked)
    }

    #[inline(always)]
    pub(crate) const fn is_word(self) -> bool {
        matches!(self, Self::Word)
    }

    /// The form of each key in a list. A list of `u8` does not compile.
    pub(crate) const fn listed(self) -> Self {
        assert!(
            !matches!(self, Self::Byte),
            "bytes are one key, for `insert` or `contains`; widen them to mean several integers"
        );
        self
    }
}

#[inline(always)]
pub(crate) fn is_integer<K: Key>(_: &K) -> bool {
    K::FORM.is_integer()
}

impl Key for Digest {
    const FORM: Form = Form::Digest;

    #[inline(always)]
    fn key_bytes(&self) -> impl AsRef<[u8]> {
        self.to_bytes()
    }
}

/// The first bytes of 16.
struct Short([u8; 16], usize);

impl AsRef<[u8]> for Short {
    #[inline(always)]
    fn as_ref(&self) -> &[u8] {
        self.0.get(..self.1).unwrap_or_default()
    }
}

macro_rules! keys {
    ($([$($generics:tt)*] $type:ty, $form:expr, |$key:ident| $bytes:expr;)*) => {$(
        impl<$($generics)*> Key for $type {
            const FORM: Form = $form;

            #[inline(always)]
            fn key_bytes(&self) -> impl AsRef<[u8]> {
                let $key = self;
                $bytes
            }
        }
    )*};
    // The cast extends the sign of signed types.
    ($($integer:ty),*) => { keys!($([] $integer, Form::Word, |key| (*key as u64).to_le_bytes();)*); };
}

keys!(u16, u32, u64, usize, i8, i16, i32, i64, isize);

keys! {
    [K: Key + ?Sized] &K, K::FORM, |key| K::key_bytes(key);
    [] [u8], Form::Bytes, |key| key;
    [const N: usize] [u8; N], Form::Bytes, |key| key;
    [] str, Form::Bytes, |key| key.as_bytes();
    [] u8, Form::Byte, |key| u64::from(*key).to_le_bytes();
    [] u128, Form::Wide, |key| Short(key.to_le_bytes(), if *key >> 64 == 0 { 8 } else { 16 });
    [] i128, Form::Wide, |key| {
        let narrow = (i64::MIN.into()..=u64::MAX.into()).contains(key);
        Short(key.to_le_bytes(), if narrow { 8 } else { 16 })
    };
    [] Ipv4Addr, Form::Octets, |key| key.octets();
    [] Ipv6Addr, Form::Octets, |key| key.octets();
    [] IpAddr, Form::Octets, |key| match key {
        IpAddr::V4(address) => Short((u128::from(address.to_bits()) << 96).to_be_bytes(), 4),
        IpAddr::V6(address) => Short(address.octets(), 16),
    };
}

#[cfg(feature = "alloc")]
keys! {
    [] alloc::vec::Vec<u8>, Form::Bytes, |key| key.as_slice();
    [] alloc::string::String, Form::Bytes, |key| key.as_bytes();
    [K: Key + ?Sized] alloc::boxed::Box<K>, K::FORM, |key| K::key_bytes(key);
    [K: Key + alloc::borrow::ToOwned + ?Sized] alloc::borrow::Cow<'_, K>, K::FORM, |key| K::key_bytes(key);
}

#[cfg(feature = "uuid")]
keys! {
    [] uuid::Uuid, Form::Octets, |key| key.as_bytes();
}

#[cfg(feature = "heapless")]
keys! {
    [const N: usize] heapless::Vec<u8, N>, Form::Bytes, |key| key.as_slice();
    [const N: usize] heapless::String<N>, Form::Bytes, |key| key.as_bytes();
}
