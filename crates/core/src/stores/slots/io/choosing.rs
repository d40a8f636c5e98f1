//! Which slot answers and which is spare, and the order of writes that keeps that choice true
//! through a power cut.

use super::board::Board;
use super::flavour;
use super::store::{Phase, Store};
use crate::base::error::Error;
use crate::stores::slots::fields::{Survey, pair};

#[flavour(AFIT)]
impl<B: Board, M: AsMut<[u8]>> Store<B, M> {
    /// Reads both tails. A slot that is readable only now may raise the serial.
    #[inline(never)]
    async fn survey_both(&mut self) -> [Survey; 2] {
        let mut slots = [Survey::default(); 2];
        for (slot, is_second) in slots.iter_mut().zip([false, true]) {
            *slot = self.spare.survey(is_second).await;
            self.state.serial = self.state.serial.max(slot.entry.serial);
        }
        slots
    }

    /// Finds the files that may count, and starts to check the newer one. It fails only if the chip
    /// does not answer.
    #[inline(never)]
    pub(super) async fn survey(&mut self) -> bool {
        let [first, second] = &self.survey_both().await;
        if first.failures.min(second.failures) == self.spare.tail.fields {
            return false;
        }
        self.ranks = [first.rank, second.rank];
        let is_second = second.rank > first.rank;
        let (newer, older) = if is_second {
            (second, first)
        } else {
            (first, second)
        };
        let speaker = if newer.has_entry { newer } else { older };
        // A slot that cannot be read may hold the newest list.
        let hides = |slot: &Survey| slot.failures > 0 && slot.is_abandoned && !slot.is_known();
        let is_in_doubt = hides(first) || hides(second);
        self.state.rules = speaker.entry.rules;
        self.state.fell_back = is_in_doubt || speaker.entry.fell_back && speaker.rank == newer.rank;
        self.status = Err(if is_in_doubt {
            Error::Io(0)
        } else {
            Error::NotAFilter
        });
        // A file without a rank was put there by a programmer, unless an update has run since.
        let counts = |slot: &Survey| slot.rank > 0 || !(speaker.has_entry || slot.is_abandoned);
        self.has_other = counts(older);
        self.check.file.is_second = is_second;
        if counts(newer) {
            self.start_check(is_second, self.spare.tail.mark, Phase::Opening);
        } else {
            self.try_other();
        }
        true
    }

    /// Goes on to the other slot's file, if that may count and has not been tried.
    pub(super) fn try_other(&mut self) {
        let phase = if self.has_other {
            Phase::Opening
        } else {
            Phase::Idle
        };
        self.has_other = false;
        self.start_check(!self.check.file.is_second, self.spare.tail.mark, phase);
    }

    /// Chooses the spare slot. Before that is touched, the other one gets an entry with all that
    /// would be lost with it. The entry also says that an update has run, so that no torn erase can
    /// pass a refused file off as a programmer's.
    #[inline(never)]
    pub(super) async fn note(&mut self, may_clear: bool) -> bool {
        let ([first, second], has_list) = (&self.survey_both().await, self.newest.len > 0);
        let stays = if has_list {
            self.newest.is_second
        } else if first.is_known() || second.is_known() {
            second.rank >= first.rank && second.is_known()
        } else {
            second.failures <= first.failures
        };
        let (kept, spare) = if stays {
            (second, first)
        } else {
            (first, second)
        };
        self.spare.rewind();
        if may_clear && !has_list && !kept.is_known() {
            (self.spare.is_second, self.phase) = (stays, Phase::Clearing);
            return true;
        }
        let rank = &mut self.ranks[usize::from(stays)];
        *rank = kept.rank.max(*rank).max(has_list.into());
        self.state.rank = *rank;
        self.state.fell_back |= spare.rank > self.state.rank;
        if !kept.has_entry || kept.entry != self.state {
            // A slot with an entry was erased whole, so any zeros in its log are erased bytes.
            let blank = if kept.has_entry { 0 } else { kept.blank };
            self.spare
                .log(stays, self.newest.len, blank, &self.state)
                .await;
        }
        let is_over = spare.has_record || spare.rank > 0 || self.is_spoiled;
        self.is_suspect = self.name != 0 && spare.name == self.name && !is_over;
        (self.spare.is_second, self.blank, self.is_spoiled) = (!stays, spare.blank, false);
        self.phase = if self.is_suspect {
            Phase::Writing
        } else {
            Phase::Erasing
        };
        true
    }

    /// Erases one sector, and goes on to the next phase if that was the last of this one.
    pub(super) async fn erase(&mut self) -> bool {
        if !self.spare.erase_next().await {
            return false;
        }
        if self.phase == Phase::Clearing && self.spare.is_erased_from(self.capacity()) {
            return self.note(false).await;
        }
        if self.phase != Phase::Erasing || !self.spare.is_erased_from(self.first_needed) {
            return true;
        }
        let (is_second, mark) = (self.spare.is_second, self.spare.tail.mark);
        (self.phase, self.blank) = (Phase::Writing, self.spare.survey(is_second).await.blank);
        self.spare.program(is_second, mark, &pair(self.name)).await
    }

    /// Programs the spare slot's record, if its place is free, and gives the rank that the slot then
    /// has. A rank of 0 marks a transfer as refused, so that it is not resumed after a reset.
    #[inline(never)]
    pub(super) async fn record(&mut self, rank: u32) -> u32 {
        let (is_second, record) = (self.spare.is_second, self.spare.tail.record);
        if !self.spare.survey(is_second).await.has_record {
            self.spare.program(is_second, record, &pair(rank)).await;
        }
        self.spare.survey(is_second).await.rank
    }
}
