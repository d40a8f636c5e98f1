//! `embedded-storage`'s NOR flash as a board.

use super::board::Board;
use super::reading::with_reader;
use super::{NorFlash, flavour};
use crate::base::error::{Error, Result};
use crate::base::types::{HashType, KindType};
use crate::filter::typed::Typed;
use crate::format::header::Read;
use crate::hash::Secret;
use crate::stores::external::External;
use crate::stores::slots::check::Verifier;
use crate::stores::slots::layout::Stored;

/// The largest `READ_SIZE` that is served.
pub(super) const WINDOW: usize = 64;

/// A chip, and the open list on it.
pub struct Nor<F, V, K, H> {
    pub(super) flash: F,
    pub(super) verifier: Option<V>,
    pub(super) crc: fn(u32, &[u8]) -> u32,
    pub(super) secret: Option<Secret>,
    pub(super) list: Option<External<(), K, H>>,
    pub(super) next: Option<External<(), K, H>>,
}

/// Reads any bytes of a chip that may read only whole units.
#[flavour(AFIT)]
pub(super) async fn read<F: NorFlash>(
    flash: &mut F,
    mut address: u32,
    mut buffer: &mut [u8],
) -> bool {
    if F::READ_SIZE == 1 {
        return flash.read(address, buffer).await.is_ok();
    }
    // Some drivers also want their buffer aligned in memory.
    #[repr(align(8))]
    struct Window([u8; WINDOW]);
    let mut window = Window([0; WINDOW]);
    while !buffer.is_empty() {
        let skipped = (address % F::READ_SIZE as u32) as usize;
        let len = buffer.len().min(WINDOW - WINDOW % F::READ_SIZE - skipped);
        let units = (window.0).get_mut(..(skipped + len).next_multiple_of(F::READ_SIZE));
        let units = units.unwrap_or_default();
        if flash.read(address - skipped as u32, units).await.is_err() {
            return false;
        }
        let (piece, rest) = buffer.split_at_mut(len);
        (piece.iter_mut().zip(units.iter().skip(skipped))).for_each(|(to, from)| *to = *from);
        (address, buffer) = (address.wrapping_add(len as u32), rest);
    }
    true
}

#[flavour(AFIT)]
impl<F: NorFlash, V: Verifier, K: KindType, H: HashType> Board for Nor<F, V, K, H> {
    type Verifier = V;

    async fn read(&mut self, address: u32, buffer: &mut [u8]) -> bool {
        read(&mut self.flash, address, buffer).await
    }

    async fn program(&mut self, address: u32, bytes: &[u8]) -> bool {
        self.flash.write(address, bytes).await.is_ok()
    }

    async fn erase(&mut self, address: u32) -> bool {
        match address.checked_add(F::ERASE_SIZE as u32) {
            Some(end) => self.flash.erase(address, end).await.is_ok(),
            None => false,
        }
    }

    fn crc(&mut self, crc: u32, bytes: &[u8]) -> u32 {
        (self.crc)(crc, bytes)
    }

    fn verifier(&mut self) -> Option<&mut V> {
        self.verifier.as_mut()
    }

    async fn open(&mut self, file: &Stored) -> Result<()> {
        let (flash, secret) = (&mut self.flash, self.secret.as_ref());
        let mut list = None;
        let open = |read: Read<'_>| {
            Typed::<K, H>::open_external(read, secret, false, |found| list = Some(found)).map(drop)
        };
        match with_reader(flash, *file, open).await {
            // A table that is too long for an async reader is left to the queries, each of which
            // checks the entries that it reads.
            Ok(()) | Err(Error::BufferTooSmall) => self.next = list,
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn settle(&mut self, _: &Stored, answers: bool) {
        let next = self.next.take();
        if answers {
            self.list = next;
        }
    }
}
