//! Reads a file back, and lets it answer if it passes.

use super::board::Board;
use super::flavour;
use super::store::{BLOCKS_A_STEP, Phase, Store};
use crate::base::error::{Error, Field};
use crate::format::outline::BLOCK;
use crate::stores::slots::check::{Check, Verifier};
use crate::stores::slots::fields::Entry;

#[flavour(AFIT)]
impl<B: Board, M: AsMut<[u8]>> Store<B, M> {
    /// Starts to check the file that lies within a slot's first `room` bytes.
    #[inline(never)]
    pub(super) fn start_check(&mut self, is_second: bool, room: u32, phase: Phase) {
        (self.phase, self.check) = (phase, Check::default());
        let file = &mut self.check.file;
        (file.is_second, file.address, file.len) = (is_second, self.spare.address(is_second), room);
    }

    /// A step of checking a file that was found on opening, or a new one.
    #[inline(never)]
    pub(super) async fn check(&mut self) -> bool {
        let is_new = self.phase == Phase::Checking;
        let is_read = self.check.offset >= self.check.file.len.max(BLOCK as u32);
        let has_passed = if is_read {
            self.judge(is_new).await
        } else {
            self.read_on().await
        };
        if has_passed && is_read {
            return self.admit(is_new).await;
        }
        if !(has_passed || is_new) {
            let is_unread = matches!(self.failure, Error::Io(_));
            self.state.fell_back |=
                is_unread || self.ranks[usize::from(self.check.file.is_second)] > 0;
            if is_unread || matches!(self.failure, Error::Unsigned | Error::BadSignature) {
                self.status = Err(self.failure);
            }
            self.failure = Error::Truncated;
            self.try_other();
        }
        has_passed || !is_new
    }

    async fn read_on(&mut self) -> bool {
        let mut block = [0; BLOCK];
        if self.check.file.len < BLOCK as u32 {
            return self.fail(Error::Truncated);
        }
        for _ in 0..BLOCKS_A_STEP {
            let (spare, check) = (&mut self.spare, &mut self.check);
            let (offset, len) = (
                check.offset,
                (check.file.len - check.offset).min(BLOCK as u32),
            );
            let bytes @ [_, ..] = &mut block[..len as usize] else {
                break;
            };
            if !spare.board.read(check.file.address + offset, bytes).await {
                return self.fail(Error::Io(0));
            }
            check.crc = spare.board.crc(check.crc, bytes);
            let signed = match check.take(&block, len as usize) {
                Ok(signed) => signed,
                Err(error) => return self.fail(error),
            };
            if let Some(verifier) = spare.board.verifier() {
                if offset == 0 {
                    verifier.start();
                }
                if let Some(bytes @ [_, ..]) = block.get(..signed) {
                    verifier.update(bytes);
                }
            }
        }
        true
    }

    /// Whether the file, which has been read to its end, may answer.
    async fn judge(&mut self, is_new: bool) -> bool {
        let (board, check, state) = (&mut self.spare.board, &self.check, &self.state);
        let (has_verifier, mut signature) = (board.verifier().is_some(), [0; BLOCK]);
        let address = check.file.address + check.signature;
        // Lists without serials may follow each other, but not signed ones: any could be replayed.
        let is_numbered = has_verifier || state.serial > 0;
        let error = if check.crc != check.body_crc {
            Error::PayloadChecksum
        } else if check.signature > 0 && !board.read(address, &mut signature).await {
            Error::Io(0)
        } else if has_verifier && signature.iter().all(|&byte| byte == 0) {
            Error::Unsigned
        } else if is_new && is_numbered && check.file.serial <= state.serial {
            Error::StaleSerial
        } else if is_new && !(self.takes_new_rules || state.rules.admit(check.rules)) {
            Error::Mismatch(Field::KeyRules)
        } else if (board.verifier()).is_some_and(|verifier| !verifier.verify(&signature)) {
            Error::BadSignature
        } else {
            return true;
        };
        self.fail(error)
    }

    /// Opens the file, and commits it if it is new. One that was found keeps its slot even if it
    /// does not open, since other firmware may want it.
    async fn admit(&mut self, is_new: bool) -> bool {
        let (file, rules) = (self.check.file, self.check.rules);
        let mut opened = self.spare.board.open(&file).await;
        if is_new && opened.is_ok() {
            let entry = Entry {
                serial: file.serial,
                rules,
                rank: self.state.rank.saturating_add(1).min(u32::MAX - 1),
                fell_back: false,
            };
            // Either the entry or the record commits the file, so the decay of one changes nothing.
            let is_higher = entry.rank > self.state.rank;
            if is_higher {
                self.spare.log(file.is_second, 0, self.blank, &entry).await;
            }
            if is_higher && self.record(entry.rank).await == entry.rank {
                self.ranks[usize::from(file.is_second)] = entry.rank;
                (self.state, self.takes_new_rules) = (entry, false);
            } else {
                opened = Err(Error::Io(0));
            }
        }
        self.spare.board.settle(&file, opened.is_ok());
        if is_new && let Err(error) = opened {
            return self.fail(error);
        }
        self.state.fell_back |= file.serial < self.state.serial;
        self.state.serial = self.state.serial.max(file.serial);
        // After a fall-back, the rules are still those of the list that was lost.
        if !(self.state.fell_back && self.state.rules.are_known()) {
            self.state.rules = rules;
        }
        (self.newest, self.status) = (file, opened);
        (self.phase, self.failure) = (Phase::Idle, Error::Truncated);
        true
    }
}
