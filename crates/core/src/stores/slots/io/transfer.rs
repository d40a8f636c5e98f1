//! A file or patch that comes in pieces, in any order, and outlasts a reset.
//!
//! A file's pieces go straight to their places in the spare slot. A patch's go near the slot's end,
//! and are applied once all are there. Each piece is followed by its receipt, which is its CRC. A
//! piece is there if it matches its receipt, so a write or erase that was torn shows as missing.

use core::fmt;

use super::board::Board;
use super::flavour;
use super::spare::done;
use super::store::{BLOCKS_A_STEP, Phase, Store};
use crate::base::checksum;
use crate::base::error::{Error, Result};
use crate::format::outline::{BLOCK, RESIDUE};
use crate::format::patch::machine::{Fault, Machine, Need, require};
use crate::stores::slots::offer::{Offer, Progress};

/// The bytes of a receipt. Its lowest bit is cleared, so that none looks erased.
const RECEIPT: usize = 4;

/// The receiving end of an [`Offer`]. Every call takes the store that it began on, does a bounded
/// amount of work, and erases at most one sector.
#[repr(C)]
pub struct Transfer {
    stage: Stage,
    name: u32,
    pieces: u32,
    /// Every piece before this one is there.
    next: u32,
    /// Where the pieces and their receipts start in the slot, and the room for each receipt.
    start: u32,
    receipts: u32,
    receipt_bytes: u32,
    /// The bytes of the patch that are applied, and their CRC.
    applied: u32,
    patch_crc: u32,
    offer: Offer,
    machine: Machine,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Receiving,
    Applying,
    Checking,
    Committed,
}

#[flavour(AFIT)]
impl Transfer {
    /// Starts to take an offer, and drops any update that is under way. If the spare slot has
    /// pieces of an equal offer, it goes on with them. Take steps until one gives `Missing`.
    ///
    /// The slot must have room for the new file, for a patch if there is one, and for a receipt of
    /// 4 bytes or one write unit for each piece.
    #[inline(always)]
    pub fn begin<B: Board, M: AsMut<[u8]>>(store: &mut Store<B, M>, offer: Offer) -> Result<Self> {
        let layout = &store.spare.layout;
        let pieces = offer.len.checked_sub(1);
        let pieces = pieces.and_then(|last| last.checked_div(offer.piece_bytes));
        let pieces = pieces.filter(|_| layout.padded(offer.piece_bytes) == offer.piece_bytes);
        let pieces = pieces.ok_or(Error::InvalidPiece)? + 1;
        let receipt_bytes = layout.padded(RECEIPT as u32);
        let receipts = u64::from(pieces) * u64::from(receipt_bytes);
        let room =
            u64::from(store.capacity()).checked_sub(receipts + u64::from(layout.padded(offer.len)));
        let room = room.ok_or(Error::BufferTooSmall)? as u32;
        let start = if offer.is_patch { room } else { 0 };
        let words = [offer.id, offer.len, offer.piece_bytes, start];
        let name = (words.iter()).fold(offer.is_patch.into(), |crc, word| {
            checksum::extend(crc, &word.to_le_bytes())
        });
        // Neither 0, which is a stream's, nor all ones.
        let name = name >> 1 | 1;
        store.begin_named(name, start)?;
        Ok(Self {
            stage: Stage::Receiving,
            name,
            pieces,
            next: 0,
            start,
            receipts: store.capacity() - receipts as u32,
            receipt_bytes,
            applied: 0,
            patch_crc: 0,
            offer,
            machine: Machine::new(),
        })
    }

    /// Does the next part of the work: erasing, looking for missing pieces, applying a patch, or
    /// checking the new file and committing it. After an error, the old list answers, and the offer
    /// starts from nothing if it is begun again.
    pub async fn step<B: Board, M: AsMut<[u8]>>(
        &mut self,
        store: &mut Store<B, M>,
    ) -> Result<Progress> {
        if self.stage == Stage::Committed {
            return Ok(Progress::Committed);
        }
        self.is_current(store)?;
        let error = match self.advance(store).await {
            Err(error) if self.stage != Stage::Receiving => store.fail(error),
            outcome => return outcome,
        };
        // A torn erase can leave a receipt that passes any piece.
        let is_damage = matches!(
            error,
            Error::DamagedPatch
                | Error::NotAPatch
                | Error::NotAFilter
                | Error::UnknownVersion(_)
                | Error::HeaderChecksum
                | Error::PayloadChecksum
        );
        if is_damage && store.is_suspect {
            store.restart();
            self.stage = Stage::Receiving;
            return Ok(Progress::Working);
        }
        store.refuse().await;
        Err(error)
    }

    #[inline(never)]
    async fn advance<B: Board, M: AsMut<[u8]>>(
        &mut self,
        store: &mut Store<B, M>,
    ) -> Result<Progress> {
        if store.phase != Phase::Writing {
            let is_busy = store.advance().await?;
            if self.stage != Stage::Checking {
                (self.stage, self.next) = (Stage::Receiving, 0);
            } else if !is_busy {
                self.stage = Stage::Committed;
                return Ok(Progress::Committed);
            }
        } else if self.stage == Stage::Applying {
            self.apply(store).await?;
        } else if self.next < self.pieces {
            let mut read = 0;
            while self.next < self.pieces && read < (BLOCKS_A_STEP * BLOCK) as u32 {
                if !self.holds(store, self.next).await {
                    return Ok(Progress::Missing(self.next));
                }
                (self.next, read) = (
                    self.next + 1,
                    read + self.offer.piece_bytes.max(BLOCK as u32),
                );
            }
        } else if self.offer.is_patch {
            (self.stage, self.applied, self.patch_crc) = (Stage::Applying, 0, 0);
            self.machine = Machine::new();
            // The sectors below the patch's may hold part of an earlier try.
            store.spare.rewind();
            store.spare.high = store.spare.layout.sector_of(self.start);
        } else {
            self.stage = Stage::Checking;
            store.start_check(store.spare.is_second, self.offer.len, Phase::Checking);
        }
        Ok(Progress::Working)
    }

    /// Whether the piece with this index, counted from 0, is there.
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
            let found = compare(store, offset, part).await;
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

    fn is_current<B, M>(&self, store: &Store<B, M>) -> Result<()> {
        if store.name != self.name {
            Err(Error::SlotBusy)
        } else if store.phase == Phase::Idle {
            Err(store.failure)
        } else {
            Ok(())
        }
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
    async fn holds<B: Board, M: AsMut<[u8]>>(&self, store: &mut Store<B, M>, index: u32) -> bool {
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

    /// A step of turning the patch and the newest list into the new file.
    #[inline(never)]
    async fn apply<B: Board, M: AsMut<[u8]>>(&mut self, store: &mut Store<B, M>) -> Result<()> {
        let (is_second, erased) = (store.spare.is_second, store.spare.low);
        let mut work = 0;
        while work < BLOCKS_A_STEP * 8 && store.spare.low == erased && store.phase == Phase::Writing
        {
            let need = self.machine.need();
            match need.map_err(|fault| self.machine.error(fault))? {
                Need::Read => {
                    let (offset, buffer) = self.machine.place();
                    store.read(offset, buffer).await?;
                    work += 4;
                }
                Need::Patch if self.applied < self.offer.len => {
                    let mut byte = [0];
                    done(
                        store
                            .spare
                            .read(is_second, self.start + self.applied, &mut byte)
                            .await,
                    )?;
                    self.patch_crc = store.spare.board.crc(self.patch_crc, &byte);
                    (self.applied, work) = (self.applied + 1, work + 1);
                    let taken = self.machine.take(byte[0]);
                    taken.map_err(|fault| self.machine.error(fault))?;
                }
                need @ (Need::Write | Need::Patch) => {
                    let is_last = need == Need::Patch;
                    if is_last {
                        self.end().map_err(|fault| self.machine.error(fault))?;
                    }
                    if self.machine.new_len() > Some(self.start.into()) {
                        return Err(Error::BufferTooSmall);
                    }
                    let (offset, bytes) = self.machine.place();
                    // The patch's own sector cannot be erased for a second try.
                    let below = store.spare.high.saturating_sub(offset as u32);
                    let shared = bytes.get(below as usize..).unwrap_or_default();
                    if compare(store, offset as u32 + below, shared).await != Found::Erased {
                        store.restart();
                        self.stage = Stage::Receiving;
                        return Ok(());
                    }
                    done(store.spare.append(bytes).await)?;
                    if is_last {
                        (self.stage, store.phase) = (Stage::Checking, Phase::Flushing);
                    }
                    work += 4;
                }
            }
        }
        Ok(())
    }

    fn end(&mut self) -> Result<(), Fault> {
        require(self.patch_crc == RESIDUE)?;
        self.machine.finish()
    }
}

/// What makes erased bytes read as ones.
fn inverter<B, M>(store: &Store<B, M>) -> u32 {
    if store.blank == 0 { u32::MAX } else { 0 }
}

/// What lies in the place of some bytes.
#[derive(PartialEq)]
enum Found {
    Erased,
    Same,
    /// Something else, or something that cannot be read.
    Other,
}

#[flavour(AFIT)]
#[inline(never)]
async fn compare<B: Board, M: AsMut<[u8]>>(
    store: &mut Store<B, M>,
    mut offset: u32,
    bytes: &[u8],
) -> Found {
    let (mut is_erased, mut is_same, mut block) = (true, true, [0; BLOCK]);
    for bytes in bytes.chunks(BLOCK) {
        let found = block.get_mut(..bytes.len()).unwrap_or_default();
        if !store.spare.read(store.spare.is_second, offset, found).await {
            return Found::Other;
        }
        is_erased &= found.iter().all(|&byte| byte == store.blank);
        is_same &= found == bytes;
        offset += BLOCK as u32;
    }
    match (is_erased, is_same) {
        (true, _) => Found::Erased,
        (_, true) => Found::Same,
        _ => Found::Other,
    }
}

impl fmt::Debug for Transfer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transfer")
            .field("offer", &self.offer)
            .field("stage", &self.stage)
            .finish_non_exhaustive()
    }
}
