//! Rows that have no key.

use super::batch::{Batch, Origin};

/// Counts the rows that have no key, for one warning at the end of their source.
#[derive(Default)]
pub struct Keyless {
    count: u64,
    first: u64,
}

impl Keyless {
    pub fn add(&mut self, place: u64) {
        self.add_with(|| place);
    }

    pub fn add_with(&mut self, place: impl FnOnce() -> u64) {
        if self.count == 0 {
            self.first = place();
        }
        self.count += 1;
    }

    /// `what` says what the rows had in place of a key.
    pub fn report(&mut self, what: impl std::fmt::Display, batch: &mut Batch) {
        self.report_as(format_args!("rows with {what}"), batch);
    }

    /// `what` names what was skipped.
    pub fn report_as(&mut self, what: impl std::fmt::Display, batch: &mut Batch) {
        let Self { count, first } = std::mem::take(self);
        let unit = match batch.origin {
            Origin::Parquet { .. } => "in row",
            _ => "on line",
        };
        if count > 0 {
            batch.warnings.push(format!(
                "{}: skipped {what}: {count}, the first {unit} {first}",
                batch.source
            ));
        }
    }
}
