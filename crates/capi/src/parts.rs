//! The code of one kind or one hash, as a table. A program that names its tables links no others.

use bloomwire::{Digest, Error, Field, Filter, Geometry, HashFunction, Hasher, Kind, raw};

use crate::external::Payload;
use crate::memory::Memory;
use crate::status::{BLOOMWIRE_ERROR_IO, Failure, Outcome, bloomwire_status, run};

pub(crate) type Contains = fn(&Filter<Memory>, Digest) -> bloomwire_status;
pub(crate) type Insert = fn(&mut Filter<Memory>, Digest) -> bloomwire_status;

/// One kind's code, for the constructors whose names end in `_with`.
pub struct bloomwire_kind_part {
    kind: Kind,
    pub(crate) measure: fn(&Geometry) -> u64,
    pub(crate) start: fn(&Geometry, &mut [u8]) -> Outcome,
    pub(crate) validate: fn(&Filter<Memory>) -> Outcome,
    pub(crate) contains: Contains,
    pub(crate) insert: Insert,
}

/// One hash function's code, for the constructors whose names end in `_with`.
pub struct bloomwire_hash_part {
    pub(crate) function: HashFunction,
    can_ignore_case: bool,
    pub(crate) hash: raw::Hash,
}

/// The table for a constant kind, which the core's inlined choice among kinds folds down to.
macro_rules! kind_part {
    ($kind:expr) => {{
        #[inline(never)]
        fn measure(geometry: &Geometry) -> u64 {
            raw::measure($kind, geometry)
        }
        bloomwire_kind_part {
            kind: $kind,
            measure,
            start: |geometry, payload| Ok(raw::start($kind, geometry, payload)?),
            validate: |filter| {
                let (geometry, bytes) = (filter.geometry(), measure(filter.geometry()));
                let payload = &mut Payload::of(filter.storage());
                Ok(raw::validate_measured($kind, geometry, bytes, payload)?)
            },
            contains: |filter, digest| contains($kind, filter, digest),
            insert: |filter, digest| run(|| Ok(!filter.insert_as($kind, digest)?)),
        }
    }};
}

#[inline(always)]
fn contains(kind: Kind, filter: &Filter<Memory>, digest: Digest) -> bloomwire_status {
    #[cold]
    #[inline(never)]
    fn external(filter: &Filter<Memory>, digest: Digest) -> bloomwire_status {
        let source = Payload::of(filter.storage());
        contains_in(filter.geometry().kind(), filter, source, digest)
    }
    if cfg!(target_os = "none") {
        contains_in(kind, filter, Payload::of(filter.storage()), digest)
    } else if filter.payload().is_empty() {
        external(filter, digest)
    } else {
        contains_in(kind, filter, filter.payload(), digest)
    }
}

#[inline(always)]
fn contains_in(
    kind: Kind,
    filter: &Filter<Memory>,
    mut source: impl raw::Source,
    digest: Digest,
) -> bloomwire_status {
    raw::contains(
        kind,
        filter.geometry(),
        filter.kernel(),
        &mut source,
        digest,
    )
    .map_or(BLOOMWIRE_ERROR_IO, i32::from)
}

macro_rules! kind_parts {
    ([] $($(#[$doc:meta])* $code:literal $Kind:ident $name:literal $module:ident,)*) => { pastey::paste! {
        $(static [<$name:upper>]: bloomwire_kind_part = kind_part!(Kind::$Kind);

        #[unsafe(no_mangle)]
        pub extern "C" fn [<bloomwire_use_ $name>]() -> *const bloomwire_kind_part {
            &raw const [<$name:upper>]
        })*

        static KINDS: &[&bloomwire_kind_part] = &[$(&[<$name:upper>]),*];
    } };
}

bloomwire::each_kind!(kind_parts);

const fn hash_part(function: HashFunction, can_ignore_case: bool) -> bloomwire_hash_part {
    let hash = raw::hash_of(function, can_ignore_case);
    bloomwire_hash_part {
        function,
        can_ignore_case,
        hash,
    }
}

macro_rules! hash_parts {
    ([] $($(#[$doc:meta])* $code:literal $Hash:ident $name:literal $module:ident,)*) => { pastey::paste! {
        $(#[unsafe(no_mangle)]
        pub extern "C" fn [<bloomwire_use_ $name>]() -> *const bloomwire_hash_part {
            const FUNCTION: HashFunction = HashFunction::$Hash;
            const { &hash_part(FUNCTION, !matches!(FUNCTION, HashFunction::Xxh3)) }
        })*

        static HASHES: &[bloomwire_hash_part] = &[$(hash_part(HashFunction::$Hash, true)),*];
    } };
}

bloomwire::each_hash!(hash_parts);

/// Names XXH3 for filters that ignore case too, in twice the flash. The result is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_use_xxh3_ignore_case() -> *const bloomwire_hash_part {
    const { &hash_part(HashFunction::Xxh3, true) }
}

/// The code that one filter needs.
#[derive(Clone, Copy)]
pub(crate) struct Parts<'a> {
    pub(crate) kind: &'a bloomwire_kind_part,
    pub(crate) hash: &'a bloomwire_hash_part,
}

impl Parts<'_> {
    /// The parts that a caller names.
    #[inline(always)]
    pub(crate) unsafe fn named(
        kind: *const bloomwire_kind_part,
        hash: *const bloomwire_hash_part,
    ) -> Outcome<Self> {
        // SAFETY: the caller's promise is passed on.
        let (kind, hash) = unsafe { kind.as_ref().zip(hash.as_ref()) }.ok_or(Failure::ARGUMENT)?;
        Ok(Self { kind, hash })
    }

    /// The parts for any filter. This links them all.
    #[inline]
    pub(crate) fn of(geometry: &Geometry, hasher: &Hasher) -> Outcome<Self> {
        let kind = KINDS.iter().find(|part| part.kind == geometry.kind());
        let hash = HASHES.iter().find(|part| part.function == hasher.hash());
        let (kind, hash) = kind.zip(hash).ok_or(Error::Unsupported)?;
        Ok(Self { kind, hash })
    }

    /// Checks that these are the parts of a filter.
    #[inline(always)]
    pub(crate) fn check(self, geometry: &Geometry, hasher: &Hasher) -> Outcome {
        if geometry.kind() != self.kind.kind {
            return Err(Error::WrongKind {
                expected: self.kind.kind,
                found: geometry.kind(),
            }
            .into());
        }
        self.hash.check(hasher)
    }
}

impl bloomwire_hash_part {
    #[inline(always)]
    fn check(&self, hasher: &Hasher) -> Outcome {
        if hasher.hash() != self.function {
            Err(Error::WrongHash {
                expected: self.function,
                found: hasher.hash(),
            }
            .into())
        } else if hasher.folds_case() && !self.can_ignore_case {
            Err(Error::Mismatch(Field::KeyRules).into())
        } else {
            Ok(())
        }
    }
}
