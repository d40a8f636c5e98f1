//! The formulas that textbooks and calculators give.

use core::f64::consts::LN_2;

use crate::base::error::{Error, Result};
use crate::base::math;
use crate::base::sizing::check_rate;

/// The textbook size of a classic filter. It is for comparison: a filter of this size can miss
/// its rate, because k is rounded and the formula is an approximation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Textbook {
    /// m = ⌈−n ln p / (ln 2)²⌉.
    pub bits: u64,
    /// k = (m / n) ln 2, rounded, and at least 1.
    pub hashes: u32,
    /// m / n.
    pub bits_per_key: f64,
    /// m in mebibytes.
    pub mib: f64,
}

/// The textbook size for `keys` keys at false-positive rate `rate`. No keys count as one.
pub const fn textbook(keys: u64, rate: f64) -> Result<Textbook> {
    attempt!(check_rate(rate));
    let keys = if keys == 0 { 1.0 } else { keys as f64 };
    let bits = math::ceil(-keys * math::ln(rate) / (LN_2 * LN_2));
    if bits == u64::MAX {
        return Err(Error::TooLarge);
    }
    let bits_per_key = bits as f64 / keys;
    let hashes = math::at_least(bits_per_key * LN_2 + 0.5, 1.0) as u32;
    Ok(Textbook {
        bits,
        hashes,
        bits_per_key,
        mib: bits as f64 / (8 << 20) as f64,
    })
}
