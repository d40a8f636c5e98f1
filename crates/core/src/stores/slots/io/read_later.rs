//! A list's reads, from a chip that must be waited for.

use super::NorFlash;
use super::nor::read;
use super::spare::done;
use crate::base::error::{Error, Result};
use crate::format::header::Read;
use crate::stores::slots::layout::Stored;

/// The most bytes that one job may read.
const ROOM: usize = 1024;

/// Runs `job`, which reads `file` and cannot wait. When it asks for bytes that have not been
/// fetched, it is stopped; they are fetched, and it runs again. Given the same bytes, it must ask
/// for the same ones. It gets [`Error::BufferTooSmall`] past a kilobyte.
pub(super) async fn with_reader<F: NorFlash, T>(
    flash: &mut F,
    file: Stored,
    mut job: impl FnMut(Read<'_>) -> Result<T>,
) -> Result<T> {
    let (mut room, mut fetched) = ([0; ROOM], 0);
    loop {
        let (mut unread, mut wanted) = (room.get(..fetched).unwrap_or_default(), None);
        let outcome = job(&mut |offset, buffer| {
            let Some(bytes) = unread.split_off(..buffer.len()) else {
                wanted.get_or_insert((offset, buffer.len()));
                return Err(Error::SlotBusy);
            };
            buffer.copy_from_slice(bytes);
            Ok(())
        });
        let Some((offset, len)) = wanted else {
            return outcome;
        };
        let buffer = (room.get_mut(fetched..fetched + len)).ok_or(Error::BufferTooSmall)?;
        done(read(flash, file.address_of(offset, len)?, buffer).await)?;
        fetched += len;
    }
}
