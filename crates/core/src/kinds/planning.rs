//! From keys, rate and memory to a geometry. The results are part of the format: filters planned
//! alike must merge, whichever release planned them.

use core::f64::consts::LN_2;

use crate::base::error::{Error, Result};
use crate::base::geometry::{Geometry, MAX_COUNT, MAX_HASHES};
use crate::base::names::{Ability, Kind};
use crate::base::sizing::{Sizing, check_rate};
use crate::kinds::Window;
use crate::kinds::layout::Grid;
use crate::{base::math, kinds::cells};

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

impl Kind {
    /// The kind that a filter gets unless one is named.
    ///
    /// It is blocked, the fastest, for rates from 10% to 0.1%. At lower rates blocked takes more
    /// memory, so it is the default only if classic would outgrow the cache, at 1 MiB, and blocked
    /// is at most 40% larger. That holds down to a rate of 1e-6. All other filters are classic.
    pub const fn default_for(keys: u64, rate: f64) -> Self {
        match Sizing::new().keys(keys).rate(rate).plan() {
            Ok(geometry) => geometry.kind,
            Err(_) => Self::for_rate(rate),
        }
    }
}

/// Whether the default may be blocked where a classic filter has `bytes`.
const fn may_be_blocked(rate: f64, bytes: u64) -> bool {
    matches!(Kind::for_rate(rate), Kind::Blocked) || rate < 0.001 && bytes > 1 << 20
}

/// Whether a blocked plan is the default for its own keys and rate.
const fn is_default(blocked: &Geometry) -> bool {
    let Geometry { capacity, rate, .. } = *blocked;
    matches!(Kind::for_rate(rate), Kind::Blocked)
        || matches!(plan(Kind::Classic, capacity, rate), Ok(classic)
            if may_be_blocked(rate, classic.bytes()) && 5 * blocked.bytes() <= 7 * classic.bytes())
}

impl Sizing {
    /// Solves the request.
    pub const fn plan(self) -> Result<Geometry> {
        if let Some(rate) = self.rate {
            attempt!(check_rate(rate));
        }
        if let Some(kind) = self.kind {
            return self.solve(kind);
        }
        if self.is_elastic() {
            return self.solve(Kind::Elastic);
        }
        // Classic is also for a hash count or a size that lines cannot have.
        let classic = self.solve(Kind::Classic);
        if let (Some(rate), Ok(classic)) = (self.rate, classic)
            && !may_be_blocked(rate, classic.bytes())
        {
            return Ok(classic);
        }
        match self.solve(Kind::Blocked) {
            Ok(blocked) if is_default(&blocked) => Ok(blocked),
            _ => classic,
        }
    }

    const fn solve(self, kind: Kind) -> Result<Geometry> {
        if self.max_keys.is_some() && !matches!(kind, Kind::Elastic) {
            return Err(Error::InvalidCeiling);
        }
        if self.removable {
            attempt!(kind.require(Ability::Remove));
        }
        let solved = attempt!(with_kind!(
            kind,
            |L: Solve| L::solve(&self),
            self.search(self.draft(kind, grid(kind).step, grid(kind).generations))
        ));
        attempt!(solved.check());
        Ok(solved)
    }

    /// Solves the request on the kind's grid.
    const fn search(self, mut draft: Geometry) -> Result<Geometry> {
        attempt!(draft.check());
        match (self.keys, self.rate, self.bytes, self.bits_per_key) {
            (Some(_), Some(_), None, None) => self.best(draft, Unknown::Cells),
            (Some(_), None, Some(bytes), None) => {
                draft.cells = attempt!(cells_within(&draft, bytes));
                self.best(draft, Unknown::Rate)
            }
            (Some(keys), None, None, Some(bits)) => {
                if bits.is_nan() || bits <= 0.0 {
                    return Err(Error::InvalidGeometry);
                }
                let (fixed, step) = byte_steps(&draft);
                let steps = math::ceil(keys as f64 * bits / 8.0 / step as f64);
                draft.cells = attempt!(cells_within(
                    &draft,
                    steps.saturating_mul(step).saturating_add(fixed)
                ));
                self.best(draft, Unknown::Rate)
            }
            (None, Some(_), Some(bytes), None) => {
                draft.cells = attempt!(cells_within(&draft, bytes));
                self.best(draft, Unknown::Keys)
            }
            _ => Err(Error::InvalidSizing),
        }
    }

    /// Solves for `unknown` with each hash count worth trying, and keeps the first best result.
    pub(super) const fn best(self, mut draft: Geometry, unknown: Unknown) -> Result<Geometry> {
        let ideal = match unknown {
            Unknown::Rate => LN_2 * draft.cells as f64 / part_keys(&draft) as f64,
            Unknown::Cells | Unknown::Keys => -math::ln(part_rate(&draft)) / LN_2,
        };
        let below = ideal.clamp(1.0, MAX_HASHES as f64 - 1.0) as u8;
        let mut choices: &[u8] = match (&self.hashes, grid(draft.kind).hashes) {
            (Some(hashes), _) => core::slice::from_ref(hashes),
            (None, []) => &[below, below + 1],
            (None, listed) => listed,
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
pub(super) enum Unknown {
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

/// The kind's grid. Only kinds that have one are searched or folded.
pub(crate) const fn grid(kind: Kind) -> Grid {
    with_kind!(kind, |L: Grid| L::GRID, cells::GRID)
}

/// The keys that one array of cells holds.
const fn part_keys(draft: &Geometry) -> u64 {
    if let Kind::Window = draft.kind {
        Window::generation_calls(draft)
    } else {
        draft.capacity
    }
}

/// The rate that one array of cells may have.
const fn part_rate(draft: &Geometry) -> f64 {
    draft.rate / math::divisor(draft.generations as u64) as f64
}

/// The payload's bytes with no cells, and the bytes that each step of cells adds.
const fn byte_steps(draft: &Geometry) -> (u64, u64) {
    let mut sized = Geometry { cells: 0, ..*draft };
    let fixed = sized.bytes();
    sized.cells = grid(draft.kind).step;
    (fixed, sized.bytes() - fixed)
}

/// The most cells that fit in `bytes`.
pub(crate) const fn cells_within(draft: &Geometry, bytes: u64) -> Result<u64> {
    let (fixed, step) = byte_steps(draft);
    if bytes > MAX_COUNT {
        Err(Error::TooLarge)
    } else if bytes < fixed + step {
        Err(Error::InvalidGeometry)
    } else {
        Ok((bytes - fixed) / math::divisor(step) * grid(draft.kind).step)
    }
}

/// The fewest cells that hold the draft's rate at its capacity, by bisection on its model.
const fn least_cells(mut draft: Geometry) -> Result<u64> {
    // Past this, digests that collide would use up most of the rate, whatever the size.
    if 2.0 * cells::collisions(part_keys(&draft) as f64) > part_rate(&draft) {
        return Err(Error::RateUnreachable);
    }
    let Grid {
        step,
        most_steps: most,
        ..
    } = grid(draft.kind);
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

impl Geometry {
    /// The most keys that keep the expected rate within `rate`. For a window, the longest one.
    pub(crate) const fn capacity_at(mut self, rate: f64) -> u64 {
        let (mut holds, mut fails) = (0u64, MAX_COUNT + 1);
        while fails - holds > 1 {
            self.capacity = holds.midpoint(fails);
            if self.worst_rate() <= rate {
                holds = self.capacity;
            } else {
                fails = self.capacity;
            }
        }
        holds
    }

    /// The expected rate at capacity. For a window, with every generation full.
    pub(crate) const fn worst_rate(&self) -> f64 {
        self.rate_at(if let Kind::Window = self.kind {
            u64::MAX
        } else {
            self.capacity
        })
    }
}
