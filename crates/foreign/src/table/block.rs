//! Blocks of sorted entries, in which each key reuses the start of the one before.

use std::collections::BTreeMap;

use super::file::{File, Handle, TRAILER_BYTES, damaged};
use super::wire::{string, take, varint};
use crate::Error;
use crate::error::require;

/// The last word of a block counts its restart points, and has flags above that. This one only
/// says that the keys are evenly spread.
const UNIFORM: u32 = 1 << 29;
const MAX_RESTARTS: u32 = (1 << 28) - 1;
const HIGHEST_SEQUENCE: [u8; 7] = [0xff; 7];

/// Gives `visit` each key, the number of bytes that it shares, and the bytes from its value on.
/// It must step over the value, whose length comes with it if `sized`.
fn walk(
    file: &File,
    handle: Handle,
    sized: bool,
    mut visit: impl FnMut(&[u8], u64, &mut &[u8]) -> Result<(), Error>,
) -> Result<(), Error> {
    let block = file.block(handle)?;
    let broken = || damaged("has a damaged metadata block");
    let (body, last) = block.split_last_chunk().ok_or_else(broken)?;
    let restarts = u32::from_le_bytes(*last) & !UNIFORM;
    require!(
        restarts <= MAX_RESTARTS,
        Unsupported,
        "an index in a newer block layout"
    );
    let end = body
        .len()
        .checked_sub(restarts as usize * 4)
        .ok_or_else(broken)?;
    let (mut rest, mut key) = (&body[..end], Vec::new());
    while !rest.is_empty() {
        let (shared, fresh) = (varint(&mut rest)?, varint(&mut rest)?);
        let length = sized.then(|| varint(&mut rest)).transpose()?;
        if shared > key.len() as u64 {
            return Err(broken());
        }
        key.truncate(shared as usize);
        key.extend(take(&mut rest, fresh)?);
        file.spend(key.len() + 32)?;
        match length {
            Some(length) => visit(&key, shared, &mut take(&mut rest, length)?)?,
            None => visit(&key, shared, &mut rest)?,
        }
    }
    Ok(())
}

/// The metaindex, the properties, or the deleted ranges.
#[derive(Default)]
pub struct Names(BTreeMap<Vec<u8>, Vec<u8>>);

impl Names {
    pub fn read(file: &File, handle: Handle) -> Result<Self, Error> {
        let mut names = BTreeMap::new();
        walk(file, handle, true, |name, _, value| {
            names.insert(name.to_vec(), value.to_vec());
            Ok(())
        })?;
        Ok(Self(names))
    }

    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.0.get(name.as_bytes()).map(Vec::as_slice)
    }

    pub fn number(&self, name: &str) -> Result<Option<u64>, Error> {
        self.get(name)
            .map(|mut value| varint(&mut value))
            .transpose()
    }

    pub fn handle(&self, name: &str) -> Result<Option<Handle>, Error> {
        self.get(name)
            .map(|mut value| Handle::read(&mut value))
            .transpose()
    }

    pub fn entries(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.0.iter().map(|(name, value)| (&name[..], &value[..]))
    }

    /// The rest of the first name that starts with `prefix`, and its value.
    pub fn starting(&self, prefix: &str) -> Option<(&[u8], &[u8])> {
        let mut names = self.0.iter();
        names.find_map(|(name, value)| Some((name.strip_prefix(prefix.as_bytes())?, &value[..])))
    }
}

/// How a table writes the entries of its indexes.
#[derive(Clone, Copy, Default)]
pub struct IndexCoding {
    /// Values have no length, and where a key shares bytes, hold only the change in size.
    pub deltas: bool,
    /// Each value ends in its block's first key.
    pub first_keys: bool,
}

/// A key that lies between the last of one block and the first of the next.
#[derive(Debug)]
pub struct Separator {
    pub key: Box<[u8]>,
    /// The engine made this key up, and looks for its equal in the next block.
    pub is_exclusive: bool,
}

impl Separator {
    /// Drops the `bytes` that follow the user's key.
    pub fn without_suffix(&self, bytes: usize) -> Option<Self> {
        let (key, suffix) = self.key.split_at(self.key.len().checked_sub(bytes)?);
        Some(Self {
            key: key.into(),
            is_exclusive: suffix.ends_with(&HIGHEST_SEQUENCE),
        })
    }
}

impl IndexCoding {
    pub fn read(self, file: &File, handle: Handle) -> Result<Vec<(Separator, Handle)>, Error> {
        let (mut entries, mut last) = (Vec::new(), Handle::default());
        walk(file, handle, !self.deltas, |key, shared, value| {
            last = if self.deltas && shared > 0 {
                let zigzag = varint(value)?;
                Handle {
                    offset: last
                        .offset
                        .wrapping_add(last.size)
                        .wrapping_add(TRAILER_BYTES),
                    size: last
                        .size
                        .wrapping_add((zigzag >> 1) ^ (zigzag & 1).wrapping_neg()),
                }
            } else {
                Handle::read(value)?
            };
            if self.first_keys {
                string(value)?;
            }
            entries.push((
                Separator {
                    key: key.into(),
                    is_exclusive: false,
                },
                last,
            ));
            Ok(())
        })?;
        Ok(entries)
    }
}
