//! Data that waits for a second pass: in memory while it is small, and then in a temporary file.

use std::io::{Read, Seek, Write};

use anyhow::{Context, Result, ensure};
use tempfile::SpooledTempFile;

const IN_MEMORY: usize = 2 << 20;
const BLOCK: usize = 64 << 10;

/// Records that are written once, and then read any number of times, in blocks of whole records.
pub struct Spool {
    file: SpooledTempFile,
    block: Vec<u8>,
    /// The length and CRC of each block in the file.
    blocks: Vec<(usize, u32)>,
}

impl Default for Spool {
    fn default() -> Self {
        Self::holding(IN_MEMORY)
    }
}

impl Spool {
    /// A spool that goes to a file once it passes `bytes`.
    pub fn holding(bytes: usize) -> Self {
        Self {
            file: SpooledTempFile::new(bytes),
            block: Vec::new(),
            blocks: Vec::new(),
        }
    }

    /// Adds the record that `write` appends to a buffer.
    pub fn push(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        write(&mut self.block);
        if self.block.len() >= BLOCK {
            self.flush()
        } else {
            Ok(())
        }
    }

    fn flush(&mut self) -> Result<()> {
        if !self.block.is_empty() {
            self.file.write_all(&self.block).with_context(failure)?;
            self.blocks
                .push((self.block.len(), crc32fast::hash(&self.block)));
            self.block.clear();
        }
        Ok(())
    }

    /// Reads every block, from the first.
    pub fn for_each(&mut self, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.flush()?;
        self.file.rewind().with_context(failure)?;
        let mut block = std::mem::take(&mut self.block);
        for &(length, crc) in &self.blocks {
            block.resize(length, 0);
            self.file.read_exact(&mut block).with_context(failure)?;
            ensure!(
                crc32fast::hash(&block) == crc,
                "{}: its bytes changed on the disk",
                failure()
            );
            visit(&block)?;
        }
        Ok(())
    }
}

pub fn failure() -> String {
    let folder = std::env::temp_dir();
    format!(
        "cannot use a temporary file in {} (TMPDIR chooses the folder)",
        folder.display()
    )
}

/// Whole keys, in a [`Spool`].
#[derive(Default)]
pub struct KeySpool {
    spool: Spool,
    count: u64,
}

impl KeySpool {
    /// Adds a key of under 4 GiB.
    pub fn push(&mut self, key: &[u8]) -> Result<()> {
        let length = u32::try_from(key.len())?;
        self.count += 1;
        self.spool.push(|block| {
            block.extend_from_slice(&length.to_le_bytes());
            block.extend_from_slice(key);
        })
    }

    /// The number of keys.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Reads every key, a run at a time.
    pub fn for_each(&mut self, mut visit: impl FnMut(&[&[u8]]) -> Result<()>) -> Result<()> {
        self.spool.for_each(|mut block| {
            let mut keys = Vec::new();
            while let Some((length, rest)) = block.split_first_chunk() {
                let key;
                (key, block) = rest.split_at(u32::from_le_bytes(*length) as usize);
                keys.push(key);
            }
            visit(&keys)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bit_that_flips_in_the_file_is_an_error() {
        let mut spool = Spool::holding(0);
        (0..3).for_each(|_| spool.push(|block| block.resize(BLOCK, 0)).unwrap());
        assert!(spool.for_each(|_| Ok(())).is_ok());
        spool.file.seek_relative(-9).unwrap();
        spool.file.write_all(&[1]).unwrap();
        let read = spool.for_each(|block| {
            assert!(!block.contains(&1));
            Ok(())
        });
        assert!(
            read.unwrap_err()
                .to_string()
                .contains("changed on the disk")
        );
    }
}
