//! The features `embedded-storage`, `heapless`, `serde` and `uuid`, and the stored image of two slots.

use bloomwire::slots::{Slot, Slots, Update};
use bloomwire::{External, Filter, Hasher, Kind, Patcher, Result, plan};
use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use serde::de::value::{BytesDeserializer, Error};
use serde::{Deserialize, Serialize};

include!("stored.rs");

const MONDAY: &[u8] = include_bytes!("files/monday.bloom");

struct Chip(Vec<u8>);

impl ErrorType for Chip {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Chip {
    const READ_SIZE: usize = 1;

    fn read(&mut self, at: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        Ok(bytes.copy_from_slice(&self.0[at as usize..][..bytes.len()]))
    }

    fn capacity(&self) -> usize {
        self.0.len()
    }
}

impl NorFlash for Chip {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 256;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        Ok(self.0[from as usize..to as usize].fill(0xff))
    }

    fn write(&mut self, at: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        Ok(self.0[at as usize..][..bytes.len()].copy_from_slice(bytes))
    }
}

fn slots() -> Result<()> {
    let (open, mut buffer) = (|image| Slots::open(Chip(image), [0, 1024], 1024), [0; 64]);
    let blank = open(vec![0xff; 2048])?;
    let mut update: Update<Chip> = blank.update(&mut buffer)?;
    update.write(MONDAY)?;
    update.commit(|new| External::open(new.into_reader(), None).map(drop))?;
    let (mut update, mut patcher) = (blank.update(&mut buffer)?, Patcher::new());
    patcher.feed(include_bytes!("files/tuesday.patch"), &mut update)?;
    patcher.finish(&mut update)?;
    update.commit(|_| Ok(()))?;
    let made = blank.into_flash().0;
    let mut image = stored("slots.bin", &made);
    assert!(made == image);

    let slots = open(image.clone())?;
    let (newest, mut magic): (Slot<Chip>, _) = (slots.newest().unwrap(), [0; 4]);
    newest.read(0, &mut magic)?;
    println!("{} {} {} {}", newest.address(), newest.file_len(), magic.escape_ascii(), slots.fell_back());
    let monday = Filter::view(MONDAY, None)?;
    slots.save(&mut buffer, |offset, page| monday.write_at(offset, page))?;
    println!("{:?} {:?}", slots.update(&mut buffer).map(drop), open(Vec::new()).map(drop));
    image[1200] ^= 1;
    let decayed = open(image)?;
    println!("{:?} {}", decayed.newest().map(|slot| slot.address()), decayed.fell_back());
    Ok(())
}

fn main() -> Result<()> {
    let storage = heapless::Vec::<u8, 256>::new();
    let mut filter = Filter::in_storage(plan(Kind::Classic, 100, 0.01)?, Hasher::default(), storage)?;
    filter.insert(heapless::String::<3>::try_from("ada").unwrap())?;
    filter.insert(heapless::Vec::<u8, 3>::from_array(*b"bob"))?;
    filter.insert(uuid::Uuid::from_bytes(*b"0123456789abcdef"))?;
    println!("{:?}", ["ada", "bob", "0123456789abcdef", "eve"].map(|key| filter.contains(key)));

    let read: Filter = Filter::deserialize(BytesDeserializer::<Error>::new(MONDAY)).unwrap();
    serializes(&read);
    assert_eq!(Filter::view(MONDAY, None)?, read);
    slots()
}

fn serializes(_: &impl Serialize) {}
