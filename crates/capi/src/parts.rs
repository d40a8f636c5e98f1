//! The code of one kind or one hash. A program that names its parts links no others.

use bloomwire::advanced::{Code, HashCode, KindCode};
use bloomwire::hash::{Blocklists, SipHash13, Verbatim, Xxh3};
use bloomwire::{Error, HashFunction, Kind};

use crate::memory::Memory;
use crate::status::{Failure, Outcome};

/// One kind's code, for the constructors whose names end in `_with`.
pub struct bloomwire_kind_part(KindCode<Memory>);

/// One hash function's code, for the constructors whose names end in `_with`.
pub struct bloomwire_hash_part(HashCode<Memory>);

/// A pointer to a hash part, which may be for ignoring case.
macro_rules! hash_part {
    ($Hash:ty, $cased:expr) => {
        const { &bloomwire_hash_part(HashCode::of::<$Hash, { $cased }>()) }
    };
}

macro_rules! kind_parts {
    ([] $($(#[$doc:meta])* $code:literal $Kind:ident $name:literal $module:ident,)*) => { pastey::paste! {
        $(static [<$name:upper>]: bloomwire_kind_part = bloomwire_kind_part(KindCode::of::<bloomwire::kinds::$Kind>());

        #[unsafe(no_mangle)]
        pub extern "C" fn [<bloomwire_use_ $name>]() -> *const bloomwire_kind_part {
            &raw const [<$name:upper>]
        })*

        static KINDS: &[&bloomwire_kind_part] = &[$(&[<$name:upper>]),*];
    } };
}

bloomwire::each_kind!(kind_parts);

macro_rules! hash_parts {
    ([] $($(#[$doc:meta])* $code:literal $Hash:ident $name:literal $module:ident,)*) => { pastey::paste! {
        $(#[unsafe(no_mangle)]
        pub extern "C" fn [<bloomwire_use_ $name>]() -> *const bloomwire_hash_part {
            hash_part!(bloomwire::hash::$Hash, !matches!(HashFunction::$Hash, HashFunction::Xxh3))
        })*

        static HASHES: &[&bloomwire_hash_part] = &[$(hash_part!(bloomwire::hash::$Hash, true)),*];
    } };
}

bloomwire::each_hash!(hash_parts);

/// Names XXH3 for filters that ignore case too, in twice the flash. The result is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_use_xxh3_ignore_case() -> *const bloomwire_hash_part {
    hash_part!(Xxh3, true)
}

/// Names SipHash-1-3 for verbatim filters only, which saves the flash that reading spellings takes.
/// `bloomwire_init_with` then makes such a filter, and any other file is refused.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_use_siphash13_verbatim() -> *const bloomwire_hash_part {
    hash_part!(Verbatim<SipHash13>, true)
}

/// The same for XXH3.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_use_xxh3_verbatim() -> *const bloomwire_hash_part {
    hash_part!(Verbatim<Xxh3>, false)
}

/// Names SipHash-1-3 with the code for filters of domains or addresses. In firmware, every other
/// way of opening refuses such a file, and links none of that code.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_use_siphash13_blocklist() -> *const bloomwire_hash_part {
    hash_part!(Blocklists<SipHash13>, true)
}

/// The same for XXH3.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_use_xxh3_blocklist() -> *const bloomwire_hash_part {
    hash_part!(Blocklists<Xxh3>, false)
}

/// The parts that a caller names.
#[inline(always)]
pub(crate) unsafe fn named(
    kind: *const bloomwire_kind_part,
    hash: *const bloomwire_hash_part,
) -> Outcome<Code<Memory>> {
    // SAFETY: each is null or came from a `bloomwire_use_` function, by the caller's promise.
    let (kind, hash) = unsafe { kind.as_ref().zip(hash.as_ref()) }.ok_or(Failure::ARGUMENT)?;
    Ok((&kind.0, &hash.0))
}

/// The parts for any filter. This links them all.
#[inline]
pub(crate) fn any(kind: Kind, function: HashFunction) -> Result<Code<Memory>, Error> {
    let kind = Kind::ALL.iter().zip(KINDS).find(|(one, _)| **one == kind);
    let hash = HASHES.iter().find(|part| part.0.function() == function);
    let ((_, kind), hash) = kind.zip(hash).ok_or(Error::Unsupported)?;
    Ok((&kind.0, &hash.0))
}
