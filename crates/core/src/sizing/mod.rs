//! From keys, rate and memory to a geometry. The results are part of the format: filters planned
//! alike must merge, whichever release planned them.

pub(crate) mod math;
pub(crate) mod model;
mod textbook;

use core::f64::consts::LN_2;

pub use textbook::{Textbook, textbook};

use crate::geometry::{MAX_COUNT, MAX_HASHES};
use crate::kinds::blocked::{LINE_BITS, MAX_LINES};
use crate::kinds::{RECORD, scalable::Layer};
use crate::{Error, Geometry, Kind, Result};

/// The smallest filter of a kind whose expected false-positive rate at `keys` keys is at most
/// `rate`. No keys count as one.
///
/// ```
/// use bloomwire::{Kind, plan};
///
/// let geometry = plan(Kind::Blocked, 1_000_000, 0.01)?;
/// assert_eq!(geometry.hashes(), 8);
/// assert!(geometry.rate_at(1_000_000) <= 0.01);
/// # Ok::<(), bloomwire::Error>(())
/// ```
pub const fn plan(kind: Kind, keys: u64, rate: f64) -> Result<Geometry> {
    Sizing::new().kind(kind).keys(keys).rate(rate).plan()
}

/// Plans a filter from any two of keys, rate and size, and solves for the third.
///
/// ```
/// let geometry = bloomwire::Sizing::new().bytes(4096).rate(0.01).plan()?;
/// assert!(geometry.capacity() > 3200);
/// # Ok::<(), bloomwire::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Sizing {
    kind: Option<Kind>,
    keys: Option<u64>,
    rate: Option<f64>,
    bytes: Option<u64>,
    bits_per_key: Option<f64>,
    hashes: Option<u8>,
    generations: Option<u8>,
}

impl Sizing {
    /// A request with nothing given yet.
    pub const fn new() -> Self {
        Self {
            kind: None,
            keys: None,
            rate: None,
            bytes: None,
            bits_per_key: None,
            hashes: None,
            generations: None,
        }
    }

    /// The kind. The default is [`Kind::for_rate`].
    pub const fn kind(self, kind: Kind) -> Self {
        Self {
            kind: Some(kind),
            ..self
        }
    }

    /// The number of keys, or a window's length in insert calls. 0 counts as 1.
    pub const fn keys(self, keys: u64) -> Self {
        Self {
            keys: Some(if keys == 0 { 1 } else { keys }),
            ..self
        }
    }

    /// The false-positive rate.
    pub const fn rate(self, rate: f64) -> Self {
        Self {
            rate: Some(rate),
            ..self
        }
    }

    /// The size, as the most bytes that the payload may take.
    pub const fn bytes(self, bytes: u64) -> Self {
        Self {
            bytes: Some(bytes),
            ..self
        }
    }

    /// The size, as bits of memory for each key, rounded up to whole words or lines.
    pub const fn bits_per_key(self, bits: f64) -> Self {
        Self {
            bits_per_key: Some(bits),
            ..self
        }
    }

    /// Fixes the hash count, k. The default is the best one.
    pub const fn hashes(self, hashes: u8) -> Self {
        Self {
            hashes: Some(hashes),
            ..self
        }
    }

    /// A window's number of generations, 4 by default. More take less memory, up to about 8, and
    /// forget more punctually; fewer answer faster.
    pub const fn generations(self, generations: u8) -> Self {
        Self {
            generations: Some(generations),
            ..self
        }
    }

    /// Solves the request.
    pub const fn plan(self) -> Result<Geometry> {
        if let Some(rate) = self.rate {
            attempt!(check_rate(rate));
        }
        match (self.kind, self.rate) {
            (Some(kind), _) => self.solve(kind),
            (None, Some(rate)) => match self.solve(Kind::for_rate(rate)) {
                // A hash count or a size that a line cannot have.
                Err(Error::InvalidGeometry) => self.solve(Kind::Classic),
                result => result,
            },
            (None, None) => match self.solve(Kind::Blocked) {
                Ok(blocked) if matches!(Kind::for_rate(blocked.rate), Kind::Blocked) => Ok(blocked),
                _ => self.solve(Kind::Classic),
            },
        }
    }

    const fn solve(self, kind: Kind) -> Result<Geometry> {
        let generations = match (kind, self.generations) {
            (_, Some(generations)) => generations,
            (Kind::Window, None) => 4,
            (_, None) => 0,
        };
        let hashes = if let Some(hashes) = self.hashes {
            hashes
        } else {
            8
        };
        let capacity = if let Some(keys) = self.keys { keys } else { 1 };
        let rate = if let Some(rate) = self.rate {
            rate
        } else {
            0.0
        };
        let mut draft = Geometry {
            kind,
            hashes,
            generations,
            cells: LINE_BITS,
            capacity,
            rate,
        };
        attempt!(draft.check());

        let solved = match (kind, self.keys, self.rate, self.bytes, self.bits_per_key) {
            (Kind::Scalable, Some(_), Some(_), None, None) => {
                let layer = attempt!(Layer::planned(capacity, rate));
                if self.hashes.is_some() && hashes != layer.hashes {
                    return Err(Error::InvalidGeometry);
                }
                Geometry {
                    cells: layer.cells,
                    hashes: layer.hashes,
                    ..draft
                }
            }
            (Kind::Scalable, ..) => return Err(Error::InvalidSizing),
            (_, Some(_), Some(_), None, None) => attempt!(self.best(draft, Unknown::Cells)),
            (_, Some(_), None, Some(bytes), None) => {
                draft.cells = attempt!(cells_within(&draft, bytes));
                attempt!(self.best(draft, Unknown::Rate))
            }
            (_, Some(keys), None, None, Some(bits)) => {
                if bits.is_nan() || bits <= 0.0 {
                    return Err(Error::InvalidGeometry);
                }
                let (fixed, step) = byte_steps(&draft);
                let steps = math::ceil(keys as f64 * bits / 8.0 / step as f64);
                draft.cells = attempt!(cells_within(
                    &draft,
                    steps.saturating_mul(step).saturating_add(fixed)
                ));
                attempt!(self.best(draft, Unknown::Rate))
            }
            (_, None, Some(_), Some(bytes), None) => {
                draft.cells = attempt!(cells_within(&draft, bytes));
                attempt!(self.best(draft, Unknown::Keys))
            }
            _ => return Err(Error::InvalidSizing),
        };
        attempt!(solved.check());
        Ok(solved)
    }

    /// Solves for `unknown` with each hash count worth trying, and keeps the first best result.
    const fn best(self, mut draft: Geometry, unknown: Unknown) -> Result<Geometry> {
        let ideal = match unknown {
            Unknown::Rate => LN_2 * draft.cells as f64 / part_keys(&draft) as f64,
            Unknown::Cells | Unknown::Keys => -math::ln(part_rate(&draft)) / LN_2,
        };
        let below = ideal.clamp(1.0, MAX_HASHES as f64 - 1.0) as u8;
        let mut choices: &[u8] = match (&self.hashes, draft.kind) {
            (Some(hashes), _) => core::slice::from_ref(hashes),
            (None, Kind::Blocked) => &[8, 4, 16],
            (None, _) => &[below, below + 1],
        };
        let mut best = Err(Error::RateUnreachable);
        while let [hashes, rest @ ..] = choices {
            (draft.hashes, choices) = (*hashes, rest);
            best = match (best, unknown.solve(draft)) {
                (Ok(old), Ok(new)) if unknown.cost(&new) < unknown.cost(&old) => Ok(new),
                (Ok(old), _) => Ok(old),
                (Err(_), new) => new,
            };
        }
        best
    }
}

#[derive(Clone, Copy)]
enum Unknown {
    Cells,
    Rate,
    Keys,
}

impl Unknown {
    const fn solve(self, mut draft: Geometry) -> Result<Geometry> {
        match self {
            Self::Cells => draft.cells = attempt!(least_cells(draft)),
            Self::Rate => draft.rate = draft.worst_rate(),
            Self::Keys => draft.capacity = draft.capacity_at(draft.rate),
        }
        if draft.capacity == 0 {
            Err(Error::RateUnreachable)
        } else {
            Ok(draft)
        }
    }

    const fn cost(self, solved: &Geometry) -> f64 {
        match self {
            Self::Cells => solved.cells as f64,
            Self::Rate => solved.rate,
            Self::Keys => -(solved.capacity as f64),
        }
    }
}

pub(crate) const fn check_rate(rate: f64) -> Result<()> {
    if rate > 0.0 && rate < 1.0 {
        Ok(())
    } else {
        Err(Error::InvalidRate)
    }
}

/// The keys that one array of cells holds: a generation's share for a window, else all.
const fn part_keys(draft: &Geometry) -> u64 {
    match draft.kind {
        Kind::Window => model::generation_keys(draft.capacity, draft.generations),
        _ => draft.capacity,
    }
}

/// The rate that one array of cells may have.
const fn part_rate(draft: &Geometry) -> f64 {
    match draft.kind {
        Kind::Window => draft.rate / draft.generations as f64,
        _ => draft.rate,
    }
}

/// Planned sizes are a whole number of steps of this many cells.
pub(crate) const fn cell_step(kind: Kind) -> u64 {
    if let Kind::Blocked = kind {
        LINE_BITS
    } else {
        64
    }
}

/// The payload's bytes with no cells, and the bytes that each step of cells adds.
const fn byte_steps(draft: &Geometry) -> (u64, u64) {
    let fixed = if let Kind::Window = draft.kind {
        RECORD as u64
    } else {
        0
    };
    (
        fixed,
        Geometry {
            cells: cell_step(draft.kind),
            ..*draft
        }
        .bytes()
            - fixed,
    )
}

/// The most cells that fit in `bytes`.
pub(crate) const fn cells_within(draft: &Geometry, bytes: u64) -> Result<u64> {
    let (fixed, step) = byte_steps(draft);
    if bytes > MAX_COUNT {
        Err(Error::TooLarge)
    } else if bytes < fixed + step {
        Err(Error::InvalidGeometry)
    } else {
        Ok((bytes - fixed) / math::divisor(step) * cell_step(draft.kind))
    }
}

/// The fewest cells that hold the draft's rate at its capacity, by bisection on its model.
const fn least_cells(mut draft: Geometry) -> Result<u64> {
    // Past this, digests that collide would use up most of the rate, whatever the size.
    if 2.0 * model::classic_collisions(part_keys(&draft) as f64) > part_rate(&draft) {
        return Err(Error::RateUnreachable);
    }
    let step = cell_step(draft.kind);
    let most = if let Kind::Blocked = draft.kind {
        MAX_LINES
    } else {
        MAX_COUNT / step
    };
    let (mut fails, mut holds) = (0u64, most + 1);
    while holds - fails > 1 {
        let middle = fails.midpoint(holds);
        draft.cells = middle * step;
        if draft.worst_rate() <= draft.rate {
            holds = middle;
        } else {
            fails = middle;
        }
    }
    if holds > most {
        Err(Error::TooLarge)
    } else {
        Ok(holds * step)
    }
}
