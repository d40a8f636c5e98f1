//! How a table or a column family sorts its keys.

use std::cmp::Ordering;

/// The sequence number and type that follow a user's key inside the engines.
pub const SUFFIX_BYTES: usize = 8;

/// One of the built-in comparators.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Order {
    reversed: bool,
    /// The bytes of the timestamp that ends each stored key. Filters leave it out.
    pub timestamp_bytes: usize,
}

impl Order {
    /// Gives nothing for an application's own comparator.
    pub fn named(name: &[u8]) -> Option<Self> {
        let (base, timestamp_bytes) = name
            .strip_suffix(b".u64ts")
            .map_or((name, 0), |base| (base, 8));
        let reversed = match base {
            b"leveldb.BytewiseComparator" => false,
            b"rocksdb.ReverseBytewiseComparator" => true,
            _ => return None,
        };
        Some(Self {
            reversed,
            timestamp_bytes,
        })
    }

    pub fn compare(self, a: &[u8], b: &[u8]) -> Ordering {
        if self.reversed { b.cmp(a) } else { a.cmp(b) }
    }
}
