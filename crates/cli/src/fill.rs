//! Judges whether a filter still gives the rate that was asked for.

use std::path::Path;

use anyhow::{Result, ensure};
use bloomwire::{Ability, Filter, Geometry, Storage};

use crate::number::{show_count, show_rate};
use crate::terminal;

/// A filter whose rate is above this passes most keys that it was never given.
pub const USELESS: f64 = 0.5;

/// The leave to make a filter whose rate is worse than planned.
#[derive(clap::Args)]
pub struct Overfill {
    /// Take more keys than the filter was planned for, which raises its false-positive rate
    #[arg(long)]
    pub overfill: bool,
}

impl Overfill {
    /// Refuses a filter that is overfull, if it has gained keys since it held about `before`.
    pub fn check(&self, path: &Path, filter: &Filter<impl Storage>, before: f64) -> Result<()> {
        if self.overfill || !is_overfull(filter) {
            return Ok(());
        }
        let keys = filter.estimated_keys();
        if keys <= before {
            return Ok(());
        }
        self.refuse(path, filter.geometry(), keys, filter.estimated_rate())
    }

    /// Refuses a filter that would have `rate` with `keys` keys, which are too many for it.
    pub fn refuse(&self, path: &Path, geometry: &Geometry, keys: f64, rate: f64) -> Result<()> {
        ensure!(
            self.overfill,
            "nothing was written, since {} would be {}; build it with a larger -n or with --kind \
             elastic, or accept that rate with --overfill",
            path.display(),
            excess(geometry, keys, rate)
        );
        Ok(())
    }

    /// Refuses a size that gives a useless rate.
    pub fn check_size(&self, geometry: &Geometry) -> Result<()> {
        ensure!(
            self.overfill || geometry.rate() <= USELESS,
            "with {} keys, that size gives a false-positive rate of {}; give a larger size, or \
             accept that rate with --overfill",
            show_count(geometry.capacity()),
            show_rate(geometry.rate())
        );
        Ok(())
    }
}

/// A cuckoo filter can pass its planned keys and still keep its rate.
fn is_overfull(filter: &Filter<impl Storage>) -> bool {
    filter.is_overfull() && filter.estimated_rate() > filter.geometry().rate()
}

/// Says what is wrong with the filter's rate, if anything is.
pub fn fault(filter: &Filter<impl Storage>) -> Option<String> {
    let rate = filter.estimated_rate();
    if is_overfull(filter) {
        let excess = excess(filter.geometry(), filter.estimated_keys(), rate);
        return Some(format!("is {excess}"));
    }
    (rate > USELESS).then(|| {
        format!(
            "passes most keys: its false-positive rate is {}",
            show_rate(rate)
        )
    })
}

fn excess(geometry: &Geometry, keys: f64, rate: f64) -> String {
    format!(
        "overfull, with a false-positive rate of {} at about {} keys, where {} was planned for {}",
        show_rate(rate),
        show_count(keys.round() as u64),
        show_rate(geometry.rate()),
        show_count(geometry.capacity())
    )
}

/// Warns if `inserted` keys are more than a window is sure to remember.
pub fn warn_of_forgetting(geometry: &Geometry, inserted: u64) {
    if geometry.kind().supports(Ability::Turn) && inserted > geometry.capacity() {
        terminal::warn(format_args!(
            "the window is sure to hold only the last {} of these {} keys",
            show_count(geometry.capacity()),
            show_count(inserted)
        ));
    }
}
