//! Two slots on simulated chips. Every random choice is seeded.

mod chip;
mod drivers;
mod power;
mod transfers;
mod trust;
mod updates;

use bloomwire::slots::{Store, Verifier};
use bloomwire::{Error, Filter, Patcher, diff};
use chip::{ADDRESSES, Checksum, Chip, MODELS, Model, PLAIN, SLOT, TEARS};

type Slots<'a> = Store<&'a mut Chip, Vec<u8>>;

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

/// The file whose serial is its version, signed for a [`Checksum`].
fn signed(version: u8) -> Vec<u8> {
    let (list, mut checksum) = (list(version), Checksum::default());
    let stamped = list.stamped(version.into());
    stamped.message(|piece| checksum.update(piece));
    let stamped = stamped.with_signature(&checksum.signature());
    stamped.to_bytes().unwrap()
}

fn start(chip: &mut Chip) -> Slots<'_> {
    let (layout, buffer) = (chip.layout(), vec![0; chip.model.write.max(100) as usize]);
    let mut slots = Store::new(chip, layout, buffer).unwrap();
    slots.run().unwrap();
    slots
}

fn newest(slots: &mut Slots<'_>) -> Option<Vec<u8>> {
    let mut bytes = vec![0; slots.newest().ok()?.len as usize];
    slots.read(0, &mut bytes).unwrap();
    Some(bytes)
}

/// The list that answers once the power is back, and whether it is a fall-back.
fn found(chip: &mut Chip) -> (Option<Vec<u8>>, bool) {
    chip.power(None);
    let mut slots = start(chip);
    (newest(&mut slots), slots.fell_back())
}

/// Writes a whole file or a patch in pieces, and does not commit it.
fn write(slots: &mut Slots<'_>, bytes: &[u8]) -> Result<(), Error> {
    slots.begin()?;
    if !bytes.starts_with(b"BLMP") {
        return bytes.chunks(37).try_for_each(|piece| slots.write(piece));
    }
    let mut patcher = Patcher::new();
    (bytes.chunks(37)).try_for_each(|piece| patcher.feed(piece, slots))?;
    patcher.finish(slots).map(drop)
}

fn send(chip: &mut Chip, bytes: &[u8]) -> Result<(), Error> {
    let mut slots = start(chip);
    write(&mut slots, bytes)?;
    slots.commit()
}

/// A chip that has committed these files in turn.
fn chip_with(model: Model, files: &[&[u8]]) -> Chip {
    let mut chip = Chip::new(model, &[]);
    files.iter().for_each(|file| send(&mut chip, file).unwrap());
    chip
}

/// Flips a bit of the file that answers.
fn decay(chip: &mut Chip) {
    let address = start(chip).newest().unwrap().address;
    chip.bytes[address as usize + 300] ^= 4;
}

/// The chips that `job` leaves if the power fails at each of its writes and erases, in each way.
fn cuts(chip: &Chip, job: impl Fn(&mut Chip)) -> Vec<Chip> {
    let mut chips = Vec::new();
    for (operation, tear) in (0..).flat_map(|operation| TEARS.map(|tear| (operation, tear))) {
        let mut chip = chip.clone();
        chip.power(Some((operation, tear)));
        job(&mut chip);
        if !chip.was_cut() {
            break;
        }
        chip.power(None);
        chips.push(chip);
    }
    assert!(!chips.is_empty());
    chips
}
