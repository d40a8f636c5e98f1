//! Finds whether a list's hex keys all have one length, which then becomes the filter's rule.

use std::collections::BTreeSet;

use super::design::Blueprint;
use crate::input::Batch;

/// The lengths seen, or None where the list does not decide the rule.
pub struct Lengths(Option<BTreeSet<usize>>);

impl Lengths {
    pub fn of(blueprint: &Blueprint<'_>) -> Self {
        Self(blueprint.learns_length().then(BTreeSet::new))
    }

    pub fn see(&mut self, batch: &Batch) {
        if let Some(lengths) = self.0.as_mut().filter(|lengths| lengths.len() < 2) {
            match batch.has_parts() {
                true => self.0 = None,
                false => lengths.extend(batch.keys().map(<[u8]>::len)),
            }
        }
    }

    pub fn only(&self) -> Option<u16> {
        let lengths = self.0.as_ref().filter(|lengths| lengths.len() == 1)?;
        u16::try_from(*lengths.first()?).ok()
    }
}
