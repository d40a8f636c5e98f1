//! The elastic kind.

mod limits;
mod merging;
mod model;
mod sizes;

use bloomwire::{Filter, Geometry, Sizing, Storage};

use crate::xxh3;

fn planned(rate: f64, max_keys: u64, removable: bool) -> Geometry {
    let sizing = Sizing::new().rate(rate).max_keys(max_keys);
    sizing.removable(removable).plan().unwrap()
}

fn elastic(rate: f64, max_keys: u64, removable: bool) -> Filter {
    Filter::create(planned(rate, max_keys, removable), xxh3()).unwrap()
}

/// The exact number of different fingerprints.
fn held(filter: &Filter<impl Storage>) -> u64 {
    (filter.estimated_rate() * 2f64.powi(filter.geometry().hashes().into())) as u64
}

#[track_caller]
fn assert_opens(filter: &Filter<impl Storage>) {
    assert!(Filter::view(&filter.to_bytes().unwrap(), None).unwrap() == *filter);
}
