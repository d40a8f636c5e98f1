//! The last eight bytes of a shared file's header, which say whether every key is on the disk.
//!
//! They are either the two CRCs or a mark, and change by compare-and-swap alone, so that a process
//! may be killed at any step. The rule is that no insert returns until the disk has a mark.

use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicU64, fence};
use std::time::SystemTime;

use crate::base::error::Result;
use crate::format::header::CRCS;
use crate::fs::live::{self, Front};

/// The disk has a mark, so inserts have nothing to do.
const MARKED: u32 = 0;
/// The disk has a mark, and a checkpoint is under way. An insert calls it off.
const SEALING: u32 = 1;
/// The disk may still have the CRCs. An insert flushes the header.
const MARKING: u32 = 2;
/// The rest of a state tells one visit to it from the next.
const STEP: u32 = 3;

/// What the steps do to the file.
pub(super) trait Disk {
    fn word(&self) -> &AtomicU64;
    fn body_crc(&self) -> u32;
    fn flush_header(&self) -> Result<()>;
    fn flush_all(&self) -> Result<()>;
}

#[derive(Debug)]
pub(super) struct Seal {
    front: Front,
    marked: u64,
}

fn word_of(front: Front) -> u64 {
    u64::from_ne_bytes(front.as_chunks().0[CRCS / 8])
}

impl Seal {
    pub(super) fn new(front: Front) -> Self {
        let marked = word_of(live::marked(front, MARKED));
        Self { front, marked }
    }

    /// The step that `word` stands for, or nothing if it is the CRCs.
    fn step(&self, word: u64) -> Option<u32> {
        let mut front = self.front;
        front[CRCS..].copy_from_slice(&word.to_ne_bytes());
        live::mark_of(front).map(|state| state & STEP)
    }

    /// A word for `step` that no process can still remember from an earlier visit.
    fn fresh(&self, step: u32) -> u64 {
        let micros = SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_micros();
        word_of(live::marked(self.front, (micros as u32) << 2 | step))
    }

    /// Follows every insert. A checkpoint either finds the insert's bits, or is called off here.
    #[inline]
    pub(super) fn mark(&self, disk: &impl Disk) -> Result<()> {
        fence(SeqCst);
        if disk.word().load(SeqCst) == self.marked {
            return Ok(());
        }
        self.mark_anew(disk)
    }

    #[cold]
    fn mark_anew(&self, disk: &impl Disk) -> Result<()> {
        loop {
            let word = disk.word().load(SeqCst);
            let next = match self.step(word) {
                None => self.fresh(MARKING),
                Some(MARKED) => return Ok(()),
                Some(SEALING) => self.marked,
                Some(_) => disk.flush_header().map(|()| self.marked)?,
            };
            let _ = disk.word().compare_exchange(word, next, SeqCst, SeqCst);
        }
    }

    /// Whether the header has its CRCs.
    pub(super) fn is_whole(&self, disk: &impl Disk) -> bool {
        self.step(disk.word().load(SeqCst)).is_none()
    }

    /// Flushes the bits, and puts the CRCs back unless an insert ends meanwhile.
    pub(super) fn checkpoint(&self, disk: &impl Disk) -> Result<()> {
        let begin = |word| match self.step(word) {
            None => self.fresh(MARKING),
            Some(MARKED) => self.fresh(SEALING),
            // No insert has ended since this was set, so it serves any number of checkpoints.
            Some(_) => word,
        };
        let begun = loop {
            let word = disk.word().load(SeqCst);
            let next = begin(word);
            if disk
                .word()
                .compare_exchange(word, next, SeqCst, SeqCst)
                .is_ok()
            {
                break next;
            }
        };
        fence(SeqCst);
        let whole = word_of(live::sealed(self.front, disk.body_crc()));
        disk.flush_all()?;
        let _ = disk.word().compare_exchange(begun, whole, SeqCst, SeqCst);
        disk.flush_header()
    }
}

#[cfg(test)]
mod tests {
    use core::cell::Cell;

    use super::*;
    use crate::base::error::Error;

    /// A file whose body is its number of keys. At each flush, another process may act, this one
    /// may be killed, or the system may write the header of its own accord.
    struct Model {
        seal: Seal,
        word: AtomicU64,
        keys: Cell<u32>,
        finished: Cell<u32>,
        /// The word and the keys on the disk.
        saved: Cell<(u64, u32)>,
        rng: core::cell::RefCell<fastrand::Rng>,
    }

    impl Model {
        fn one_in(&self, count: u32) -> bool {
            self.rng.borrow_mut().u32(..count) == 0
        }

        /// After a power cut now, the file must be refused or have every finished insert.
        fn check(&self) {
            let (word, keys) = self.saved.get();
            let opens = word == word_of(live::sealed(self.seal.front, keys));
            assert!(!opens || keys >= self.finished.get());
        }

        fn act(&self) {
            if self.one_in(2) {
                let key = self.keys.get() + 1;
                self.keys.set(key);
                if !self.one_in(8) && self.seal.mark(self).is_ok() {
                    self.finished.set(self.finished.get().max(key));
                }
            } else {
                let _ = self.seal.checkpoint(self);
            }
            self.check();
        }

        fn interrupt(&self) -> Result<()> {
            if self.one_in(4) {
                self.saved.set((self.word.load(SeqCst), self.saved.get().1));
            }
            if self.one_in(5) {
                self.act();
            }
            if self.one_in(8) {
                Err(Error::Io(0))
            } else {
                Ok(())
            }
        }
    }

    impl Disk for Model {
        fn word(&self) -> &AtomicU64 {
            &self.word
        }

        fn body_crc(&self) -> u32 {
            self.keys.get()
        }

        fn flush_header(&self) -> Result<()> {
            self.interrupt()?;
            self.saved.set((self.word.load(SeqCst), self.saved.get().1));
            // A real flush outlasts the microsecond that tells two states apart.
            std::thread::sleep(core::time::Duration::from_micros(1));
            self.interrupt()
        }

        fn flush_all(&self) -> Result<()> {
            self.interrupt()?;
            self.saved.set((self.saved.get().0, self.keys.get()));
            self.interrupt()
        }
    }

    #[test]
    fn no_kill_or_power_cut_leaves_a_file_that_opens_without_a_finished_key() {
        let word = word_of(live::sealed([7; 64], 0));
        let model = Model {
            seal: Seal::new([7; 64]),
            word: word.into(),
            keys: 0.into(),
            finished: 0.into(),
            saved: (word, 0).into(),
            rng: fastrand::Rng::with_seed(33).into(),
        };
        let mut whole = 0;
        for _ in 0..3000 {
            model.act();
            let (word, keys) = model.saved.get();
            whole += u32::from(word == word_of(live::sealed([7; 64], keys)));
        }
        assert!(whole > 300 && model.finished.get() > 1000, "{whole}");
    }
}
