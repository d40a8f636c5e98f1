//! The code of one kind or one hash, as a table. A program that names its tables links no others.

use bloomwire::{Digest, Error, Field, Filter, Geometry, HashFunction, Hasher, Kind, raw};

use crate::external::Payload;
use crate::handle::{Contains, Insert};
use crate::memory::Memory;
use crate::pointers::input;
use crate::status::{Outcome, bloomwire_status, run};

/// One kind's code, for the constructors whose names end in `_with`.
pub struct bloomwire_kind_part {
    kind: Kind,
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
    ($kind:expr) => {
        bloomwire_kind_part {
            kind: $kind,
            start: |geometry, payload| Ok(raw::start($kind, geometry, payload)?),
            validate: |filter| {
                let payload = &mut Payload::of(raw::storage(filter));
                Ok(raw::validate($kind, filter.geometry(), payload)?)
            },
            contains: |filter, digest| contains($kind, filter, digest),
            insert: |filter, digest| run(|| Ok(!raw::insert($kind, filter, digest)?)),
        }
    };
}

#[inline(always)]
fn contains(kind: Kind, filter: &Filter<Memory>, digest: Digest) -> bloomwire_status {
    #[cold]
    #[inline(never)]
    fn external(filter: &Filter<Memory>, digest: Digest) -> bloomwire_status {
        let source = Payload::of(raw::storage(filter));
        contains_in(filter.geometry().kind(), filter, source, digest)
    }
    if cfg!(target_os = "none") {
        contains_in(kind, filter, Payload::of(raw::storage(filter)), digest)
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
    .map_or(crate::BLOOMWIRE_ERROR_IO, i32::from)
}

static CLASSIC: bloomwire_kind_part = kind_part!(Kind::Classic);
static BLOCKED: bloomwire_kind_part = kind_part!(Kind::Blocked);
static COUNTING: bloomwire_kind_part = kind_part!(Kind::Counting);
static SCALABLE: bloomwire_kind_part = kind_part!(Kind::Scalable);
static WINDOW: bloomwire_kind_part = kind_part!(Kind::Window);
static SIPHASH13: bloomwire_hash_part = bloomwire_hash_part {
    function: HashFunction::SipHash13,
    can_ignore_case: true,
    hash: raw::SIPHASH13,
};
static XXH3: bloomwire_hash_part = bloomwire_hash_part {
    function: HashFunction::Xxh3,
    can_ignore_case: false,
    hash: raw::XXH3,
};
static XXH3_IGNORE_CASE: bloomwire_hash_part = bloomwire_hash_part {
    function: HashFunction::Xxh3,
    can_ignore_case: true,
    hash: raw::XXH3_IGNORE_CASE,
};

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
        let (kind, hash) = unsafe { (input(kind)?, input(hash)?) };
        Ok(Self { kind, hash })
    }

    /// The parts for any filter. This links them all.
    #[inline]
    pub(crate) fn of(geometry: &Geometry, hasher: &Hasher) -> Outcome<Self> {
        let kinds = [&CLASSIC, &BLOCKED, &COUNTING, &SCALABLE, &WINDOW];
        let kind = kinds.into_iter().find(|part| part.kind == geometry.kind());
        let hashes = [&SIPHASH13, &XXH3, &XXH3_IGNORE_CASE];
        let hash = hashes.into_iter().find(|part| part.check(hasher).is_ok());
        let (kind, hash) = kind.zip(hash).ok_or(Error::Unsupported)?;
        Ok(Self { kind, hash })
    }

    /// Checks that these are the parts of a filter.
    #[inline(always)]
    pub(crate) fn check(self, geometry: &Geometry, hasher: &Hasher) -> Outcome {
        if geometry.kind() != self.kind.kind {
            return Err(Error::Mismatch(Field::Kind).into());
        }
        self.hash.check(hasher)
    }
}

impl bloomwire_hash_part {
    #[inline(always)]
    fn check(&self, hasher: &Hasher) -> Outcome {
        if hasher.hash() != self.function {
            Err(Error::Mismatch(Field::Hash).into())
        } else if hasher.ignore_case() && !self.can_ignore_case {
            Err(Error::Mismatch(Field::KeyRules).into())
        } else {
            Ok(())
        }
    }
}

/// Names the classic kind. The result is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_use_classic() -> *const bloomwire_kind_part {
    &raw const CLASSIC
}

/// Names the blocked kind. The result is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_use_blocked() -> *const bloomwire_kind_part {
    &raw const BLOCKED
}

/// Names the counting kind. The result is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_use_counting() -> *const bloomwire_kind_part {
    &raw const COUNTING
}

/// Names the scalable kind. The result is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_use_scalable() -> *const bloomwire_kind_part {
    &raw const SCALABLE
}

/// Names the window kind. The result is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_use_window() -> *const bloomwire_kind_part {
    &raw const WINDOW
}

/// Names SipHash-1-3. The result is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_use_siphash13() -> *const bloomwire_hash_part {
    &raw const SIPHASH13
}

/// Names XXH3, for filters that do not ignore case. The result is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_use_xxh3() -> *const bloomwire_hash_part {
    &raw const XXH3
}

/// Names XXH3 for any filter, in twice the flash. The result is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_use_xxh3_ignore_case() -> *const bloomwire_hash_part {
    &raw const XXH3_IGNORE_CASE
}
