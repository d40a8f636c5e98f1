//! The code of one kind or one hash, as a table. A program that names its tables links no others.

use bloomwire::raw::{self, Reader};
use bloomwire::{Digest, Error, Field, Filter, Geometry, HashFunction, Hasher, Kind};

use crate::handle::{Contains, Insert, Memory};
use crate::status::{Failure, Outcome, bloomwire_status, run};

/// One kind's code, for the constructors whose names end in `_with`.
pub struct bloomwire_kind_part {
    kind: Kind,
    pub(crate) start: fn(&Geometry, &mut [u8]) -> Outcome,
    pub(crate) validate: fn(&Geometry, &[u8]) -> Outcome,
    pub(crate) validate_external: fn(&Geometry, &mut Reader<'_>) -> Outcome,
    pub(crate) contains: Contains,
    pub(crate) contains_external: Contains,
    pub(crate) insert: Insert,
}

/// One hash function's code, for the constructors whose names end in `_with`.
pub struct bloomwire_hash_part {
    pub(crate) function: HashFunction,
    pub(crate) hash: raw::Hash,
}

/// The table for a constant kind, which the core's inlined choice among kinds folds down to.
macro_rules! kind_part {
    ($kind:expr) => {
        bloomwire_kind_part {
            kind: $kind,
            start: |geometry, payload| Ok(raw::start($kind, geometry, payload)?),
            validate: |geometry, mut payload| Ok(raw::validate($kind, geometry, &mut payload)?),
            validate_external: |geometry, reader| Ok(raw::validate($kind, geometry, reader)?),
            contains: |filter, digest| contains($kind, filter, digest),
            contains_external: |filter, digest| contains_external($kind, filter, digest),
            insert: |filter, digest| run(|| Ok(!raw::insert($kind, filter, digest)?)),
        }
    };
}

#[inline(always)]
fn contains(kind: Kind, filter: &Filter<Memory>, digest: Digest) -> bloomwire_status {
    raw::contains(
        kind,
        filter.geometry(),
        filter.kernel(),
        &mut filter.payload(),
        digest,
    )
    .unwrap_or(true)
    .into()
}

#[inline(always)]
fn contains_external(kind: Kind, filter: &Filter<Memory>, digest: Digest) -> bloomwire_status {
    let Memory::External(device) = raw::storage(filter) else {
        return Failure::HANDLE.0.get();
    };
    let mut reader = Reader {
        read: &mut device.reader(),
        start: device.start,
        size: device.size,
    };
    let answer = raw::contains(
        kind,
        filter.geometry(),
        filter.kernel(),
        &mut reader,
        digest,
    );
    answer.map_or(crate::BLOOMWIRE_ERROR_IO, i32::from)
}

static CLASSIC: bloomwire_kind_part = kind_part!(Kind::Classic);
static BLOCKED: bloomwire_kind_part = kind_part!(Kind::Blocked);
static COUNTING: bloomwire_kind_part = kind_part!(Kind::Counting);
static SCALABLE: bloomwire_kind_part = kind_part!(Kind::Scalable);
static WINDOW: bloomwire_kind_part = kind_part!(Kind::Window);
static SIPHASH13: bloomwire_hash_part = bloomwire_hash_part {
    function: HashFunction::SipHash13,
    hash: raw::SIPHASH13,
};
static XXH3: bloomwire_hash_part = bloomwire_hash_part {
    function: HashFunction::Xxh3,
    hash: raw::XXH3,
};

impl bloomwire_kind_part {
    pub(crate) fn of(kind: Kind) -> Outcome<&'static Self> {
        let all = [&CLASSIC, &BLOCKED, &COUNTING, &SCALABLE, &WINDOW];
        Ok(all
            .into_iter()
            .find(|part| part.kind == kind)
            .ok_or(Error::UnknownKind(kind as u8))?)
    }
}

impl bloomwire_hash_part {
    pub(crate) fn of(function: HashFunction) -> Outcome<&'static Self> {
        let all = [&SIPHASH13, &XXH3];
        Ok(all
            .into_iter()
            .find(|part| part.function == function)
            .ok_or(Error::UnknownHash(function as u8))?)
    }
}

/// Checks that the parts are those of a filter.
#[inline(always)]
pub(crate) fn check_parts(
    kind: &bloomwire_kind_part,
    hash: &bloomwire_hash_part,
    geometry: &Geometry,
    hasher: &Hasher,
) -> Outcome {
    if geometry.kind() != kind.kind {
        Err(Error::Mismatch(Field::Kind).into())
    } else if hasher.function() != hash.function {
        Err(Error::Mismatch(Field::Hash).into())
    } else {
        Ok(())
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

/// Names XXH3. The result is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_use_xxh3() -> *const bloomwire_hash_part {
    &raw const XXH3
}
