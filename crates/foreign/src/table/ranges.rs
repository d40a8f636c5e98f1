//! The ranges of keys that RocksDB's `DeleteRange` removes, which no filter holds.

use super::order::Order;

/// A range's first key, and the key after its last.
pub type Ends = [Box<[u8]>; 2];

#[derive(Debug, Default)]
pub struct Ranges {
    /// Without a known order, any key may lie in a range.
    order: Option<Order>,
    /// In order, and apart from each other.
    ranges: Vec<Ends>,
}

impl Ranges {
    pub fn new(order: Option<Order>, mut ranges: Vec<Ends>) -> Self {
        if let Some(order) = order {
            ranges.sort_by(|a, b| order.compare(&a[0], &b[0]));
            ranges.dedup_by(|[first, end], [_, earlier_end]| {
                let overlaps = order.compare(first, earlier_end).is_le();
                if overlaps && order.compare(end, earlier_end).is_gt() {
                    std::mem::swap(end, earlier_end);
                }
                overlaps
            });
        }
        Self { order, ranges }
    }

    pub fn contains(&self, key: &[u8]) -> bool {
        let Some(order) = self.order else {
            return !self.ranges.is_empty();
        };
        let begun = (self.ranges).partition_point(|[first, _]| order.compare(first, key).is_le());
        (self.ranges[..begun].last()).is_some_and(|[_, end]| order.compare(key, end).is_lt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_that_overlap_or_nest_hold_what_each_does() {
        let pairs = [[20, 22], [1, 9], [2, 3], [8, 12], [15, 15], [21, 25]];
        let ranges = Vec::from(pairs.map(|ends| ends.map(|end| [end].into())));
        let (known, unknown) = [Some(Order::default()), None]
            .map(|order| Ranges::new(order, ranges.clone()))
            .into();
        for key in 0..30 {
            let expected = pairs.iter().any(|&[a, b]| (a..b).contains(&key));
            assert_eq!(known.contains(&[key]), expected, "{key}");
            assert!(unknown.contains(&[key]));
        }
    }
}
