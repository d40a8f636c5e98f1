//! The slots as Rust firmware sees them.

use core::convert::Infallible;
use core::fmt;
use core::ops::{Deref, DerefMut};

use super::nor::{Nor, WINDOW};
use super::reading::with_reader;
use super::store::Store;
use super::{NorFlash, flavour};
use crate::base::error::{Error, Result};
use crate::base::types::{AnyHash, AnyKind, HashType, KindType};
use crate::hash::{Key, Secret};
use crate::stores::slots::check::{self, Verifier};
use crate::stores::slots::layout::Layout;

/// Two slots in NOR flash, and the list in one of them. Whenever the power fails, the next start
/// finds the whole old list or the whole new one.
///
/// It owns the chip and borrows nothing, so it can live in a `static`. `M` is a buffer such as
/// `[u8; 64]`, of at least the chip's `WRITE_SIZE`. `K` and `H` name the only kind and hash that
/// are linked and taken. The calls that update the slots are those of the [`Store`] within.
pub struct Slots<F, M, V = Infallible, K = AnyKind, H = AnyHash>(Store<Nor<F, V, K, H>, M>);

impl<F: NorFlash, M: AsMut<[u8]>> Slots<F, M> {
    /// Two slots for lists of any kind and hash, with no secret and no signature. This does not
    /// touch the chip: [`run`](Store::run) or [`step`](Store::step) opens them.
    pub fn new(flash: F, addresses: [u32; 2], slot_bytes: u32, buffer: M) -> Result<Self> {
        Self::with(flash, addresses, slot_bytes, buffer, None, None)
    }
}

#[flavour(AFIT)]
impl<F: NorFlash, M: AsMut<[u8]>, V: Verifier, K: KindType, H: HashType> Slots<F, M, V, K, H> {
    /// The same for lists with this secret, which this verifier must pass.
    pub fn with(
        flash: F,
        addresses: [u32; 2],
        slot_bytes: u32,
        buffer: M,
        secret: Option<&Secret>,
        verifier: Option<V>,
    ) -> Result<Self> {
        let end = u64::from(addresses[0].max(addresses[1])) + u64::from(slot_bytes);
        if end > flash.capacity() as u64 || !(1..=WINDOW).contains(&F::READ_SIZE) {
            return Err(Error::InvalidFlash);
        }
        let layout = Layout {
            addresses,
            slot_bytes,
            sector_bytes: F::ERASE_SIZE.try_into().or(Err(Error::InvalidFlash))?,
            write_bytes: F::WRITE_SIZE.try_into().or(Err(Error::InvalidFlash))?,
        };
        let board = Nor {
            flash,
            verifier,
            crc: check::crc,
            secret: secret.copied(),
            list: None,
            next: None,
        };
        Store::new(board, layout, buffer).map(Self)
    }

    /// Uses the board's own CRC-32, which must give what [`crc`](crate::slots::crc) does.
    pub fn set_crc(&mut self, crc: fn(u32, &[u8]) -> u32) {
        self.0.board().crc = crc;
    }

    /// Whether the key may be in the newest list. Without a list, or if a read fails, it gives an
    /// error and never "absent". It may be called between any two steps of an update.
    pub async fn contains(&mut self, key: impl Key) -> Result<bool> {
        let (file, board) = (self.0.newest()?, self.0.board());
        let list = board.list.as_ref().ok_or(Error::NotAFilter)?;
        with_reader(&mut board.flash, file, |read| {
            list.with_reader(read).contains(&key)
        })
        .await
    }

    /// Gives the chip back.
    pub fn into_flash(self) -> F {
        self.0.spare.board.flash
    }
}

impl<F, M, V, K, H> Deref for Slots<F, M, V, K, H> {
    type Target = Store<Nor<F, V, K, H>, M>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<F, M, V, K, H> DerefMut for Slots<F, M, V, K, H> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<F, M, V, K, H> fmt::Debug for Slots<F, M, V, K, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Slots").field(&self.0.newest).finish()
    }
}

impl<F, V, K, H> fmt::Debug for Nor<F, V, K, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Nor").finish_non_exhaustive()
    }
}
