//! From a [`Kind`] to that kind's code. What firmware reaches is always inlined, so that a caller
//! whose kind is a constant links that kind alone.

use crate::arch::Kernel;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, MAX_COUNT, addressable};
use crate::base::math::at_most;
use crate::base::names::{Ability, Kind};
use crate::base::storage::{Source, Writable};
use crate::base::types;
use crate::hash::Digest;
use crate::kinds::layout::{Layout, Validate};

macro_rules! mark {
    ([$Ability:ident] $($Kind:ident)*) => {
        $(impl types::$Ability for crate::kinds::$Kind {})*
    };
}

macro_rules! abilities {
    ($($Ability:ident),*) => {
        $(kinds_with!($Ability mark [$Ability]);)*

        impl Kind {
            /// Whether filters of this kind can do something.
            #[inline(always)]
            pub const fn supports(self, ability: Ability) -> bool {
                match ability {
                    $(Ability::$Ability => with_kind!(self, |L: $Ability| true, false),)*
                }
            }
        }
    };
}

abilities!(Insert, Remove, Merge, Fold, Turn, Share, Expire);

impl Kind {
    /// The error for what this kind cannot do.
    #[inline(always)]
    pub(crate) const fn lacking(self) -> Error {
        if self.supports(Ability::Insert) {
            Error::Unsupported
        } else {
            Error::Immutable
        }
    }

    #[inline(always)]
    pub(crate) const fn require(self, ability: Ability) -> Result<()> {
        if self.supports(ability) {
            Ok(())
        } else {
            Err(self.lacking())
        }
    }
}

impl Geometry {
    /// A geometry given outright, as [`plan`](crate::plan) once found it. This links no floating
    /// point. The arguments are those of the accessors of the same names.
    #[inline]
    pub const fn new(
        kind: Kind,
        cells: u64,
        hashes: u8,
        generations: u8,
        capacity: u64,
        rate: f64,
    ) -> Result<Self> {
        let geometry = unchecked(kind, cells, hashes, generations, capacity, rate);
        attempt!(geometry.check());
        // A kind may find more to refuse when it works out its first record.
        match start(kind, &geometry, &mut []) {
            Ok(()) | Err(Error::Truncated) => Ok(geometry),
            Err(error) => Err(error),
        }
    }

    /// Whether the fields suit the kind. Only an `unchecked_geometry` can fail.
    pub const fn check(&self) -> Result<()> {
        self.check_measured(measure(self.kind, self))
    }

    /// Checks a geometry, given what [`measure`] says of it.
    #[inline(always)]
    pub(crate) const fn check_measured(&self, bytes: u64) -> Result<()> {
        // Non-negative doubles are ordered like their bits; negatives and NaN come above 1.
        if self.rate.to_bits() > 1f64.to_bits() {
            Err(Error::InvalidRate)
        } else if bytes == UNSUITED {
            Err(Error::InvalidGeometry)
        } else if (self.capacity | bytes) > MAX_COUNT {
            Err(Error::TooLarge)
        } else {
            Ok(())
        }
    }

    /// Whether keys can be removed and counted. An elastic filter must have been planned for it.
    pub const fn is_removable(&self) -> bool {
        self.kind.supports(Ability::Remove)
            && (!matches!(self.kind, Kind::Elastic) || self.cells > 1)
    }

    /// The bytes of payload in an empty filter: the memory that it needs.
    #[inline]
    pub const fn bytes(&self) -> u64 {
        self.bytes_as(self.kind)
    }

    #[inline(always)]
    pub(crate) const fn bytes_as(&self, kind: Kind) -> u64 {
        with_kind!(kind, |L| L::bytes(self))
    }

    /// [`bytes`](Self::bytes), if this machine can address that many.
    #[inline(always)]
    pub(crate) const fn memory(&self, kind: Kind) -> Result<usize> {
        addressable(self.bytes_as(kind))
    }

    /// The expected false-positive rate once `keys` different keys have been inserted. It is an
    /// upper bound, and a close one unless the filter is tiny.
    pub const fn rate_at(&self, keys: u64) -> f64 {
        if keys == 0 {
            return 0.0;
        }
        at_most(with_kind!(self.kind, |L| L::rate_at(self, keys)), 1.0)
    }

    /// The bytes of payload expected at `keys` different keys. Elastic and scalable filters grow
    /// a little by chance, so leave a margin when sizing a buffer by this.
    pub const fn bytes_at(&self, keys: u64) -> u64 {
        with_kind!(self.kind, |L: Start| L::bytes_at(self, keys), self.bytes())
    }
}

/// `Geometry::new` with no check. Nothing but a check may be asked of the result until one passes.
#[inline(always)]
pub const fn unchecked(
    kind: Kind,
    cells: u64,
    hashes: u8,
    generations: u8,
    capacity: u64,
    rate: f64,
) -> Geometry {
    Geometry {
        kind,
        hashes,
        generations,
        cells,
        capacity,
        rate,
    }
}

/// No payload is empty, so this length can stand for a geometry that does not suit its kind.
const UNSUITED: u64 = 0;

/// The part of a geometry's check that depends on the kind, as a number that fits in registers:
/// the bytes of an empty payload, `UNSUITED`, or more than any payload has.
#[inline(always)]
pub const fn measure(kind: Kind, geometry: &Geometry) -> u64 {
    match with_kind!(kind, |L| L::check(geometry)) {
        Ok(()) if geometry.cells <= MAX_COUNT => geometry.bytes_as(kind),
        Ok(()) | Err(Error::TooLarge) => u64::MAX,
        Err(_) => UNSUITED,
    }
}

/// Writes the state that an empty filter starts from into a payload of zeros. One that is too
/// short gives `Truncated`.
#[inline(always)]
pub const fn start(kind: Kind, geometry: &Geometry, payload: &mut [u8]) -> Result<()> {
    with_kind!(kind, |L: Start| L::start(geometry, payload), Ok(()))
}

/// Checks a geometry, and that a payload's length and state agree with it.
#[inline(always)]
pub fn validate(kind: Kind, geometry: &Geometry, source: &mut impl Source) -> Result<()> {
    validate_measured(kind, geometry, measure(kind, geometry), source)
}

/// `validate`, given what [`measure`] says.
#[inline(always)]
pub fn validate_measured(
    kind: Kind,
    geometry: &Geometry,
    bytes: u64,
    source: &mut impl Source,
) -> Result<()> {
    if geometry.check_measured(bytes).is_err() {
        return Err(Error::Malformed);
    }
    if !with_kind!(kind, |L: Growth| true, false) && source.size() != bytes {
        return Err(Error::Malformed);
    }
    with_kind!(kind, |L: Validate| L::validate(geometry, source), Ok(()))
}

/// Whether a digest may be present.
#[inline(always)]
pub fn contains(
    kind: Kind,
    geometry: &Geometry,
    kernel: Kernel,
    source: &mut impl Source,
    digest: Digest,
) -> Result<bool> {
    with_kind!(kind, |L| L::contains(geometry, kernel, source, digest))
}

/// Inserts a digest, and says whether it tested absent before.
#[inline(always)]
pub(crate) fn insert(
    kind: Kind,
    geometry: &Geometry,
    kernel: Kernel,
    storage: &mut impl Writable,
    digest: Digest,
) -> Result<bool> {
    with_ability!(kind, |L: Insert| L::insert(
        geometry, kernel, storage, digest
    ))
}
