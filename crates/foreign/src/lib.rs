//! Other systems' Bloom filters, read and written byte for byte: Parquet, Guava, Spark,
//! RedisBloom, RocksDB and LevelDB.
//!
//! ```
//! use bloomwire_foreign::{Filter, Format, Size};
//!
//! let mut filter = Filter::new(Format::Guava, 1000, Size::Rate(0.01))?;
//! filter.insert("ada@example.org")?;
//! let bytes = filter.to_bytes(); // what Guava's `BloomFilter.readFrom` takes
//!
//! assert!(Filter::from_bytes(Format::Guava, &bytes)?.contains("ada@example.org"));
//! # Ok::<(), bloomwire_foreign::Error>(())
//! ```
//!
//! Keys are the bytes that the system hashes; [`KeyType`] makes them from text. With the feature
//! `parquet`, `ParquetColumn` queries a whole Parquet file. [`Table`] and [`Database`] query the
//! files and folders of RocksDB and LevelDB.

#![warn(missing_docs)]

mod bits;
#[cfg(feature = "parquet")]
mod column;
mod database;
mod double_hashing;
mod error;
mod filter;
mod format;
mod guava;
mod java;
mod key;
mod leveldb;
mod mistaken;
mod parquet;
pub mod redis;
mod rocksdb;
mod scheme;
mod spark;
mod table;

#[cfg(feature = "parquet")]
pub use self::column::{ParquetCalendar, ParquetColumn};
pub use self::database::{Database, DatabaseFile};
pub use self::error::Error;
pub use self::filter::Filter;
pub use self::format::Format;
pub use self::key::KeyType;
pub use self::scheme::{Info, Size};
pub use self::table::{Table, TableInfo};

/// Runs the Rust in the manual's page.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/guides/other-systems.md")]
struct Manual;

/// Compiles the Rust in the page on storage engines.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/guides/storage-engines.md")]
struct StorageEngines;
