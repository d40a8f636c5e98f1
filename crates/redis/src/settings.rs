//! RedisBloom's settings: the sizes of a filter that a command does not size itself.

use std::ffi::CStr;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bloomwire_foreign::redis::{MAX_CAPACITY, MAX_EXPANSION, Options};

use bloomwire_foreign::redis::cuckoo as cf;

/// A whole number that `CONFIG SET` can change. Commands take the same range for it.
pub struct Setting {
    pub name: &'static CStr,
    pub range: RangeInclusive<u64>,
    pub default: u64,
    pub value: AtomicU64,
}

const fn setting(name: &'static CStr, default: u64, range: RangeInclusive<u64>) -> Setting {
    Setting {
        name,
        range,
        default,
        value: AtomicU64::new(default),
    }
}

const EXPANSIONS: RangeInclusive<u64> = 0..=MAX_EXPANSION as u64;

pub static BF_CAPACITY: Setting = setting(c"bf-initial-size", 100, 1..=MAX_CAPACITY);
pub static BF_EXPANSION: Setting = setting(c"bf-expansion-factor", 2, EXPANSIONS);
pub static CF_CAPACITY: Setting = setting(c"cf-initial-size", 1024, 2..=cf::MAX_CAPACITY);
pub static CF_BUCKET_SIZE: Setting = setting(c"cf-bucket-size", 2, 1..=255);
pub static CF_ITERATIONS: Setting = setting(c"cf-max-iterations", 20, 1..=65535);
pub static CF_EXPANSION: Setting = setting(c"cf-expansion-factor", 1, EXPANSIONS);
pub static CF_TABLES: Setting = setting(c"cf-max-expansions", 32, 1..=65536);

pub static NUMBERS: [&Setting; 7] = [
    &BF_CAPACITY,
    &BF_EXPANSION,
    &CF_CAPACITY,
    &CF_BUCKET_SIZE,
    &CF_ITERATIONS,
    &CF_EXPANSION,
    &CF_TABLES,
];

pub const RATE_NAME: &CStr = c"bf-error-rate";
pub const RATE_DEFAULT: &CStr = c"0.01";
/// The bits of an `f64`.
static RATE: AtomicU64 = AtomicU64::new(0.01_f64.to_bits());

/// Gives `None` unless `text` is a rate.
pub fn set_rate(text: &[u8]) -> Option<()> {
    let rate: f64 = str::from_utf8(text).ok()?.parse().ok()?;
    (rate > 0.0 && rate < 1.0).then(|| RATE.store(rate.to_bits(), Relaxed))
}

impl Setting {
    /// `number`, if it is in range.
    pub fn admit(&self, number: i64) -> Option<u64> {
        number.try_into().ok().filter(|n| self.range.contains(n))
    }
}

/// Where a command takes its defaults from.
#[derive(Clone, Copy, PartialEq)]
pub enum Defaults {
    Configured,
    /// For a command that another server, or this one in an earlier life, has already run. Where
    /// that server's settings mattered, it spelled them out.
    BuiltIn,
}

impl Defaults {
    pub fn get(self, setting: &Setting) -> u64 {
        match self {
            Self::Configured => setting.value.load(Relaxed),
            Self::BuiltIn => setting.default,
        }
    }

    pub fn bloom(self) -> Options {
        let mut options = Options::default();
        if self == Self::Configured {
            options.rate = f64::from_bits(RATE.load(Relaxed));
        }
        options.capacity = self.get(&BF_CAPACITY);
        options.expansion = self.get(&BF_EXPANSION) as u32;
        options
    }

    pub fn cuckoo(self) -> cf::Options {
        let bucket_size = self.get(&CF_BUCKET_SIZE);
        cf::Options {
            capacity: self.get(&CF_CAPACITY).max(2 * bucket_size),
            bucket_size: bucket_size as u8,
            max_iterations: self.get(&CF_ITERATIONS) as u16,
            expansion: self.get(&CF_EXPANSION) as u16,
        }
    }
}
