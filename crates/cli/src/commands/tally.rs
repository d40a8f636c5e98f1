//! Counts the keys that were expected in a filter and are not there.

use crate::input::Batch;
use crate::number::show_count;

#[derive(Default)]
pub struct Tally {
    pub keys: u64,
    pub absent: u64,
    first_absent: Option<String>,
}

impl Tally {
    pub fn record(&mut self, batch: &Batch, present: &[bool]) {
        self.keys += present.len() as u64;
        self.absent += present.iter().filter(|&&present| !present).count() as u64;
        if self.first_absent.is_none() {
            let first = present.iter().position(|&present| !present);
            self.first_absent = first.map(|index| batch.cite(index));
        }
    }

    /// Records so many keys, of which these are absent.
    pub fn record_absent(&mut self, keys: u64, mut absent: impl Iterator<Item = String>) {
        self.first_absent = absent.next();
        self.absent = u64::from(self.first_absent.is_some()) + absent.count() as u64;
        self.keys = keys;
    }

    /// Counts the absent keys and names the first, if there are any.
    pub fn complaint(&self) -> Option<String> {
        let [absent, keys] = [self.absent, self.keys].map(show_count);
        let first = self.first_absent.as_ref()?;
        Some(format!("lacks {absent} of {keys} keys (first, {first})"))
    }
}
