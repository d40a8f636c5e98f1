//! Which slot is the newest, and the order of writes that keeps one whole through a power cut.
//!
//! No byte is programmed twice between erases, which flash with ECC forbids.

use super::board::Board;
use super::flavour;
use super::spare::{Spare, done};
use crate::base::error::{Error, Field, Result};
use crate::format::outline::BLOCK;
use crate::stores::slots::check::{Check, Verifier};
use crate::stores::slots::fields::{Entry, pair};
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
#[derive(Debug)]
#[repr(C)]
pub struct Store<B, M> {
    pub(super) phase: Phase,
    /// While opening, whether the other slot's file is still to be tried.
    has_other: bool,
    takes_new_rules: bool,
    /// Whether the transfer in the spare slot failed, and so must not be resumed.
    is_spoiled: bool,
    /// Whether a transfer's receipts may be torn, or may have outlived their pieces.
    pub(super) is_suspect: bool,
    /// What an erased byte of the spare slot reads as.
    pub(super) blank: u8,
    /// What the spare slot's mark calls its transfer, or 0 for a stream.
    pub(super) name: u32,
    /// The spare slot is erased from here on before it is marked.
    first_needed: u32,
    ranks: [u32; 2],
    pub(super) spare: Spare<B, M>,
    check: Check,
    /// What the next entry says, but for its rank.
    state: Entry,
    pub(super) newest: Option<Stored>,
    status: Result<()>,
    pub(super) failure: Error,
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
            blank: 0xff,
            name: 0,
            first_needed: 0,
            ranks: [0; 2],
            spare: Spare::new(board, layout, buffer)?,
            check: Check::default(),
            state: Entry::default(),
            newest: None,
            status: Err(Error::SlotBusy),
            failure: Error::Truncated,
        })
    }

    /// The board.
    pub fn board(&mut self) -> &mut B {
        &mut self.spare.board
    }

    /// The file that answers, or why none does: [`Error::NotAFilter`] if no slot has a whole one.
    pub fn newest(&self) -> Result<Stored> {
        self.status.and(self.newest.ok_or(Error::NotAFilter))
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
        let outcome = match self.phase {
            Phase::Surveying => return self.survey().await.map(|()| true),
            Phase::Opening => {
                self.open().await;
                Ok(())
            }
            Phase::Idle => return Ok(false),
            Phase::Noting => {
                self.note(true).await;
                Ok(())
            }
            Phase::Writing if self.spare.is_erased_from(0) => return Ok(false),
            Phase::Clearing | Phase::Erasing | Phase::Writing => done(self.erase().await),
            Phase::Flushing => {
                let is_flushed = self.spare.flush().await;
                self.start_check(self.spare.is_second, self.spare.programmed, Phase::Checking);
                done(is_flushed)
            }
            Phase::Checking => self.admit().await,
        };
        outcome.map_err(|error| self.fail(error))?;
        Ok(self.phase != Phase::Idle)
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
        if bytes.len() as u64 > room.into() {
            return Err(self.fail(Error::BufferTooSmall));
        }
        while self.phase != Phase::Writing && !bytes.is_empty() {
            self.step().await?;
        }
        done(self.spare.append(bytes).await).map_err(|error| self.fail(error))
    }

    /// Ends the new file. The steps that follow commit it, if it passes every check.
    pub fn finish(&mut self) -> Result<()> {
        self.is_streaming()?;
        if self.phase != Phase::Writing {
            return Err(self.fail(Error::Truncated));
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
        let file = self.newest.ok_or(Error::WrongBase)?;
        let mut address = file.address_of(offset, buffer.len())?;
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

    /// Marks the spare slot's transfer as refused, so that it is not resumed after a reset.
    pub(super) async fn refuse(&mut self) {
        let (is_second, record) = (self.spare.is_second, self.spare.tail.record);
        let slot = self.spare.survey(is_second).await;
        if slot.name == self.name && !slot.has_record {
            self.spare.program(is_second, record, &pair(0)).await;
        }
    }

    /// Ends the update.
    #[inline(never)]
    pub(super) fn fail(&mut self, error: Error) -> Error {
        (self.phase, self.failure, self.is_spoiled) = (Phase::Idle, error, true);
        error
    }

    pub(super) fn start_check(&mut self, is_second: bool, len: u32, phase: Phase) {
        self.phase = phase;
        self.check = Check {
            is_second,
            len,
            ..Check::default()
        };
    }

    /// Finds the files that may count, and starts to check the newer one.
    #[inline(never)]
    async fn survey(&mut self) -> Result<()> {
        let slots = [
            self.spare.survey(false).await,
            self.spare.survey(true).await,
        ];
        done(slots[0].has_answered || slots[1].has_answered)?;
        self.ranks = [slots[0].rank, slots[1].rank];
        let is_second = slots[1].rank > slots[0].rank;
        let (newer, older) = (
            &slots[usize::from(is_second)],
            &slots[usize::from(!is_second)],
        );
        let speaker = if newer.has_entry { newer } else { older };
        // A slot that cannot be read may hold the newest list.
        let is_in_doubt = (slots.iter())
            .any(|slot| slot.has_failed && !slot.has_entry && slot.rank == 0 && slot.is_abandoned);
        self.state = Entry {
            serial: newer.entry.serial.max(older.entry.serial),
            fell_back: is_in_doubt || speaker.entry.fell_back && speaker.rank == newer.rank,
            ..speaker.entry
        };
        // A file without a rank was put there by a programmer, unless an update has run since.
        let is_new = !(newer.has_entry || older.has_entry);
        let [has_newer, has_older] =
            [newer, older].map(|slot| slot.rank > 0 || is_new && !slot.is_abandoned);
        self.has_other = has_newer && has_older;
        let phase = if has_newer || has_older {
            Phase::Opening
        } else {
            Phase::Idle
        };
        self.start_check(is_second == has_newer, self.spare.tail.mark, phase);
        self.status = Err(if is_in_doubt {
            Error::Io(0)
        } else {
            Error::NotAFilter
        });
        Ok(())
    }

    /// A step of checking a file that was found. If it fails, the other slot's is next.
    async fn open(&mut self) {
        let is_second = self.check.is_second;
        match self.check_more(false).await {
            Ok(None) => {}
            Ok(Some(file)) => {
                self.status = self.spare.board.open(file).await;
                self.spare.board.settle(file, self.status.is_ok());
                self.state.serial = self.state.serial.max(file.serial);
                // After a fall-back, the rules are still those of the list that was lost.
                if !self.state.fell_back || self.state.rules.0[0] == 0 {
                    self.state.rules = self.check.rules;
                }
                (self.newest, self.phase) = (Some(file), Phase::Idle);
            }
            Err(error) => {
                let is_unread = matches!(error, Error::Io(_));
                self.state.fell_back |= is_unread || self.ranks[usize::from(is_second)] > 0;
                if is_unread || matches!(error, Error::Unsigned | Error::BadSignature) {
                    self.status = Err(error);
                }
                let phase = if self.has_other {
                    Phase::Opening
                } else {
                    Phase::Idle
                };
                self.has_other = false;
                self.start_check(!is_second, self.spare.tail.mark, phase);
            }
        }
    }

    /// Chooses the spare slot. Before that is touched, the other one gets an entry with all that
    /// would be lost with it. The entry also says that an update has run, so that no torn erase can
    /// pass a refused file off as a programmer's.
    #[inline(never)]
    async fn note(&mut self, may_clear: bool) {
        let slots = [
            self.spare.survey(false).await,
            self.spare.survey(true).await,
        ];
        let worth = |index: usize| {
            let slot = &slots[index];
            (slot.rank, slot.has_entry, !slot.has_failed)
        };
        let stays = (self.newest).map_or(worth(1) >= worth(0), |file| file.is_second);
        let (kept, spare) = (&slots[usize::from(stays)], &slots[usize::from(!stays)]);
        self.spare.rewind();
        if may_clear && self.newest.is_none() && kept.rank == 0 && !kept.has_entry {
            (self.spare.is_second, self.phase) = (stays, Phase::Clearing);
            return;
        }
        // A slot may be readable now that was not on opening.
        self.state.serial = self
            .state
            .serial
            .max(spare.entry.serial.max(kept.entry.serial));
        let least = self.ranks[usize::from(stays)].max(self.newest.is_some().into());
        self.state.rank = kept.rank.max(least);
        self.state.fell_back |= spare.rank > self.state.rank;
        let file_len = self.newest.map_or(0, |file| file.len);
        self.spare.log(stays, file_len, self.state).await;
        self.ranks[usize::from(stays)] = self.state.rank;

        let resumes = self.name != 0
            && spare.name == self.name
            && spare.rank == 0
            && !(spare.has_record || self.is_spoiled);
        self.is_suspect = resumes;
        (self.spare.is_second, self.blank, self.is_spoiled) = (!stays, spare.blank, false);
        self.phase = if resumes {
            Phase::Writing
        } else {
            Phase::Erasing
        };
    }

    /// Erases one sector, and goes on to the next phase if that was the last of this one.
    async fn erase(&mut self) -> bool {
        if !self.spare.erase_next().await {
            return false;
        }
        if self.phase == Phase::Clearing && self.spare.is_erased_from(self.capacity()) {
            self.note(false).await;
        } else if self.phase == Phase::Erasing && self.spare.is_erased_from(self.first_needed) {
            let (is_second, mark) = (self.spare.is_second, self.spare.tail.mark);
            (self.phase, self.blank) = (Phase::Writing, self.spare.survey(is_second).await.blank);
            return self.spare.program(is_second, mark, &pair(self.name)).await;
        }
        true
    }

    /// A step of checking the new file. The last one commits it.
    async fn admit(&mut self) -> Result<()> {
        let Some(file) = self.check_more(true).await? else {
            return Ok(());
        };
        self.spare.board.open(file).await?;
        let entry = Entry {
            serial: file.serial,
            rules: self.check.rules,
            rank: self.state.rank.saturating_add(1),
            fell_back: false,
        };
        // Either the entry or the record commits the file, so the decay of one changes nothing.
        let has_rank = entry.rank < u32::MAX;
        if has_rank {
            self.spare.log(file.is_second, file.len, entry).await;
            let record = self.spare.tail.record;
            (self
                .spare
                .program(file.is_second, record, &pair(entry.rank)))
            .await;
        }
        let is_committed = has_rank && self.spare.survey(file.is_second).await.rank == entry.rank;
        self.spare.board.settle(file, is_committed);
        done(is_committed)?;
        self.ranks[usize::from(file.is_second)] = entry.rank;
        (self.state, self.newest, self.status) = (entry, Some(file), Ok(()));
        (self.phase, self.failure, self.takes_new_rules) = (Phase::Idle, Error::Truncated, false);
        Ok(())
    }

    /// Reads on in the file that is being checked, and gives it once it has passed.
    #[inline(never)]
    async fn check_more(&mut self, is_new: bool) -> Result<Option<Stored>> {
        let (spare, check, mut block) = (&mut self.spare, &mut self.check, [0; BLOCK]);
        if check.len < BLOCK as u32 {
            return Err(Error::Truncated);
        }
        if check.offset < check.len {
            for _ in 0..BLOCKS_A_STEP {
                let (offset, len) = (check.offset, (check.len - check.offset).min(BLOCK as u32));
                let bytes = block.get_mut(..len as usize).unwrap_or_default();
                if bytes.is_empty() {
                    break;
                }
                done(spare.read(check.is_second, offset, bytes).await)?;
                check.crc = spare.board.crc(check.crc, bytes);
                let signed = check.take(&block, len as usize)?;
                if let Some(verifier) = spare.board.verifier() {
                    if offset == 0 {
                        verifier.start();
                    }
                    if let Some(bytes @ [_, ..]) = block.get(..signed) {
                        verifier.update(bytes);
                    }
                }
            }
            return Ok(None);
        }
        if check.crc != check.body_crc {
            return Err(Error::PayloadChecksum);
        }
        let has_verifier = spare.board.verifier().is_some();
        if has_verifier && check.signature > 0 {
            done(
                spare
                    .read(check.is_second, check.signature, &mut block)
                    .await,
            )?;
        }
        if has_verifier && block.iter().all(|&byte| byte == 0) {
            return Err(Error::Unsigned);
        }
        // Lists without serials may follow each other, but not signed ones: any could be replayed.
        let is_numbered = has_verifier || self.state.serial > 0;
        if is_new && is_numbered && check.serial <= self.state.serial {
            return Err(Error::StaleSerial);
        }
        if is_new && !(self.takes_new_rules || self.state.rules.admit(check.rules)) {
            return Err(Error::Mismatch(Field::KeyRules));
        }
        if (spare.board.verifier()).is_some_and(|verifier| !verifier.verify(&block)) {
            return Err(Error::BadSignature);
        }
        Ok(Some(Stored {
            is_second: check.is_second,
            address: spare.address(check.is_second),
            len: check.len,
            serial: check.serial,
        }))
    }
}
