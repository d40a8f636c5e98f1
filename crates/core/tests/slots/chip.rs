//! A simulated NOR chip, which panics at any use that a real one forbids.

use std::ops::Range;

use bloomwire::slots::{Board, Layout, Stored, Verifier};
use bloomwire::{Error, Filter, Signature};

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

/// A type of chip.
#[derive(Clone, Copy, Debug)]
pub struct Model {
    pub write: u32,
    pub sector: u32,
    pub blank: u8,
    /// Whether a unit that was left half changed cannot be read.
    pub has_ecc: bool,
}

const fn model(write: u32, sector: u32, blank: u8, has_ecc: bool) -> Model {
    Model {
        write,
        sector,
        blank,
        has_ecc,
    }
}

/// A multiple of every sector size here.
pub const SLOT: u32 = 3072;
pub const PLAIN: Model = model(4, 256, 0xff, false);
pub const MODELS: [Model; 8] = [
    PLAIN,
    model(1, 512, 0xff, false),
    model(3, 384, 0xff, false),
    model(8, SLOT, 0xff, false),
    model(256, 256, 0xff, false),
    model(4, 128, 0, false),
    model(32, SLOT, 0xff, true),
    model(8, 1024, 0xff, true),
];

/// The chip has a slot's worth of other data before, between and after the slots.
pub const ADDRESSES: [u32; 2] = [SLOT, 3 * SLOT];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cell {
    Erased,
    Programmed,
    Unreadable,
}

#[derive(Clone, Debug)]
pub struct Chip {
    pub model: Model,
    pub bytes: Vec<u8>,
    cells: Vec<Cell>,
    /// Programs and erases since the power came on, and the one during which it fails.
    changes: u32,
    cut: Option<(u32, Tear)>,
    pub erases: u32,
    pub bytes_read: usize,
    pub verifier: Option<Checksum>,
}

impl Chip {
    /// An erased chip, with a file put at the start of each of the first slots by a programmer.
    pub fn new(model: Model, files: &[&[u8]]) -> Self {
        let mut chip = Self {
            model,
            bytes: vec![model.blank; 5 * SLOT as usize],
            cells: vec![Cell::Erased; 5 * SLOT as usize],
            changes: 0,
            cut: None,
            erases: 0,
            bytes_read: 0,
            verifier: None,
        };
        (files.iter().zip(ADDRESSES)).for_each(|(file, address)| chip.overwrite(address, file));
        chip
    }

    pub fn layout(&self) -> Layout {
        Layout {
            addresses: ADDRESSES,
            slot_bytes: SLOT,
            sector_bytes: self.model.sector,
            write_bytes: self.model.write,
        }
    }

    pub fn grow(&mut self, len: u32) {
        self.bytes.resize(len as usize, self.model.blank);
        self.cells.resize(len as usize, Cell::Erased);
    }

    pub fn overwrite(&mut self, address: u32, bytes: &[u8]) {
        self.bytes[address as usize..][..bytes.len()].copy_from_slice(bytes);
        self.cells[address as usize..][..bytes.len()].fill(Cell::Programmed);
    }

    pub fn make_unreadable(&mut self, addresses: Range<u32>) {
        self.cells[addresses.start as usize..addresses.end as usize].fill(Cell::Unreadable);
    }

    /// Turns the power on, until the program or erase with this number.
    pub fn power(&mut self, cut: Option<(u32, Tear)>) {
        (self.changes, self.cut) = (0, cut);
    }

    pub fn was_cut(&self) -> bool {
        self.cut.is_some_and(|(cut, _)| self.changes > cut)
    }

    fn change(&mut self, address: u32, goal: &[u8], cell: Cell) -> bool {
        let in_slot = |start: &u32| (*start..=start + SLOT - goal.len() as u32).contains(&address);
        assert!(ADDRESSES.iter().any(in_slot));
        self.changes += 1;
        let tear = self.cut.filter(|_| self.was_cut()).map(|cut| cut.1);
        let (range, unit) = (
            address as usize..address as usize + goal.len(),
            self.model.write as usize,
        );
        let mut random = fastrand::Rng::with_seed(self.changes.into());
        let (bytes, point) = (&mut self.bytes[range.clone()], random.usize(..goal.len()));
        let before = bytes.to_vec();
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
        let units = (bytes.chunks(unit).zip(before.chunks(unit))).zip(goal.chunks(unit));
        for (((now, before), goal), cells) in units.zip(self.cells[range].chunks_mut(unit)) {
            match () {
                () if tear.is_some() && now == before && (now != goal || cell != Cell::Erased) => {}
                () if now == goal => cells.fill(cell),
                () if self.model.has_ecc => cells.fill(Cell::Unreadable),
                () => cells.fill(Cell::Programmed),
            }
        }
        tear.is_none()
    }
}

impl Board for &mut Chip {
    type Verifier = Checksum;

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> bool {
        assert!((1..=64).contains(&buffer.len()));
        let range = address as usize..address as usize + buffer.len();
        buffer.copy_from_slice(&self.bytes[range.clone()]);
        self.bytes_read += buffer.len();
        !self.was_cut() && !self.cells[range].contains(&Cell::Unreadable)
    }

    fn program(&mut self, address: u32, bytes: &[u8]) -> bool {
        let unit = self.model.write;
        assert!(
            !bytes.is_empty()
                && address.is_multiple_of(unit)
                && bytes.len().is_multiple_of(unit as usize)
        );
        let cells = &self.cells[address as usize..][..bytes.len()];
        let is_erased = cells.iter().all(|&cell| cell == Cell::Erased);
        assert!(
            is_erased || self.was_cut(),
            "{address} is programmed without an erase"
        );
        !self.was_cut() && self.change(address, bytes, Cell::Programmed)
    }

    fn erase(&mut self, address: u32) -> bool {
        assert!(address.is_multiple_of(self.model.sector));
        let blank = vec![self.model.blank; self.model.sector as usize];
        self.erases += 1;
        !self.was_cut() && self.change(address, &blank, Cell::Erased)
    }

    fn verifier(&mut self) -> Option<&mut Checksum> {
        self.verifier.as_mut()
    }

    fn open(&mut self, file: &Stored) -> Result<(), Error> {
        Filter::view(
            &self.bytes[file.address as usize..][..file.len as usize],
            None,
        )
        .map(drop)
    }

    fn settle(&mut self, _: &Stored, _: bool) {}
}

/// Stands in for ECDSA, whose real thing the firmware suite runs: a signature is the message's CRC.
#[derive(Clone, Debug, Default)]
pub struct Checksum(crc32fast::Hasher);

impl Checksum {
    pub fn signature(&self) -> Signature {
        let mut signature = [1; 64];
        signature[..4].copy_from_slice(&self.0.clone().finalize().to_le_bytes());
        signature
    }
}

impl Verifier for Checksum {
    fn start(&mut self) {
        self.0.reset();
    }

    fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn verify(&mut self, signature: &Signature) -> bool {
        *signature == self.signature()
    }
}
