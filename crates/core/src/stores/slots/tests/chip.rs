//! A simulated NOR chip, which panics at any use that a real one forbids.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::vec;
use std::vec::Vec;

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};

/// What the operation that loses power leaves of its work.
#[derive(Clone, Copy, Debug)]
pub enum Tear {
    Nothing,
    /// Its first bytes.
    Start,
    /// Its last bytes.
    End,
    /// Any of its bits.
    Bits,
    /// All but one bit.
    Nearly,
    All,
}

pub const TEARS: [Tear; 6] = [
    Tear::Nothing,
    Tear::Start,
    Tear::End,
    Tear::Bits,
    Tear::Nearly,
    Tear::All,
];

#[derive(Clone, Debug)]
pub struct Chip<const WRITE: usize, const SECTOR: usize, const READ: usize = 1> {
    pub bytes: RefCell<Vec<u8>>,
    /// Whether each byte has been left alone since an erase that ran to its end.
    is_fresh: RefCell<Vec<bool>>,
    /// Reads, programs and erases since the power came on.
    pub operations: Cell<u32>,
    pub erases: Cell<u32>,
    cut: Cell<Option<(u32, Tear)>>,
}

impl<const WRITE: usize, const SECTOR: usize, const READ: usize> Chip<WRITE, SECTOR, READ> {
    pub fn holding(bytes: Vec<u8>) -> Self {
        Self {
            is_fresh: vec![false; bytes.len()].into(),
            bytes: bytes.into(),
            operations: 0.into(),
            erases: 0.into(),
            cut: None.into(),
        }
    }

    /// Turns the power on, until the operation with this number.
    pub fn power(&self, cut: Option<(u32, Tear)>) {
        self.operations.set(0);
        self.cut.set(cut);
    }

    pub fn was_cut(&self) -> bool {
        (self.cut.get()).is_some_and(|(cut, _)| self.operations.get() > cut)
    }

    /// Counts an operation, and says how it is torn if the power fails during it.
    fn start(&self) -> Result<Option<Tear>, NorFlashErrorKind> {
        if self.was_cut() {
            return Err(NorFlashErrorKind::Other);
        }
        self.operations.update(|count| count + 1);
        Ok(self.cut.get().filter(|_| self.was_cut()).map(|cut| cut.1))
    }

    fn change(
        &self,
        range: Range<usize>,
        goal: &[u8],
        fresh: bool,
    ) -> Result<(), NorFlashErrorKind> {
        let tear = self.start()?;
        let mut random = fastrand::Rng::with_seed(self.operations.get().into());
        let (bytes, point) = (
            &mut self.bytes.borrow_mut()[range.clone()],
            random.usize(..goal.len()),
        );
        let first_change = bytes.iter().zip(goal).position(|(byte, goal)| byte != goal);
        for (index, (byte, goal)) in bytes.iter_mut().zip(goal).enumerate() {
            let change = *byte ^ goal;
            *byte ^= match tear {
                Some(Tear::Nothing) => 0,
                Some(Tear::Start) if index >= point => 0,
                Some(Tear::End) if index <= point => 0,
                Some(Tear::Bits) => change & random.u8(..),
                Some(Tear::Nearly) if Some(index) == first_change => change & (change - 1),
                _ => change,
            };
        }
        self.is_fresh.borrow_mut()[range].fill(fresh && tear.is_none());
        tear.map_or(Ok(()), |_| Err(NorFlashErrorKind::Other))
    }
}

fn units(address: u32, len: usize, unit: usize) -> Range<usize> {
    let start = address as usize;
    assert!(len > 0 && start.is_multiple_of(unit) && len.is_multiple_of(unit));
    start..start + len
}

impl<const W: usize, const S: usize, const R: usize> ErrorType for &Chip<W, S, R> {
    type Error = NorFlashErrorKind;
}

impl<const W: usize, const S: usize, const R: usize> ReadNorFlash for &Chip<W, S, R> {
    const READ_SIZE: usize = R;

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Self::Error> {
        buffer.copy_from_slice(&self.bytes.borrow()[units(address, buffer.len(), R)]);
        self.start()?
            .map_or(Ok(()), |_| Err(NorFlashErrorKind::Other))
    }

    fn capacity(&self) -> usize {
        self.bytes.borrow().len()
    }
}

impl<const W: usize, const S: usize, const R: usize> NorFlash for &Chip<W, S, R> {
    const WRITE_SIZE: usize = W;
    const ERASE_SIZE: usize = S;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        let range = units(from, (to - from) as usize, S);
        self.erases.update(|count| count + 1);
        self.change(range.clone(), &vec![0xff; range.len()], true)
    }

    /// As these bytes are freshly erased, programming only clears bits.
    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        let range = units(address, bytes.len(), W);
        let is_fresh = !self.is_fresh.borrow()[range.clone()].contains(&false);
        assert!(is_fresh, "{range:?} is programmed without an erase");
        self.change(range, bytes, false)
    }
}
