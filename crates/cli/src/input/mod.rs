//! Reads keys, in batches, from lists and tables as people save them.
//!
//! Bytes become `text` (unpacked, decoded, and refused if binary), which `lines`, `table` or
//! `json` cuts into keys; `parquet` cuts its own. Then `spelling` turns each into its bytes, and
//! `doubts` warns of those that are unlikely to match. `reader` joins these steps for one source,
//! and `stream` runs them for many, on other threads.

mod batch;
mod bytes;
mod doubts;
mod json;
#[cfg(feature = "command")]
mod keys;
mod lines;
mod options;
#[cfg(feature = "command")]
mod parquet;
mod reader;
#[cfg(feature = "command")]
mod source;
mod spelling;
#[cfg(feature = "command")]
mod stream;
mod table;
mod text;

pub use batch::Batch;
pub use bytes::MAX_LINE;
#[cfg(feature = "command")]
pub use keys::Keys;
pub use options::{Column, Delimiter, Options, Purpose, key_type};
pub use reader::Reader;
#[cfg(feature = "command")]
pub use source::{Source, Survey};
#[cfg(feature = "command")]
pub use stream::Stream;
#[cfg(feature = "command")]
pub use text::unpacked;
