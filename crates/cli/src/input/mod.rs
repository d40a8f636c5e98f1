//! Reads keys, in batches, from lists and tables as people save them.
//!
//! Bytes become `text` (unpacked, decoded, and refused if binary), which `lines`, `table` or
//! `json` cuts into keys; `parquet` cuts its own. Then `spelling` turns each into its bytes, after
//! `shape` and `doubts` have refused a source whose keys are not what its owner means. `reader`
//! joins these steps for one source, and `stream` runs them for many, on other threads.

mod batch;
mod blocklist;
mod bytes;
mod column;
mod doubts;
mod json;
mod keyless;
#[cfg(feature = "command")]
mod keys;
mod lines;
mod names;
mod options;
#[cfg(feature = "command")]
mod parquet;
mod reader;
mod shape;
#[cfg(feature = "command")]
mod source;
mod spelling;
#[cfg(feature = "command")]
mod stream;
mod strings;
#[cfg(feature = "command")]
mod survey;
mod table;
mod text;
mod tidy;
mod tuples;

pub use batch::Batch;
pub use batch::Role;
pub use bytes::MAX_LINE;
pub use column::{Column, Delimiter};
pub use options::{Options, Purpose, has_extension, key_type};
pub use reader::Reader;
#[cfg(feature = "command")]
pub use {keys::Keys, source::Source, stream::Stream, survey::Survey, text::unpacked};
