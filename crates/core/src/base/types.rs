//! Kinds and hashes as type parameters.

use core::marker::PhantomData;

use crate::base::error::{Error, Field, Result};
use crate::base::names::{HashFunction, Kind};

/// The private side of [`KindType`] and [`HashType`].
pub trait Sealed<T: Copy> {
    /// The choice, unless it is made at run time. Dispatch on a constant leaves one arm.
    const FIXED: Option<T>;
    /// Whether it is a [`Verbatim`] hash.
    const VERBATIM: bool = false;
    /// Whether it has the code for domains and addresses. Firmware asks for it with [`Blocklists`].
    const BLOCKLISTS: bool = !cfg!(target_os = "none");
}

/// One kind, or [`AnyKind`].
pub trait KindType: Sealed<Kind> + Copy + Send + Sync + 'static {}
impl<K: Sealed<Kind> + Copy + Send + Sync + 'static> KindType for K {}

/// One hash function, or [`AnyHash`].
pub trait HashType: Sealed<HashFunction> + Copy + Send + Sync + 'static {}
impl<H: Sealed<HashFunction> + Copy + Send + Sync + 'static> HashType for H {}

/// The kind is chosen at run time. Every call compiles, and one that the kind lacks is an error.
#[derive(Clone, Copy, Debug)]
pub enum AnyKind {}

impl Sealed<Kind> for AnyKind {
    const FIXED: Option<Kind> = None;
}

/// The hash function is chosen at run time.
#[derive(Clone, Copy, Debug)]
pub enum AnyHash {}

impl Sealed<HashFunction> for AnyHash {
    const FIXED: Option<HashFunction> = None;
}

/// A hash function for [verbatim](crate::Hasher::with_verbatim) filters only. It saves firmware the
/// flash that reading spellings takes.
#[derive(Clone, Copy, Debug)]
pub struct Verbatim<H>(PhantomData<H>);

impl<H: HashType> Sealed<HashFunction> for Verbatim<H> {
    const FIXED: Option<HashFunction> = H::FIXED;
    const VERBATIM: bool = true;
    const BLOCKLISTS: bool = false;
}

/// A hash function that also serves filters of [domains](crate::KeyType::Domain) and
/// [addresses](crate::KeyType::Ip). Only firmware needs it: there, other types refuse such a file,
/// and so link none of that code.
#[derive(Clone, Copy, Debug)]
pub struct Blocklists<H>(PhantomData<H>);

impl<H: HashType> Sealed<HashFunction> for Blocklists<H> {
    const FIXED: Option<HashFunction> = H::FIXED;
    const BLOCKLISTS: bool = true;
}

/// Whether a filter of type `H` can hold domains or addresses. C's handle has `AnyHash`, whatever
/// code it was opened with.
#[inline(always)]
pub(crate) const fn may_be_blocklist<H: HashType>() -> bool {
    H::BLOCKLISTS || H::FIXED.is_none()
}

macro_rules! abilities {
    ($($Ability:ident),*) => {$(
        #[doc = concat!("The kinds with [`Ability::", stringify!($Ability), "`](crate::Ability::", stringify!($Ability), ").")]
        pub trait $Ability: KindType {}
        impl $Ability for AnyKind {}
    )*};
}

abilities!(Insert, Remove, Merge, Fold, Turn, Share, Expire);

/// The kind of a filter of type `K` whose geometry says `found`.
#[inline(always)]
pub(crate) const fn kind<K: KindType>(found: Kind) -> Kind {
    if let Some(kind) = K::FIXED {
        kind
    } else {
        found
    }
}

/// Likewise its hash function.
#[inline(always)]
pub(crate) const fn hash<H: HashType>(found: HashFunction) -> HashFunction {
    if let Some(hash) = H::FIXED {
        hash
    } else {
        found
    }
}

/// Checks that a filter's kind and hash are those of its type.
#[inline(always)]
pub(crate) const fn check<K: KindType, H: HashType>(
    its_kind: Kind,
    its_hash: HashFunction,
    [is_verbatim, is_blocklist]: [bool; 2],
) -> Result<()> {
    match (kind::<K>(its_kind), hash::<H>(its_hash)) {
        (expected, _) if expected as u8 != its_kind as u8 => Err(Error::WrongKind {
            expected,
            found: its_kind,
        }),
        (_, expected) if expected as u8 != its_hash as u8 => Err(Error::WrongHash {
            expected,
            found: its_hash,
        }),
        _ if H::VERBATIM && !is_verbatim => Err(Error::Mismatch(Field::KeyRules)),
        // Such a filter is never verbatim.
        _ if !H::VERBATIM && !H::BLOCKLISTS && is_blocklist => {
            Err(Error::Mismatch(Field::KeyRules))
        }
        _ => Ok(()),
    }
}
