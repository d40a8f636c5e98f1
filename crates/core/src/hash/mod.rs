//! The hash functions as types, for [`Typed`](crate::Typed) filters.

// Only x86-64 hashes side by side.
#![cfg_attr(
    not(all(target_arch = "x86_64", target_feature = "sse2")),
    allow(dead_code)
)]

macro_rules! match_hash {
    ([$hash:expr, $F:ident, $body:expr] $($(#[$doc:meta])* $code:literal $Hash:ident $name:literal $module:ident,)*) => {
        match $hash {
            $($crate::base::names::HashFunction::$Hash => {
                type $F = $crate::hash::$module::$Hash;
                $body
            })*
        }
    };
}

/// Evaluates `$body` with `$F` as the hash function's type.
macro_rules! with_hash {
    ($hash:expr, |$F:ident| $body:expr) => {
        each_hash!(match_hash, $hash, $F, $body)
    };
}

#[cfg(feature = "alloc")]
mod decode;
pub(crate) mod digest;
pub(crate) mod entry;
#[macro_use]
pub(crate) mod function;
pub(crate) mod hasher;
pub(crate) mod key;
pub(crate) mod mix64;
pub(crate) mod rules;
pub(crate) mod siphash;
pub(crate) mod spelling;
pub(crate) mod tuple;
#[cfg(feature = "unicode")]
mod unicode;
pub(crate) mod words;
pub(crate) mod xxh3;

pub(crate) use digest::Digest;
pub(crate) use hasher::{Hasher, Secret};
pub(crate) use key::Key;

pub use crate::base::types::{AnyHash, Blocklists, HashType, Verbatim};

macro_rules! export {
    ([] $($(#[$doc:meta])* $code:literal $Hash:ident $name:literal $module:ident,)*) => {
        $(pub use $module::$Hash;)*
    };
}

each_hash!(export);
