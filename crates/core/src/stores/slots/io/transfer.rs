//! A file or patch that comes in pieces, in any order, and outlasts a reset.
//!
//! A file's pieces go straight to their places in the spare slot. A patch's go near the slot's end,
//! and are applied once all are there.

use core::fmt;

use super::board::Board;
use super::flavour;
use super::spare::Found;
use super::store::{BLOCKS_A_STEP, Phase, Store};
use crate::base::checksum;
use crate::base::error::{Error, Result};
use crate::format::outline::{BLOCK, RESIDUE};
use crate::format::patch::machine::{Fault, Machine, Need, require};
use crate::stores::slots::offer::{Offer, Progress};

/// The bytes of a receipt. Its lowest bit is cleared, so that none looks erased.
pub(super) const RECEIPT: usize = 4;

/// The receiving end of an [`Offer`]. Every call takes the store that it began on, does a bounded
/// amount of work, and erases at most one sector.
#[repr(C)]
pub struct Transfer {
    pub(super) stage: Stage,
    name: u32,
    pub(super) pieces: u32,
    /// Every piece before this one is there.
    pub(super) next: u32,
    /// Where the pieces and their receipts start in the slot, and the room for each receipt.
    pub(super) start: u32,
    pub(super) receipts: u32,
    pub(super) receipt_bytes: u32,
    /// The bytes of the patch that are applied, and their CRC.
    applied: u32,
    patch_crc: u32,
    pub(super) offer: Offer,
    machine: Machine,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stage {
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
        if store.phase == Phase::Writing && self.stage == Stage::Receiving {
            return Ok(self.look(store).await);
        }
        let has_succeeded = if store.phase == Phase::Writing {
            self.apply(store).await
        } else {
            store.advance().await.is_ok()
        };
        if self.stage == Stage::Receiving {
            self.next = 0;
        } else if has_succeeded && store.phase == Phase::Idle {
            self.stage = Stage::Committed;
            return Ok(Progress::Committed);
        } else if !has_succeeded && store.is_suspect && is_damage(store.failure) {
            // A torn erase can leave a receipt that passes any piece.
            self.stage = Stage::Receiving;
            store.restart();
            return Ok(Progress::Working);
        } else if !has_succeeded {
            store.record(0).await;
        }
        store.outcome(has_succeeded).map(|()| Progress::Working)
    }

    pub(super) fn is_current<B, M>(&self, store: &Store<B, M>) -> Result<()> {
        if store.name != self.name {
            Err(Error::SlotBusy)
        } else if store.phase == Phase::Idle {
            Err(store.failure)
        } else {
            Ok(())
        }
    }

    /// A step of looking for the first missing piece. If none is, it starts the next stage.
    async fn look<B: Board, M: AsMut<[u8]>>(&mut self, store: &mut Store<B, M>) -> Progress {
        let mut read = 0;
        while self.next < self.pieces {
            if read >= (BLOCKS_A_STEP * BLOCK) as u32 {
                return Progress::Working;
            }
            if !self.holds(store, self.next).await {
                return Progress::Missing(self.next);
            }
            self.next += 1;
            read += self.offer.piece_bytes.max(BLOCK as u32);
        }
        if self.offer.is_patch {
            (self.stage, self.applied, self.patch_crc) = (Stage::Applying, 0, 0);
            self.machine = Machine::new();
            // The sectors below the patch's may hold part of an earlier try.
            store.spare.rewind();
            store.spare.high = store.spare.layout.sector_of(self.start);
        } else {
            self.stage = Stage::Checking;
            store.start_check(store.spare.is_second, self.offer.len, Phase::Checking);
        }
        Progress::Working
    }

    /// A step of turning the patch and the newest list into the new file.
    #[inline(never)]
    async fn apply<B: Board, M: AsMut<[u8]>>(&mut self, store: &mut Store<B, M>) -> bool {
        let erased = store.spare.low;
        for _ in 0..2 * BLOCKS_A_STEP {
            let is_last = self.applied == self.offer.len;
            let outcome = match self.machine.need() {
                Ok(Need::Patch) if is_last => self
                    .end()
                    .map(|()| Need::Write)
                    .inspect(|_| self.stage = Stage::Checking),
                Ok(Need::Patch) => {
                    let (mut byte, offset) = ([0], self.start + self.applied);
                    if !store
                        .spare
                        .read(store.spare.is_second, offset, &mut byte)
                        .await
                    {
                        return store.fail(Error::Io(0));
                    }
                    self.patch_crc = store.spare.board.crc(self.patch_crc, &byte);
                    self.applied += 1;
                    self.machine.take(byte[0]).map(|()| Need::Patch)
                }
                outcome => outcome,
            };
            let fits = self.machine.new_len() <= Some(self.start.into());
            let (offset, bytes) = self.machine.place();
            match outcome {
                Err(fault) => return store.fail(self.machine.error(fault)),
                Ok(_) if !fits => return store.fail(Error::BufferTooSmall),
                Ok(Need::Patch) => {}
                Ok(Need::Read) => {
                    if let Err(error) = store.read(offset, bytes).await {
                        return store.fail(error);
                    }
                }
                Ok(Need::Write) => {
                    // The patch's own sector cannot be erased for a second try.
                    let below = store.spare.high.saturating_sub(offset as u32);
                    let shared = bytes.get(below as usize..).unwrap_or_default();
                    if store
                        .spare
                        .compare(offset as u32 + below, shared, store.blank)
                        .await
                        != Found::Erased
                    {
                        self.stage = Stage::Receiving;
                        store.restart();
                        break;
                    }
                    if !store.spare.append(bytes).await {
                        return store.fail(Error::Io(0));
                    }
                }
            }
            if self.stage == Stage::Checking {
                store.phase = Phase::Flushing;
            }
            if self.stage == Stage::Checking || store.spare.low != erased {
                break;
            }
        }
        true
    }

    fn end(&mut self) -> Result<(), Fault> {
        require(self.patch_crc == RESIDUE)?;
        self.machine.finish()
    }
}

fn is_damage(error: Error) -> bool {
    use Error::{DamagedPatch, HeaderChecksum, NotAFilter, NotAPatch, PayloadChecksum};
    matches!(
        error,
        DamagedPatch | NotAPatch | NotAFilter | HeaderChecksum | PayloadChecksum
    )
}

impl fmt::Debug for Transfer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transfer")
            .field("offer", &self.offer)
            .field("stage", &self.stage)
            .finish_non_exhaustive()
    }
}
