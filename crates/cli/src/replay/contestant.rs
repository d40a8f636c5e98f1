//! The filters that a replay compares: Bloomwire's kinds, and the storage engines' formats.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, ensure};
use bloomwire::{Builder, Filter, Geometry, Hasher, Kind, Sizing};
use bloomwire_foreign::{self as foreign, Format, Size};

use crate::spool::KeySpool;
use crate::stored;

/// A static filter's digests beyond this much go to a temporary file.
const BUILDER_BYTES: usize = 32 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Design {
    Own(Kind),
    Engine(Format),
}

impl Design {
    /// The designs whose size a budget decides.
    pub const ALL: &[Self] = &[
        Self::Own(Kind::Blocked),
        Self::Own(Kind::Classic),
        Self::Own(Kind::Counting),
        Self::Own(Kind::Cuckoo),
        Self::Own(Kind::Static),
        Self::Engine(Format::RocksDb),
        Self::Engine(Format::RocksDbLegacy),
        Self::Engine(Format::LevelDb),
        Self::Engine(Format::Parquet),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Own(kind) => kind.name(),
            Self::Engine(format) => format.name(),
        }
    }

    /// Refuses rules for keys that the design cannot follow.
    pub fn check(self, hasher: &Hasher) -> Result<()> {
        ensure!(
            matches!(self, Self::Own(_)) || !(hasher.ignore_case() || hasher.unicode().is_some()),
            "{} hashes a key's bytes as they are, so it cannot ignore case or normalise",
            self.name()
        );
        Ok(())
    }
}

/// One design at one budget.
#[derive(Clone, Copy)]
pub struct Entry {
    pub design: Design,
    pub bits_per_key: f64,
    pub hasher: Hasher,
    /// The distinct stored keys, as `hasher` sees them.
    pub keys: u64,
}

/// Adds up the time of some steps, and leaves out what happens between them.
#[derive(Default)]
struct Stopwatch(f64);

impl Stopwatch {
    fn time<T>(&mut self, step: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = step();
        self.0 += start.elapsed().as_secs_f64();
        result
    }
}

impl Entry {
    fn geometry(&self, kind: Kind) -> Result<Geometry> {
        let sizing = Sizing::new().kind(kind).keys(self.keys);
        Ok(sizing.bits_per_key(self.bits_per_key).plan()?)
    }

    fn empty(&self, format: Format) -> Result<foreign::Filter> {
        let size = Size::ExactBitsPerKey(self.bits_per_key);
        Ok(foreign::Filter::new(format, self.keys, size)?)
    }

    /// Fails if the design has no filter of this size.
    pub fn check(&self) -> Result<()> {
        match self.design {
            Design::Own(kind) => self.geometry(kind).map(drop),
            Design::Engine(format) => self.empty(format).map(drop),
        }
    }

    /// Gives the filter, and the seconds that it took to hash and insert the keys.
    pub fn build(&self, stored: &mut KeySpool) -> Result<(Contestant, f64)> {
        let mut watch = Stopwatch::default();
        let contestant = match self.design {
            Design::Own(Kind::Static) => {
                let mut builder = Builder::new(self.geometry(Kind::Static)?.rate(), self.hasher)?;
                builder.set_threads(1);
                builder.spill_to(std::env::temp_dir(), BUILDER_BYTES)?;
                stored.for_each(|keys| Ok(watch.time(|| builder.insert_batch(keys))?))?;
                Contestant::Own(watch.time(|| builder.build())?)
            }
            Design::Own(kind) => {
                let geometry = self.geometry(kind)?;
                let mut filter = watch.time(|| stored::create(geometry, self.hasher))?;
                // A cuckoo filter keeps a copy for each insert, and has no room for repeats.
                let skips_repeats = kind == Kind::Cuckoo && stored.count() > self.keys;
                let mut insert = |keys: &[&[u8]]| {
                    if !skips_repeats {
                        return filter.insert_batch(keys);
                    }
                    keys.iter().try_for_each(|&key| {
                        if filter.contains(key) {
                            Ok(())
                        } else {
                            filter.insert(key).map(drop)
                        }
                    })
                };
                stored.for_each(|keys| Ok(watch.time(|| insert(keys))?))?;
                Contestant::Own(filter)
            }
            Design::Engine(format) => {
                let mut filter = watch.time(|| self.empty(format))?;
                let prefix = self.hasher.prefix();
                let mut insert = |key: &&[u8]| filter.insert(cut(key, prefix)).map(drop);
                stored
                    .for_each(|keys| Ok(watch.time(|| keys.iter().try_for_each(&mut insert))?))?;
                Contestant::Engine(filter, prefix)
            }
        };
        Ok((contestant, watch.0))
    }
}

/// A prefix of 0 is the whole key.
fn cut(key: &[u8], prefix: u16) -> &[u8] {
    key.get(..prefix.into())
        .filter(|_| prefix > 0)
        .unwrap_or(key)
}

pub enum Contestant {
    Own(Filter),
    /// With the length of its prefixes.
    Engine(foreign::Filter, u16),
}

/// What a filter's design and bits say of it.
pub struct Figures {
    pub bytes: u64,
    pub rate: f64,
    /// The mean number of different 64-byte lines that a query reads.
    pub cache_lines: f64,
}

impl Contestant {
    /// Asks one key at a time, as an application would.
    pub fn ask(&self, keys: &[&[u8]], maybes: &mut Vec<bool>) {
        match self {
            Self::Own(filter) => {
                maybes.extend(keys.iter().map(|&key| black_box(filter.contains(key))))
            }
            Self::Engine(filter, prefix) => {
                maybes.extend(
                    keys.iter()
                        .map(|key| black_box(filter.contains(cut(key, *prefix)))),
                );
            }
        }
    }

    /// For `keys` stored keys, and a log in which the share `absent` of the queries test absent.
    pub fn figures(&self, keys: u64, absent: f64) -> Figures {
        match self {
            Self::Own(filter) => {
                let geometry = filter.geometry();
                let (bytes, hashes) = (geometry.bytes(), geometry.hashes().into());
                let cache_lines = match geometry.kind() {
                    Kind::Blocked => 1.0,
                    // Two entries of the shards' table, and then the columns of two blocks.
                    Kind::Static => adjacent_lines(96, 16) + adjacent_lines(128 * hashes, 64),
                    // Two windows, each of two slots.
                    Kind::Cuckoo => 2.0 * adjacent_lines(2 * hashes, 1),
                    _ => scattered_lines(bytes, hashes, filter.estimated_rate(), absent),
                };
                Figures {
                    bytes,
                    rate: geometry.rate_at(keys),
                    cache_lines,
                }
            }
            Self::Engine(filter, _) => {
                let info = filter.info();
                let (bytes, rate) = (info.bytes, info.estimated_rate);
                let cache_lines = match info.format {
                    Format::LevelDb => scattered_lines(bytes, info.hashes as i32, rate, absent),
                    _ => 1.0,
                };
                Figures {
                    bytes,
                    rate,
                    cache_lines,
                }
            }
        }
    }
}

/// The lines of a query that reads a cell for each hash, anywhere in the filter, and stops at the
/// first that is clear.
fn scattered_lines(bytes: u64, hashes: i32, rate: f64, absent: f64) -> f64 {
    let lines = bytes.div_ceil(64) as f64;
    let touched = |probes| lines * (1.0 - (1.0 - lines.recip()).powi(probes));
    // The chance of stopping falls by the filter's fill from each probe to the next.
    let fill = rate.powf(f64::from(hashes).recip());
    let weight = |probes: i32| fill.powi(probes - 1);
    let stopping = (1..=hashes)
        .map(|probes| weight(probes) * touched(probes))
        .sum::<f64>()
        / (1..=hashes).map(weight).sum::<f64>();
    absent * stopping + (1.0 - absent) * touched(hashes)
}

/// The lines that a run of `bits` bits lies in, if it starts at any multiple of `step`.
fn adjacent_lines(bits: i32, step: i32) -> f64 {
    1.0 + f64::from((bits - step).max(0)) / 512.0
}
