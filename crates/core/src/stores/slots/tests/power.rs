//! The power fails at every operation of an update, and again at every one of the recovery.

use super::chip::{Chip, TEARS, Tear};
use super::*;

/// What a device does each time that it starts: it brings its list up to `new`, if it has to.
struct Job {
    old: Option<Vec<u8>>,
    new: Vec<u8>,
    patch: Option<Vec<u8>>,
}

impl Job {
    /// Runs until the power fails, and says whether it did. Then checks what the next start finds.
    fn run<const W: usize, const S: usize, const R: usize>(
        &self,
        chip: &Chip<W, S, R>,
        cut: Option<(u32, Tear)>,
    ) -> bool {
        let was_new = self.is_new(chip);
        chip.power(cut);
        let outcome = start(chip).and_then(|slots| match &self.patch {
            _ if was_new => Ok(()),
            Some(patch) => send(&slots, patch, true),
            None => send(&slots, &self.new, false),
        });
        let was_cut = chip.was_cut();
        assert_eq!(outcome.err(), was_cut.then_some(Error::Io(0)), "{cut:?}");
        assert!(self.is_new(chip) || was_cut && !was_new, "{cut:?}");
        was_cut
    }

    /// Whether a start finds the new list. Otherwise it must find the old.
    fn is_new<const W: usize, const S: usize, const R: usize>(&self, chip: &Chip<W, S, R>) -> bool {
        chip.power(None);
        let slots = start(chip).unwrap();
        let found = newest(&slots);
        assert!(!slots.fell_back());
        assert!(found == self.old || found.as_ref() == Some(&self.new));
        found != self.old
    }

    /// Leaves `chip` updated, and gives the number of double cuts that were tried.
    fn cut_everywhere<const W: usize, const S: usize, const R: usize>(
        &self,
        chip: &Chip<W, S, R>,
    ) -> u32 {
        let mut trials = 0;
        for first in 0.. {
            let mut wounded: Vec<_> = TEARS.map(|tear| (chip.clone(), tear)).into();
            wounded.retain(|(chip, tear)| self.run(chip, Some((first, *tear))));
            if wounded.is_empty() {
                break;
            }
            // A torn read, for one, leaves the same chip in every way.
            wounded.dedup_by(|a, b| a.0.bytes == b.0.bytes);
            wounded.retain(|(wounded, _)| first == 0 || wounded.bytes != chip.bytes);
            for (index, (chip, _)) in wounded.iter().enumerate() {
                for second in 0.. {
                    let (chip, tear) = (chip.clone(), TEARS[(index + second) % TEARS.len()]);
                    if !self.run(&chip, Some((second as u32, tear))) {
                        break;
                    }
                    self.run(&chip, None);
                    trials += 1;
                }
            }
        }
        self.run(chip, None);
        trials
    }
}

/// From a blank chip through both slots, and from a factory's list by patches.
fn survives<const W: usize, const S: usize, const R: usize>() {
    for is_patched in [false, true] {
        let mut old = is_patched.then(|| file(0));
        let chip = Chip::<W, S, R>::holding(image(old.as_deref().as_slice()));
        for version in 1..=3 - u8::from(is_patched) {
            let new = file(version);
            let base = old.as_ref().filter(|_| is_patched);
            let patch = base.map(|old| crate::diff(old, &new).unwrap());
            let job = Job { old, new, patch };
            assert!(job.cut_everywhere(&chip) > 300);
            old = Some(job.new);
        }
        let bytes = chip.bytes.borrow();
        let mut others = bytes.chunks(SLOT as usize).step_by(2).flatten();
        assert!(others.all(|&byte| byte == 0xff));
    }
}

#[test]
fn single_bytes() {
    survives::<1, 256, 1>();
}

#[test]
fn words_that_are_also_read_whole() {
    survives::<4, 512, 4>();
}

#[test]
fn an_odd_write_size() {
    survives::<3, 384, 1>();
}

#[test]
fn slots_of_one_sector() {
    survives::<32, 1536, 16>();
}

#[test]
fn pages_that_are_sectors() {
    survives::<256, 256, 1>();
}
