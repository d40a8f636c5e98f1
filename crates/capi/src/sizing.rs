//! Geometries, and planning them.

use bloomwire::{Error, Geometry, Sizing, advanced};

use crate::names;
use crate::pointers::{input, output, sized};
use crate::status::{Failure, Outcome, bloomwire_status, run};

/// When planning: blocked for rates from 10% to 0.1%, and down to 1e-6 above 1 MiB; else classic.
pub const BLOOMWIRE_KIND_DEFAULT: u32 = 0;

macro_rules! constants {
    ([] $($(#[$doc:meta])* $code:literal $Kind:ident $name:literal $module:ident,)*) => {
        pastey::paste! { $(pub const [<BLOOMWIRE_KIND_ $name:upper>]: u32 = $code;)* }
    };
}

bloomwire::each_kind!(constants);

/// A filter's kind and size. Planning fills it in; firmware can hold it as a constant, and then
/// links no floating point.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bloomwire_geometry {
    /// A `BLOOMWIRE_KIND_` value other than the default.
    pub kind: u32,
    /// The cells that a key sets, k: 4, 8 or 16 if blocked, else 1 to 64.
    pub hashes: u32,
    /// 2 to 255 for a window or a timed filter, else 0.
    pub generations: u32,
    /// 0.
    pub reserved: u32,
    /// The bits or counters, m: of one generation, or of the first layer, where there are such.
    /// For an elastic filter it is 1, or more if the filter is removable.
    pub cells: u64,
    /// The planned keys, n, or 0 if not stated.
    pub capacity: u64,
    /// The planned rate, p, or 0 if not stated.
    pub rate: f64,
}

/// Two of keys, rate and size, for `bloomwire_solve` to find the third. A rate alone plans an
/// elastic filter. A field that is 0 is not given. Start from `BLOOMWIRE_SIZING_INIT`.
#[repr(C)]
pub struct bloomwire_sizing {
    /// The size of this struct.
    pub size: u32,
    /// A `BLOOMWIRE_KIND_` value.
    pub kind: u32,
    /// Fixes the hash count, k.
    pub hashes: u32,
    /// The generations of a window, 4 if not given, or of a timed filter, 2 if not given.
    pub generations: u32,
    /// The number of keys, or a window's length.
    pub keys: u64,
    /// The false-positive rate.
    pub rate: f64,
    /// The size, as the most bytes of payload.
    pub bytes: u64,
    /// The size, as bits for each of `keys`.
    pub bits_per_key: f64,
    /// An elastic filter's ceiling: the most different keys that it takes, 2^32 if not given.
    pub max_keys: u64,
    /// 1 if keys must be removable. An elastic filter then counts the copies of each key.
    pub removable: u32,
    /// 0.
    pub reserved: u32,
}

/// The textbook size of a classic filter, for comparison.
#[repr(C)]
pub struct bloomwire_textbook_size {
    /// m.
    pub bits: u64,
    /// k.
    pub hashes: u64,
    /// m / n.
    pub bits_per_key: f64,
    /// m in mebibytes.
    pub mib: f64,
}

fn count(value: u32) -> Outcome<u8> {
    Ok(value.try_into().map_err(|_| Error::InvalidGeometry)?)
}

impl bloomwire_geometry {
    /// Checks only that each field fits.
    #[inline(always)]
    pub(crate) fn to_unchecked(self) -> Outcome<Geometry> {
        if self.reserved != 0 {
            return Err(Error::InvalidGeometry.into());
        }
        Ok(advanced::unchecked_geometry(
            names::kind(self.kind)?,
            self.cells,
            count(self.hashes)?,
            count(self.generations)?,
            self.capacity,
            self.rate,
        ))
    }

    /// Leaves a scalable filter's first layer for that kind's own code to check.
    pub(crate) fn to_core(self) -> Outcome<Geometry> {
        let geometry = self.to_unchecked()?;
        Ok(geometry.check().map(|()| geometry)?)
    }

    fn to_checked(self) -> Outcome<Geometry> {
        let g = self.to_core()?;
        Ok(Geometry::new(
            g.kind(),
            g.cells(),
            g.hashes(),
            g.generations(),
            g.capacity(),
            g.rate(),
        )?)
    }
}

impl From<&Geometry> for bloomwire_geometry {
    fn from(geometry: &Geometry) -> Self {
        Self {
            kind: geometry.kind() as u32,
            hashes: geometry.hashes().into(),
            generations: geometry.generations().into(),
            reserved: 0,
            cells: geometry.cells(),
            capacity: geometry.capacity(),
            rate: geometry.rate(),
        }
    }
}

/// The smallest filter of a kind whose expected rate at `keys` keys is at most `rate`. No keys
/// count as one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_plan(
    kind: u32,
    keys: u64,
    rate: f64,
    out: *mut bloomwire_geometry,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let mut sizing = Sizing::new().keys(keys).rate(rate);
        if kind != BLOOMWIRE_KIND_DEFAULT {
            sizing = sizing.kind(names::kind(kind)?);
        }
        output(out, || Ok((&sizing.plan()?).into()))
    })
}

/// Plans a filter from any two of keys, rate and size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_solve(
    sizing: *const bloomwire_sizing,
    out: *mut bloomwire_geometry,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let given = sized(sizing)?;
        output(out, || Ok((&given.to_core()?.plan()?).into()))
    })
}

/// `bloomwire_solve` for a classic filter whose bare payload has any number of bytes from 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_plan_bare(
    sizing: *const bloomwire_sizing,
    out: *mut bloomwire_geometry,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let given = sized(sizing)?;
        output(out, || Ok((&given.to_core()?.plan_bare()?).into()))
    })
}

impl bloomwire_sizing {
    fn to_core(&self) -> Outcome<Sizing> {
        if self.removable > 1 || self.reserved != 0 {
            return Err(Failure::ARGUMENT);
        }
        let mut sizing = Sizing::new().removable(self.removable == 1);
        if self.max_keys != 0 {
            sizing = sizing.max_keys(self.max_keys);
        }
        if self.kind != BLOOMWIRE_KIND_DEFAULT {
            sizing = sizing.kind(names::kind(self.kind)?);
        }
        if self.hashes != 0 {
            sizing = sizing.hashes(count(self.hashes)?);
        }
        if self.generations != 0 {
            sizing = sizing.generations(count(self.generations)?);
        }
        if self.keys != 0 {
            sizing = sizing.keys(self.keys);
        }
        if self.rate != 0.0 {
            sizing = sizing.rate(self.rate);
        }
        if self.bytes != 0 {
            sizing = sizing.bytes(self.bytes);
        }
        if self.bits_per_key != 0.0 {
            sizing = sizing.bits_per_key(self.bits_per_key);
        }
        Ok(sizing)
    }
}

/// The textbook m and k. A filter of that size can miss its rate; `bloomwire_plan`'s does not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_textbook(
    keys: u64,
    rate: f64,
    out: *mut bloomwire_textbook_size,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let bloomwire::Textbook {
            bits,
            hashes,
            bits_per_key,
            mib,
            ..
        } = bloomwire::textbook(keys, rate)?;
        output(out, || {
            Ok(bloomwire_textbook_size {
                bits,
                hashes: hashes.into(),
                bits_per_key,
                mib,
            })
        })
    })
}

/// The memory that an empty filter needs, or 0 if the geometry is invalid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_geometry_bytes(geometry: *const bloomwire_geometry) -> u64 {
    // SAFETY: the header's rules.
    unsafe { input(geometry) }
        .and_then(|geometry| geometry.to_core())
        .map_or(0, |geometry| geometry.bytes())
}

/// The bytes of payload expected at `keys` keys. Only elastic and scalable filters grow; leave a
/// margin when sizing a buffer by this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_geometry_bytes_at(
    geometry: *const bloomwire_geometry,
    keys: u64,
    out: *mut u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { output(out, || Ok(input(geometry)?.to_checked()?.bytes_at(keys))) })
}

/// The expected false-positive rate at `keys` keys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_geometry_rate_at(
    geometry: *const bloomwire_geometry,
    keys: u64,
    out: *mut f64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { output(out, || Ok(input(geometry)?.to_checked()?.rate_at(keys))) })
}
