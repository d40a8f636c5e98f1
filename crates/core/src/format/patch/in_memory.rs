//! Patches of files that are in memory.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::apply::{PatchFiles, Patcher};
use crate::base::error::{Error, Result};

/// The patch that turns the filter file `old` into the filter file `new`.
///
/// ```
/// let mut filter = bloomwire::Filter::new(100_000, 0.01)?;
/// let old = filter.to_bytes()?;
/// filter.insert("ada@example.com")?;
/// let new = filter.to_bytes()?;
///
/// let patch = bloomwire::diff(&old, &new)?;
/// assert!(patch.len() < 64);
/// assert_eq!(bloomwire::patch(&old, &patch)?, new);
/// # Ok::<(), bloomwire::Error>(())
/// ```
#[cfg(feature = "alloc")]
pub fn diff(old: &[u8], new: &[u8]) -> Result<Vec<u8>> {
    let mut patch = Vec::new();
    super::diff::diff_to(old, new, |bytes| append(&mut patch, bytes))?;
    Ok(patch)
}

/// The file that `patch` makes of the filter file `old`. A short patch can make a large file, so
/// use [`patch_to`] to set a limit.
#[cfg(feature = "alloc")]
pub fn patch(old: &[u8], patch: &[u8]) -> Result<Vec<u8>> {
    let mut new = Vec::new();
    patch_to(old, patch, |_, bytes| append(&mut new, bytes))?;
    Ok(new)
}

/// Passes to `write`, in pieces, the file that `patch` makes of the filter file `old`. Each piece
/// comes with the new file's whole length, so that `write` can refuse one that is too long.
pub fn patch_to(
    old: &[u8],
    patch: &[u8],
    write: impl FnMut(u64, &[u8]) -> Result<()>,
) -> Result<u64> {
    let (head, rest) = patch.split_at(patch.len().min(super::format::PATCH_HEADER));
    let (mut patcher, mut files) = (Patcher::new(), Files { old, write, len: 0 });
    patcher.feed(head, &mut files)?;
    files.len = patcher.new_len().unwrap_or(0);
    patcher.feed(rest, &mut files)?;
    patcher.finish(&mut files)
}

struct Files<'a, W> {
    old: &'a [u8],
    write: W,
    len: u64,
}

impl<W: FnMut(u64, &[u8]) -> Result<()>> PatchFiles for Files<'_, W> {
    fn read_old(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let rest = usize::try_from(offset).ok();
        let rest = rest.and_then(|offset| self.old.get(offset..));
        let bytes = rest.and_then(|rest| rest.get(..buffer.len()));
        buffer.copy_from_slice(bytes.ok_or(Error::Truncated)?);
        Ok(())
    }

    fn write_new(&mut self, _: u64, bytes: &[u8]) -> Result<()> {
        (self.write)(self.len, bytes)
    }
}

#[cfg(feature = "alloc")]
pub(crate) fn append(to: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
    to.try_reserve(bytes.len())
        .map_err(|_| Error::OutOfMemory)?;
    to.extend_from_slice(bytes);
    Ok(())
}
