//! Patches, which turn one filter file into another. `docs/reference/updates.md` has the format.

mod apply;
mod diff;
mod format;
mod in_memory;
pub(crate) mod machine;

pub use apply::{PatchFiles, Patcher};
pub use diff::diff_to;
#[cfg(feature = "alloc")]
pub(crate) use in_memory::append;
pub use in_memory::patch_to;
#[cfg(feature = "alloc")]
pub use in_memory::{diff, patch};
