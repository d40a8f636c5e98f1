//! Two-slot storage on a simulated chip.

mod chip;
mod power;
mod updates;

use std::vec;
use std::vec::Vec;

use crate::stores::slots::Slots;
use crate::{Error, External, Filter, Patcher};
use embedded_storage::nor_flash::NorFlash;

/// A multiple of every sector size here.
const SLOT: u32 = 1536;
/// The chip has a slot's worth of other data before, between and after the slots.
const ADDRESSES: [u32; 2] = [SLOT, 3 * SLOT];
const CHIP: usize = 5 * SLOT as usize;

/// Each version has three keys more than the last.
fn list(version: u8) -> Filter {
    let mut filter = Filter::new(300, 0.01).unwrap();
    for key in 0..200 + 3 * u64::from(version) {
        filter.insert(key).unwrap();
    }
    filter.set_metadata(&[version]).unwrap();
    filter
}

fn file(version: u8) -> Vec<u8> {
    list(version).to_bytes().unwrap()
}

/// A chip's bytes with a file put at each of the first slots by a programmer.
fn image(files: &[&[u8]]) -> Vec<u8> {
    let mut bytes = vec![0xff; CHIP];
    for (file, address) in files.iter().zip(ADDRESSES) {
        bytes[address as usize..][..file.len()].copy_from_slice(file);
    }
    bytes
}

fn start<F: NorFlash>(flash: F) -> Result<Slots<F>, Error> {
    Slots::open(flash, ADDRESSES, SLOT)
}

fn newest<F: NorFlash>(slots: &Slots<F>) -> Option<Vec<u8>> {
    let slot = slots.newest()?;
    let mut bytes = vec![0; slot.file_len() as usize];
    slot.read(0, &mut bytes).unwrap();
    Some(bytes)
}

/// Sends a whole file or a patch, in pieces.
fn send<F: NorFlash>(slots: &Slots<F>, bytes: &[u8], is_patch: bool) -> Result<(), Error> {
    let (mut buffer, mut patcher) = (vec![0; F::WRITE_SIZE.max(100)], Patcher::new());
    let mut update = slots.update(&mut buffer)?;
    if is_patch {
        (bytes.chunks(37)).try_for_each(|piece| patcher.feed(piece, &mut update))?;
        patcher.finish(&mut update)?;
    } else {
        bytes.chunks(37).try_for_each(|piece| update.write(piece))?;
    }
    update.commit(|new| External::open(new.into_reader(), None).map(drop))
}
