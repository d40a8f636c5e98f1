//! The one list of kinds and the one list of hashes. Enums, dispatch, the C ABI's tables and the C
//! header's constants are all made from these.
//!
//! Each macro calls `$then!` with the other arguments in brackets, and then a line for each entry:
//! its code in a file, its type, its name and its module.

#[doc(hidden)]
#[macro_export]
macro_rules! each_kind {
    ($then:ident $(, $($with:tt)*)?) => { $then! { [$($($with)*)?]
        /// Bits anywhere in the filter: little memory, and the lowest rates.
        1 Classic "classic" classic,
        /// All of a key's bits in one 64-byte line: the fastest.
        2 Blocked "blocked" blocked,
        /// Classic with 4-bit counters, so that keys can be removed.
        3 Counting "counting" counting,
        /// Adds layers as keys arrive, for an unknown key count.
        4 Scalable "scalable" scalable,
        /// Remembers the latest insert calls, and forgets older ones.
        5 Window "window" window,
        /// Built once from all its keys, in the least memory. It can keep listed keys out for certain.
        6 Static "static" static_,
        /// A fingerprint for each key, so that keys can be removed in little memory.
        7 Cuckoo "cuckoo" cuckoo,
        /// Remembers keys for a length of time, and then forgets them.
        8 Timed "timed" timed,
        /// Needs no size: it grows with its keys, merges with any other, and can be made to remove.
        9 Elastic "elastic" elastic,
    } };
}

#[doc(hidden)]
#[macro_export]
macro_rules! each_hash {
    ($then:ident $(, $($with:tt)*)?) => { $then! { [$($($with)*)?]
        /// SipHash-1-3: small, and with a secret it withstands chosen keys.
        1 SipHash13 "siphash13" siphash,
        /// XXH3-64: faster, for keys that you trust.
        2 Xxh3 "xxh3" xxh3,
        /// The fastest, for trusted keys of 8 bytes, such as integers. It takes no others.
        3 Mix64 "mix64" mix64,
    } };
}
