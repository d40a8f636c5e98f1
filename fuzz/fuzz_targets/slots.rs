//! Two slots of flash in any state, and then updates during which the power may fail.

#![no_main]

use std::convert::Infallible;

use arbitrary::Arbitrary;
use bloomwire::slots::{Board, Layout, Offer, Progress, Store, Stored, Transfer};
use bloomwire::{Error, Filter, Geometry, Hasher, Kind, Stamp, diff};
use bloomwire_fuzz::seal;

const SLOT: usize = 1024;
const SECTOR: usize = 128;
const UNIT: usize = 4;

#[derive(Arbitrary, Debug)]
struct File {
    words: u8,
    key: u8,
    serial: u8,
    /// A byte that is changed, and whether the CRCs are then repaired.
    damage: Option<(u8, u8, bool)>,
}

#[derive(Arbitrary, Debug)]
enum Pair {
    Erased,
    Number(u32),
    Any(u64),
}

/// A slot's file, the first entry of its log without the CRC, its mark and its record.
type Slot = (Option<File>, Option<[u8; 20]>, [Pair; 2]);

#[derive(Arbitrary, Debug)]
struct Update {
    file: File,
    piece: u8,
    /// For a transfer: whether it is a patch, and pieces that come first, perhaps with a wrong byte.
    transfer: Option<(bool, Vec<(u8, u8)>)>,
    /// The changes that the chip has power for.
    power: Option<u8>,
}

libfuzzer_sys::fuzz_target!(|input: ([Slot; 2], Vec<Update>)| {
    let mut chip = Chip {
        bytes: input.0.iter().flat_map(image).collect(),
        power: None,
    };
    for update in input.1.iter().take(8) {
        let (old, highest) = (newest(&mut chip), open(&mut chip).highest_serial());
        let file = update.file.bytes();
        chip.power = update.power;
        let outcome = send(&mut chip, update, old.as_deref(), &file);
        let found = newest(&mut chip);
        let is_new = found.as_ref().is_some_and(|found| file.starts_with(found));
        assert!(is_new || outcome.is_err() && found == old, "{outcome:?}");
        if outcome.is_ok() {
            assert!(!open(&mut chip).fell_back());
            assert!(highest == 0 || Stamp::of(&file).unwrap().serial > highest);
        }
    }
});

fn open(chip: &mut Chip) -> Store<&mut Chip, [u8; 22]> {
    let layout = Layout {
        addresses: [0, SLOT as u32],
        slot_bytes: SLOT as u32,
        sector_bytes: SECTOR as u32,
        write_bytes: UNIT as u32,
    };
    let mut slots = Store::new(chip, layout, [0; 22]).unwrap();
    slots.run().unwrap();
    slots
}

fn send(chip: &mut Chip, update: &Update, old: Option<&[u8]>, file: &[u8]) -> Result<(), Error> {
    let (mut slots, piece) = (open(chip), usize::from(update.piece) + 1);
    let Some((is_patch, early)) = &update.transfer else {
        slots.begin()?;
        (file.chunks(piece)).try_for_each(|piece| slots.write(piece))?;
        return slots.commit();
    };
    let patch = old
        .filter(|_| *is_patch)
        .and_then(|old| diff(old, file).ok());
    let (bytes, piece) = (
        patch.as_deref().unwrap_or(file),
        piece.next_multiple_of(UNIT),
    );
    let offer = Offer {
        id: crc32fast::hash(&[&file[..56], &file[64..]].concat()),
        len: bytes.len() as u32,
        piece_bytes: piece as u32,
        is_patch: patch.is_some(),
    };
    let (mut transfer, mut early) = (Transfer::begin(&mut slots, offer)?, early.iter().take(32));
    for _ in 0..10_000 {
        let (index, wrong) = match transfer.step(&mut slots)? {
            Progress::Working => continue,
            Progress::Committed => return Ok(()),
            Progress::Missing(index) => early.next().map_or((index, 0), |it| (it.0.into(), it.1)),
        };
        let mut piece = (bytes.chunks(piece).nth(index as usize).unwrap_or(&[0])).to_vec();
        piece[0] ^= wrong;
        match transfer.put(&mut slots, index, &piece) {
            Err(Error::InvalidPiece) => {}
            outcome => outcome?,
        }
    }
    panic!("the transfer never ends");
}

/// What a start finds, which must pass every check.
fn newest(chip: &mut Chip) -> Option<Vec<u8>> {
    let mut slots = open(chip);
    let mut file = vec![0; slots.newest().ok()?.len as usize];
    slots.read(0, &mut file).unwrap();
    Filter::view(&file, None).unwrap();
    Some(file)
}

/// A slot as docs/reference/updates.md draws it.
fn image((file, entry, pairs): &Slot) -> Vec<u8> {
    let mut bytes = file.as_ref().map_or(Vec::new(), File::bytes);
    bytes.resize(SLOT - 40, 0xff);
    if let Some(entry) = entry {
        bytes.extend([&entry[..], &crc32fast::hash(entry).to_le_bytes()].concat());
    }
    bytes.resize(SLOT - 16, 0xff);
    bytes.extend(pairs.iter().flat_map(|pair| {
        u64::to_le_bytes(match *pair {
            Pair::Erased => u64::MAX,
            Pair::Number(number) => u64::from(number) | u64::from(!number) << 32,
            Pair::Any(value) => value,
        })
    }));
    bytes
}

impl File {
    fn bytes(&self) -> Vec<u8> {
        let cells = 64 * (u64::from(self.words) % 96 + 1);
        let geometry = Geometry::new(Kind::Classic, cells, 3, 0, 0, 0.0).unwrap();
        let mut filter = Filter::create(geometry, Hasher::default()).unwrap();
        filter.insert(self.key).unwrap();
        let mut file = filter.stamped(self.serial.into()).to_bytes().unwrap();
        if let Some((at, value, is_repaired)) = self.damage {
            let at = usize::from(at) % file.len();
            file[at] = value;
            if is_repaired {
                seal(&mut file);
            }
        }
        file
    }
}

/// It panics at a use that a real chip forbids.
struct Chip {
    bytes: Vec<u8>,
    power: Option<u8>,
}

impl Chip {
    /// The units to change, if there is power for it.
    fn units(&mut self, address: u32, len: usize, unit: usize) -> Option<&mut [u8]> {
        assert!((address as usize).is_multiple_of(unit) && len.is_multiple_of(unit));
        if let Some(power) = &mut self.power {
            *power = power.checked_sub(1)?;
        }
        Some(&mut self.bytes[address as usize..][..len])
    }
}

impl Board for &mut Chip {
    type Verifier = Infallible;

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> bool {
        buffer.copy_from_slice(&self.bytes[address as usize..][..buffer.len()]);
        true
    }

    fn program(&mut self, address: u32, bytes: &[u8]) -> bool {
        self.units(address, bytes.len(), UNIT).is_some_and(|place| {
            // A slot's tail may have been made to look like that of a chip that erases to zeros.
            assert!(place.iter().all(|&byte| byte == 0xff) || place.iter().all(|&byte| byte == 0));
            place
                .iter_mut()
                .zip(bytes)
                .for_each(|(to, from)| *to &= from);
            true
        })
    }

    fn erase(&mut self, address: u32) -> bool {
        let sector = self.units(address, SECTOR, SECTOR);
        sector.map(|sector| sector.fill(0xff)).is_some()
    }

    fn verifier(&mut self) -> Option<&mut Infallible> {
        None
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
