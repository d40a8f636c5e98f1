//! A list's reads, from a chip that answers at once.

use super::NorFlash;
use super::nor::read;
use super::spare::done;
use crate::base::error::Result;
use crate::format::header::Read;
use crate::stores::slots::layout::Stored;

/// Runs `job`, which reads `file`.
pub(super) fn with_reader<F: NorFlash, T>(
    flash: &mut F,
    file: Stored,
    mut job: impl FnMut(Read<'_>) -> Result<T>,
) -> Result<T> {
    job(&mut |offset, buffer| done(read(flash, file.address_of(offset, buffer.len())?, buffer)))
}
