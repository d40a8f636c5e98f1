//! Two slots of flash in any state, and then updates during which the power may fail.

#![no_main]

use std::ops::Range;

use arbitrary::Arbitrary;
use bloomwire::slots::Slots;
use bloomwire::{Error, Filter, Geometry, Hasher, Header, Kind};
use bloomwire_fuzz::seal;
use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};

const SLOT: usize = 512;

#[derive(Arbitrary, Debug)]
struct File {
    words: u8,
    key: u8,
    /// A byte that is changed, and whether the CRCs are then repaired.
    damage: Option<(u8, u8, bool)>,
}

#[derive(Arbitrary, Debug)]
enum Field {
    Erased,
    Record(u32),
    Any(u64),
}

/// A slot's file, mark and record.
type Slot = (Option<File>, [Field; 2]);
/// A file, the size of its pieces, and the changes that the chip has power for.
type Update = (File, u8, Option<u8>);

libfuzzer_sys::fuzz_target!(|input: ([Slot; 2], Vec<Update>)| {
    let mut chip = Chip {
        bytes: input.0.iter().flat_map(image).collect(),
        power: None,
    };
    for (file, piece, power) in input.1.iter().take(8) {
        let (old, file) = (newest(&mut chip), file.bytes());
        chip.power = *power;
        let outcome = send(&mut chip, &file, usize::from(*piece) + 1);
        let found = newest(&mut chip);
        let is_new = found.as_ref().is_some_and(|found| file.starts_with(found));
        assert!(is_new || outcome.is_err() && found == old, "{outcome:?}");
        assert!(outcome.is_err() || !open(&mut chip).fell_back());
    }
});

fn open(chip: &mut Chip) -> Slots<&mut Chip> {
    Slots::open(chip, [0, SLOT as u32], SLOT as u32).unwrap()
}

fn send(chip: &mut Chip, file: &[u8], piece: usize) -> Result<(), Error> {
    let (slots, mut buffer) = (open(chip), [0; 22]);
    let mut update = slots.update(&mut buffer)?;
    (file.chunks(piece)).try_for_each(|piece| update.write(piece))?;
    update.commit(|_| Ok(()))
}

/// What a start finds, which must match its CRCs.
fn newest(chip: &mut Chip) -> Option<Vec<u8>> {
    let slots = open(chip);
    let slot = slots.newest()?;
    let mut file = vec![0; slot.file_len() as usize];
    slot.read(0, &mut file).unwrap();
    assert_eq!(Header::parse(&file).unwrap().file_len(), file.len() as u64);
    assert_eq!(file[56..60], crc32fast::hash(&file[64..]).to_le_bytes());
    Some(file)
}

/// A slot as docs/slots.md draws it.
fn image((file, fields): &Slot) -> Vec<u8> {
    let mut bytes = file.as_ref().map_or(Vec::new(), File::bytes);
    bytes.resize(SLOT - 16, 0xff);
    bytes.extend(fields.iter().flat_map(|field| {
        u64::to_le_bytes(match *field {
            Field::Erased => u64::MAX,
            Field::Record(number) => u64::from(number) | u64::from(!number) << 32,
            Field::Any(value) => value,
        })
    }));
    bytes
}

impl File {
    fn bytes(&self) -> Vec<u8> {
        let cells = 64 * (u64::from(self.words) % 64 + 1);
        let geometry = Geometry::new(Kind::Classic, cells, 3, 0, 0, 0.0).unwrap();
        let mut filter = Filter::create(geometry, Hasher::default()).unwrap();
        filter.insert(self.key).unwrap();
        let mut file = filter.to_bytes().unwrap();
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
    fn spend(&mut self) -> Result<(), NorFlashErrorKind> {
        if let Some(power) = &mut self.power {
            *power = power.checked_sub(1).ok_or(NorFlashErrorKind::Other)?;
        }
        Ok(())
    }
}

fn units(address: u32, len: usize, unit: usize) -> Range<usize> {
    let start = address as usize;
    assert!(start.is_multiple_of(unit) && len.is_multiple_of(unit));
    start..start + len
}

impl ErrorType for Chip {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Chip {
    const READ_SIZE: usize = 4;

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Self::Error> {
        buffer.copy_from_slice(&self.bytes[units(address, buffer.len(), Self::READ_SIZE)]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.bytes.len()
    }
}

impl NorFlash for Chip {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 128;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        self.spend()?;
        self.bytes[units(from, (to - from) as usize, Self::ERASE_SIZE)].fill(0xff);
        Ok(())
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        self.spend()?;
        let place = &mut self.bytes[units(address, bytes.len(), Self::WRITE_SIZE)];
        assert!(place.iter().all(|&byte| byte == 0xff));
        place.copy_from_slice(bytes);
        Ok(())
    }
}
