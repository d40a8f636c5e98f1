//! Two slots, and the calls that open and update them in steps. `choosing.rs` and `checking.rs` have
//! the steps. No byte is programmed twice between erases, which flash with ECC forbids.

use super::board::Board;
use super::flavour;
use super::spare::{Spare, done};
use crate::base::error::{Error, Result};
use crate::format::outline::BLOCK;
use crate::stores::slots::check::Check;
use crate::stores::slots::fields::Entry;
use crate::stores::slots::layout::{Layout, Stored};

/// The blocks that one step reads or writes at most.
pub(super) const BLOCKS_A_STEP: usize = 16;

/// What the next step does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    /// Reads both slots' tails.
    Surveying,
    /// Checks a file that was found there.
    Opening,
    /// Nothing: no update is under way, for the reason in `failure`.
    Idle,
    /// Makes sure that the slot which stays says all that the spare one does.
    Noting,
    /// Erases the slot that stays, which is of no use, to make room for that.
    Clearing,
    Erasing,
    Writing,
    Flushing,
    /// Checks the new file, and commits it.
    Checking,
}

/// Two slots on a [`Board`]. `M` is a buffer of at least the write size, which is programmed each
/// time that it fills.
///
/// [`step`](Self::step) does the work of opening and updating in bounded parts.
// The small fields come first, so that a Cortex-M0 reaches them with its short offsets.
#[derive(Debug)]
#[repr(C)]
pub struct Store<B, M> {
    pub(super) phase: Phase,
    /// While opening, whether the other slot's file is still to be tried.
    pub(super) has_other: bool,
    pub(super) takes_new_rules: bool,
    /// Whether the transfer in the spare slot must not be resumed.
    pub(super) is_spoiled: bool,
    /// Whether a transfer's receipts may be torn, or may have outlived their pieces.
    pub(super) is_suspect: bool,
    /// What an erased byte of the spare slot reads as.
    pub(super) blank: u8,
    /// Why no update is under way.
    pub(super) failure: Error,
    /// Why no list answers.
    pub(super) status: Result<()>,
    /// What the spare slot's mark calls its transfer, or 0 for a stream.
    pub(super) name: u32,
    /// The spare slot is erased from here on before it is marked.
    pub(super) first_needed: u32,
    /// The newest whole file. Its length is 0 if there is none.
    pub(super) newest: Stored,
    /// What the entry of the slot that stays should say.
    pub(super) state: Entry,
    pub(super) ranks: [u32; 2],
    pub(super) check: Check,
    pub(super) spare: Spare<B, M>,
}

#[flavour(AFIT)]
impl<B: Board, M: AsMut<[u8]>> Store<B, M> {
    /// Slots that are not yet open. This does not touch the chip.
    #[inline(always)]
    pub fn new(board: B, layout: Layout, buffer: M) -> Result<Self> {
        Ok(Self {
            phase: Phase::Surveying,
            has_other: false,
            takes_new_rules: false,
            is_spoiled: false,
            is_suspect: false,
            blank: 0,
            failure: Error::Truncated,
            status: Err(Error::SlotBusy),
            name: 0,
            first_needed: 0,
            newest: Stored::default(),
            state: Entry::default(),
            ranks: [0; 2],
            check: Check::default(),
            spare: Spare::new(board, layout, buffer)?,
        })
    }

    /// The board.
    pub fn board(&mut self) -> &mut B {
        &mut self.spare.board
    }

    /// The file that answers, or why none does: [`Error::NotAFilter`] if no slot has a whole one.
    pub fn newest(&self) -> Result<Stored> {
        self.status.map(|()| self.newest)
    }

    /// Whether a list that was committed after the one that answers has been lost, or may have been
    /// because its slot cannot be read. It stays so, through any restart, until the next commit.
    pub fn fell_back(&self) -> bool {
        self.state.fell_back
    }

    /// The highest serial that was ever committed. A new list must have a higher one.
    pub fn highest_serial(&self) -> u64 {
        self.state.serial
    }

    /// The length of the longest file that an update may write.
    pub fn capacity(&self) -> u32 {
        self.spare.tail.log
    }

    /// Lets the next list that is committed have another key type or other key rules than the last.
    pub fn allow_new_rules(&mut self) {
        self.takes_new_rules = true;
    }

    /// Does a bounded part of the work in hand, and says whether more remains. One step erases at
    /// most one sector, or reads about a kilobyte, or calls the verifier's `verify`.
    ///
    /// After [`new`](Self::new), the steps open the newest whole file, and write nothing. After
    /// [`begin`](Self::begin), they erase the spare slot, so that `write` need not. After
    /// [`finish`](Self::finish), they check the new file and commit it.
    pub async fn step(&mut self) -> Result<bool> {
        // A transfer takes its own steps.
        Ok(self.name == 0 && self.advance().await?)
    }

    #[inline(never)]
    pub(super) async fn advance(&mut self) -> Result<bool> {
        let has_succeeded = match self.phase {
            Phase::Surveying => return done(self.survey().await).map(|()| true),
            Phase::Opening | Phase::Checking => self.check().await,
            Phase::Idle => true,
            Phase::Noting => self.note(true).await,
            Phase::Writing if self.spare.is_erased_from(0) => return Ok(false),
            Phase::Clearing | Phase::Erasing | Phase::Writing => {
                self.erase().await || self.fail(Error::Io(0))
            }
            Phase::Flushing => {
                let is_flushed = self.spare.flush().await;
                self.start_check(self.spare.is_second, self.spare.programmed, Phase::Checking);
                is_flushed || self.fail(Error::Io(0))
            }
        };
        self.outcome(has_succeeded)
            .map(|()| self.phase != Phase::Idle)
    }

    /// Takes every step of the work in hand.
    pub async fn run(&mut self) -> Result<()> {
        while self.step().await? {}
        Ok(())
    }

    /// Starts an update that comes in order, and drops any that is under way. Nothing is erased
    /// before the first step or byte.
    pub fn begin(&mut self) -> Result<()> {
        self.begin_named(0, self.capacity())
    }

    /// Takes the new file's next bytes, and erases the sectors that they need and no step has. An
    /// error ends the update, and later calls repeat it.
    #[inline(never)]
    pub async fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.is_streaming()?;
        let room = self.capacity() - self.spare.programmed - self.spare.waiting;
        let fits = bytes.len() as u64 <= room.into() || self.fail(Error::BufferTooSmall);
        while fits && self.phase != Phase::Writing && !bytes.is_empty() {
            self.advance().await?;
        }
        let is_written = fits && (self.spare.append(bytes).await || self.fail(Error::Io(0)));
        self.outcome(is_written)
    }

    /// Ends the new file. The steps that follow commit it, if it passes every check.
    pub fn finish(&mut self) -> Result<()> {
        self.is_streaming()?;
        if self.phase != Phase::Writing {
            self.fail(Error::Truncated);
            return Err(self.failure);
        }
        self.phase = Phase::Flushing;
        Ok(())
    }

    /// [`finish`](Self::finish), and all the steps that follow.
    pub async fn commit(&mut self) -> Result<()> {
        self.finish()?;
        self.run().await
    }

    /// Commits a filter that the device fills. `write_at` is the filter's method of that name:
    /// `slots.save(|offset, page| filter.write_at(offset, page))`.
    pub async fn save(
        &mut self,
        mut write_at: impl FnMut(usize, &mut [u8]) -> usize,
    ) -> Result<()> {
        let (mut page, mut offset) = ([0; BLOCK], 0);
        self.begin()?;
        while let len @ 1.. = write_at(offset, &mut page) {
            self.write(page.get(..len).ok_or(Error::BufferTooSmall)?)
                .await?;
            offset += len;
        }
        self.commit().await
    }

    /// Fills `buffer` from `offset` in the newest file.
    pub async fn read(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        if self.newest.len == 0 {
            return Err(Error::WrongBase);
        }
        let mut address = self.newest.address_of(offset, buffer.len())?;
        for piece in buffer.chunks_mut(BLOCK) {
            done(self.spare.board.read(address, piece).await)?;
            address = address.wrapping_add(BLOCK as u32);
        }
        Ok(())
    }

    fn is_streaming(&self) -> Result<()> {
        let is_open = matches!(
            self.phase,
            Phase::Noting | Phase::Clearing | Phase::Erasing | Phase::Writing
        );
        if self.phase == Phase::Idle {
            return Err(self.failure);
        }
        (is_open && self.name == 0)
            .then_some(())
            .ok_or(Error::SlotBusy)
    }

    /// Starts an update. One with a name goes on from where another of that name stopped.
    pub(super) fn begin_named(&mut self, name: u32, first_needed: u32) -> Result<()> {
        if matches!(self.phase, Phase::Surveying | Phase::Opening) {
            return Err(Error::SlotBusy);
        }
        (self.phase, self.name, self.first_needed) = (Phase::Noting, name, first_needed);
        self.spare.rewind();
        Ok(())
    }

    /// Starts the same update from nothing.
    pub(super) fn restart(&mut self) {
        (self.phase, self.is_spoiled) = (Phase::Noting, true);
    }

    /// Ends the update, and gives false.
    #[inline(always)]
    pub(super) fn fail(&mut self, error: Error) -> bool {
        (self.phase, self.failure) = (Phase::Idle, error);
        false
    }

    pub(super) fn outcome(&self, has_succeeded: bool) -> Result<()> {
        has_succeeded.then_some(()).ok_or(self.failure)
    }
}
