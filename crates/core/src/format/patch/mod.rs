//! Patches, which turn one filter file into another. `docs/patches.md` has the format.

mod apply;
mod diff;
mod format;

pub use apply::{PatchFiles, Patcher};
pub use diff::diff_to;
#[cfg(feature = "alloc")]
pub use in_memory::{diff, patch};

#[cfg(feature = "alloc")]
mod in_memory {
    use alloc::vec::Vec;

    use super::{PatchFiles, Patcher, diff_to};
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
    pub fn diff(old: &[u8], new: &[u8]) -> Result<Vec<u8>> {
        let mut patch = Vec::new();
        diff_to(old, new, |bytes| append(&mut patch, bytes))?;
        Ok(patch)
    }

    /// The file that `patch` makes of the filter file `old`.
    ///
    /// A short patch can make a large file. To set a limit, use a [`Patcher`].
    pub fn patch(old: &[u8], patch: &[u8]) -> Result<Vec<u8>> {
        let mut files = Files {
            old,
            new: Vec::new(),
        };
        let mut patcher = Patcher::new();
        patcher.feed(patch, &mut files)?;
        patcher.finish(&mut files)?;
        Ok(files.new)
    }

    struct Files<'a> {
        old: &'a [u8],
        new: Vec<u8>,
    }

    impl PatchFiles for Files<'_> {
        fn read_old(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()> {
            let rest = usize::try_from(offset).map(|offset| self.old.get(offset..));
            let bytes = rest
                .ok()
                .flatten()
                .and_then(|rest| rest.get(..buffer.len()));
            buffer.copy_from_slice(bytes.ok_or(Error::Truncated)?);
            Ok(())
        }

        fn write_new(&mut self, _: u64, bytes: &[u8]) -> Result<()> {
            append(&mut self.new, bytes)
        }
    }

    fn append(to: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
        to.try_reserve(bytes.len())
            .map_err(|_| Error::OutOfMemory)?;
        to.extend_from_slice(bytes);
        Ok(())
    }
}
