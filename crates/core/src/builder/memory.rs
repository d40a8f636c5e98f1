//! Vectors that grow with an error in place of an abort.

use alloc::vec::Vec;

use crate::base::error::{Error, Result};

#[inline]
pub(super) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    items.try_reserve(more).map_err(|_| Error::OutOfMemory)
}

#[inline]
pub(super) fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    reserve(items, 1).map(|()| items.push(item))
}

/// Leaves `len` items, of which any new ones are default values.
#[inline]
pub(super) fn resize<T: Clone + Default>(items: &mut Vec<T>, len: usize) -> Result<()> {
    reserve(items, len.saturating_sub(items.len())).map(|()| items.resize(len, T::default()))
}

/// Leaves `len` default values.
#[inline]
pub(super) fn refill<T: Clone + Default>(items: &mut Vec<T>, len: usize) -> Result<()> {
    items.clear();
    resize(items, len)
}
