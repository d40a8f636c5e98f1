//! A transfer's pieces. Each is programmed and then gets a receipt, which is its CRC. A piece is
//! there if it matches its receipt, so a write or erase that was torn shows as a missing piece.

use super::board::Board;
use super::flavour;
use super::spare::{Found, done};
use super::store::{Phase, Store};
use super::transfer::{RECEIPT, Stage, Transfer};
use crate::base::error::{Error, Result};
use crate::format::outline::BLOCK;

#[flavour(AFIT)]
impl Transfer {
    /// Whether the piece with this index, counted from 0, is there.
    #[inline(never)]
    pub async fn has<B: Board, M: AsMut<[u8]>>(
        &self,
        store: &mut Store<B, M>,
        index: u32,
    ) -> Result<bool> {
        if index >= self.pieces {
            return Err(Error::InvalidPiece);
        }
        if self.stage != Stage::Receiving {
            return Ok(true);
        }
        self.is_current(store)?;
        if store.phase != Phase::Writing {
            return Err(Error::SlotBusy);
        }
        Ok(index < self.next || self.holds(store, index).await)
    }

    /// Stores a piece, unless it is there already. An error costs only this piece.
    ///
    /// It gives [`Error::SlotBusy`] while the slot is being erased. If a torn write lies in the
    /// piece's way, that sector is erased, and its pieces are missing again.
    pub async fn put<B: Board, M: AsMut<[u8]>>(
        &mut self,
        store: &mut Store<B, M>,
        index: u32,
        piece: &[u8],
    ) -> Result<()> {
        let is_there = self.has(store, index).await?;
        let (offset, len) = self.place(index);
        if piece.len() as u64 != len.into() {
            return Err(Error::InvalidPiece);
        }
        if is_there {
            return Ok(());
        }
        let (is_second, crc) = (store.spare.is_second, store.spare.board.crc(0, piece) & !1);
        let (receipt, is_new) = match self.receipt(store, index).await {
            Some(receipt) => (receipt, receipt == u32::MAX),
            None => (u32::MAX, false),
        };
        let was_suspect = core::mem::replace(&mut store.is_suspect, true);
        if receipt & crc != crc {
            // Another piece came with this index, and there is no telling which is right.
            store.restart();
            return Ok(());
        }
        // Each sector's part is dealt with alone, since an erase may have left the other standing.
        let (mut offset, mut rest, mut has_erased) = (offset, piece, false);
        while !rest.is_empty() {
            let sector = store.spare.layout.sector_of(offset);
            let end = sector + store.spare.layout.sector_bytes;
            let part;
            (part, rest) = (rest.split_at_checked((end - offset) as usize)).unwrap_or((rest, &[]));
            let found = store.spare.compare(offset, part, store.blank).await;
            if found == Found::Other {
                if end > self.receipts {
                    store.restart();
                    return Ok(());
                }
                if has_erased {
                    return Ok(());
                }
                (has_erased, self.next) = (true, 0);
                done(store.spare.erase(sector).await)?;
            }
            // Bytes that look erased are left so, lest a later try program them twice.
            if found != Found::Same && part.iter().any(|&byte| byte != store.blank) {
                done(store.spare.program(is_second, offset, part).await)?;
            }
            offset = end;
        }
        if is_new {
            let (offset, bytes) = (
                self.receipt_at(index),
                (crc ^ inverter(store)).to_le_bytes(),
            );
            done(store.spare.program(is_second, offset, &bytes).await)?;
        }
        store.is_suspect = was_suspect || has_erased;
        Ok(())
    }

    /// A piece's offset in the slot, and its length.
    fn place(&self, index: u32) -> (u32, u32) {
        let offset = index * self.offer.piece_bytes;
        let len = self.offer.piece_bytes.min(self.offer.len - offset);
        (self.start + offset, len)
    }

    fn receipt_at(&self, index: u32) -> u32 {
        self.receipts + index * self.receipt_bytes
    }

    /// A receipt, which is all ones if it is not written, or none if it cannot be read.
    #[inline(never)]
    async fn receipt<B: Board, M: AsMut<[u8]>>(
        &self,
        store: &mut Store<B, M>,
        index: u32,
    ) -> Option<u32> {
        let (mut bytes, is_second) = ([0; RECEIPT], store.spare.is_second);
        let is_read = store
            .spare
            .read(is_second, self.receipt_at(index), &mut bytes)
            .await;
        is_read.then(|| u32::from_le_bytes(bytes) ^ inverter(store))
    }

    /// The receipt for what lies in a piece's place.
    #[inline(never)]
    async fn crc<B: Board, M: AsMut<[u8]>>(
        &self,
        store: &mut Store<B, M>,
        index: u32,
    ) -> Option<u32> {
        let ((mut offset, mut left), mut block, mut crc) = (self.place(index), [0; BLOCK], 0);
        while left > 0 {
            let bytes = &mut block[..left.min(BLOCK as u32) as usize];
            if !store.spare.read(store.spare.is_second, offset, bytes).await {
                return None;
            }
            crc = store.spare.board.crc(crc, bytes);
            (offset, left) = (offset + bytes.len() as u32, left - bytes.len() as u32);
        }
        Some(crc & !1)
    }

    #[inline(never)]
    pub(super) async fn holds<B: Board, M: AsMut<[u8]>>(
        &self,
        store: &mut Store<B, M>,
        index: u32,
    ) -> bool {
        let receipt = self.receipt(store, index).await;
        if !store.is_suspect {
            return receipt != Some(u32::MAX);
        }
        let Some(crc) = self.crc(store, index).await else {
            return false;
        };
        match receipt {
            Some(u32::MAX) => false,
            // A receipt that was torn has some of its zeros missing, or cannot be read. Its piece
            // was whole by then, but may have been erased since.
            Some(receipt) => receipt & crc == crc,
            None => true,
        }
    }
}

/// What makes erased bytes read as ones.
fn inverter<B, M>(store: &Store<B, M>) -> u32 {
    if store.blank == 0 { u32::MAX } else { 0 }
}
