//! The keys that a filter must hold.

use std::collections::{BTreeMap, VecDeque};

#[derive(Clone, Default)]
pub struct Exact {
    /// Each key's inserts, less its removals.
    pub counts: BTreeMap<Vec<u8>, u32>,
    /// A window's length, and the keys in it from the oldest.
    window: Option<(u64, VecDeque<Vec<u8>>)>,
}

impl Exact {
    pub fn new(window: Option<u64>) -> Self {
        Self {
            counts: BTreeMap::new(),
            window: window.map(|length| (length, VecDeque::new())),
        }
    }

    pub fn insert(&mut self, key: &[u8]) {
        let count = self.counts.entry(key.to_vec()).or_default();
        *count = count.saturating_add(1);
        if let Some((length, recent)) = &mut self.window {
            recent.push_back(key.to_vec());
            if recent.len() as u64 > *length {
                let oldest = recent.pop_front().unwrap();
                self.remove(&oldest);
            }
        }
    }

    pub fn remove(&mut self, key: &[u8]) {
        let count = self.counts.get_mut(key).unwrap();
        *count -= 1;
        if *count == 0 {
            self.counts.remove(key);
        }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.window.as_ref().map(|window| window.0));
    }

    pub fn union(&mut self, other: &Self) {
        for (key, &theirs) in &other.counts {
            let count = self.counts.entry(key.clone()).or_default();
            *count = count.saturating_add(theirs);
        }
    }

    pub fn intersect(&mut self, other: &Self) {
        self.counts.retain(|key, count| {
            *count = other
                .counts
                .get(key)
                .map_or(0, |&theirs| theirs.min(*count));
            *count > 0
        });
    }
}
