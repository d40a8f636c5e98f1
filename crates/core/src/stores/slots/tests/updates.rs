//! Updates with the power on.

use crate::stores::slots::{Flash, Layout, Store};
use crate::{Hasher, Kind, diff, plan};

use super::*;

type Chip = chip::Chip<4, 256>;

fn chip_with(versions: &[u8]) -> Chip {
    let chip = Chip::holding(image(&[]));
    for &version in versions {
        send(&start(&chip).unwrap(), &file(version), false).unwrap();
    }
    chip
}

#[test]
fn a_slot_is_not_erased_while_a_list_reads_it() {
    let chip = chip_with(&[1]);
    let (slots, mut buffer) = (start(&chip).unwrap(), [0; 4]);
    let mut old = External::open(slots.newest().unwrap().into_reader(), None).unwrap();
    let mut update = slots.update(&mut buffer).unwrap();
    for (key, piece) in (0..200u64).zip(file(2).chunks(7)) {
        update.write(piece).unwrap();
        assert_eq!(old.contains(key), Ok(true));
    }
    assert_eq!(send(&slots, &file(3), false), Err(Error::SlotBusy));
    update.commit(|_| Ok(())).unwrap();

    let erases = chip.erases.get();
    assert_eq!(send(&slots, &file(3), false), Err(Error::SlotBusy));
    assert_eq!(chip.erases.get(), erases);
    assert!((0..200u64).all(|key| old.contains(key) == Ok(true)));
    drop(old);
    send(&slots, &file(3), false).unwrap();
    assert_eq!(newest(&slots), Some(file(3)));
}

#[test]
fn a_bad_file_never_displaces_a_good_one() {
    let mut damaged = file(3);
    damaged[300] ^= 1;
    let hasher = Hasher::default().with_secret(&[7; 16]).unwrap();
    let secret = Filter::create(plan(Kind::Blocked, 100, 0.01).unwrap(), hasher).unwrap();
    let large = Filter::new(2000, 0.01).unwrap().to_bytes().unwrap();
    for (bytes, error) in [
        (Vec::new(), Error::Truncated),
        (file(3)[..400].to_vec(), Error::Truncated),
        (vec![b'x'; 200], Error::NotAFilter),
        (damaged, Error::PayloadChecksum),
        (secret.to_bytes().unwrap(), Error::SecretRequired),
        (large, Error::BufferTooSmall),
    ] {
        for versions in [&[][..], &[1], &[1, 2]] {
            let (chip, good) = (chip_with(versions), versions.last().copied().map(file));
            let slots = start(&chip).unwrap();
            assert_eq!(send(&slots, &bytes, false), Err(error));
            assert_eq!(newest(&slots), good);
            assert_eq!(newest(&start(&chip).unwrap()), good);
        }
    }
}

#[test]
fn a_patch_for_another_list_erases_nothing() {
    let (patch, chip) = (diff(&file(1), &file(2)).unwrap(), chip_with(&[]));
    let slots = start(&chip).unwrap();
    assert_eq!(send(&slots, &patch, true), Err(Error::WrongBase));
    for (version, error) in [(0, Error::WrongBase), (2, Error::AlreadyApplied)] {
        send(&slots, &file(version), false).unwrap();
        let erases = chip.erases.get();
        assert_eq!(send(&slots, &patch, true), Err(error));
        assert_eq!(chip.erases.get(), erases);
    }
}

#[test]
fn decay_of_the_newest_file_is_reported() {
    let chip = chip_with(&[1, 2]);
    let address = start(&chip).unwrap().newest().unwrap().address();
    chip.bytes.borrow_mut()[address as usize + 200] ^= 4;
    let slots = start(&chip).unwrap();
    assert!(slots.fell_back());
    assert_eq!(newest(&slots), Some(file(1)));
    send(&slots, &file(3), false).unwrap();
    assert!(!slots.fell_back());
    assert_eq!(newest(&start(&chip).unwrap()), Some(file(3)));
}

#[test]
fn an_update_outranks_two_damaged_files() {
    let chip = chip_with(&[1, 2]);
    for _ in 0..2 {
        let address = start(&chip).unwrap().newest().unwrap().address();
        chip.bytes.borrow_mut()[address as usize + 200] ^= 4;
    }
    let slots = start(&chip).unwrap();
    assert!(slots.fell_back() && newest(&slots).is_none());
    send(&slots, &file(3), false).unwrap();
    let slots = start(&chip).unwrap();
    assert!(!slots.fell_back());
    assert_eq!(newest(&slots), Some(file(3)));
}

#[test]
fn a_filter_is_saved_and_resumed_on_a_used_chip() {
    let mut random = fastrand::Rng::with_seed(1);
    let chip = Chip::holding((0..CHIP).map(|_| random.u8(..)).collect());
    assert_eq!(newest(&start(&chip).unwrap()), None);
    for version in 1..6 {
        let (slots, filter) = (start(&chip).unwrap(), list(version));
        let write_at = |offset, page: &mut [u8]| filter.write_at(offset, page);
        slots.save(&mut [0; 4], write_at).unwrap();
        assert_eq!(
            newest(&start(slots.into_flash()).unwrap()),
            Some(file(version))
        );
    }
}

#[test]
fn a_slot_is_filled_to_its_fields_and_no_further() {
    let chip = chip_with(&[]);
    let (slots, mut padded) = (start(&chip).unwrap(), file(1));
    padded.resize(SLOT as usize - 16, 0x1a);
    send(&slots, &padded, false).unwrap();
    padded.push(0x1a);
    assert_eq!(send(&slots, &padded, false), Err(Error::BufferTooSmall));
    assert_eq!(newest(&start(&chip).unwrap()), Some(file(1)));
}

#[test]
fn the_stored_fields_are_as_the_manual_draws_them() {
    let bytes = chip_with(&[1, 2]).bytes.into_inner();
    let fields = &bytes[(ADDRESSES[1] + SLOT) as usize - 16..][..16];
    assert_eq!(hex::encode(fields), "000000000000000002000000fdffffff");
}

#[test]
fn unsound_layouts_and_small_buffers_are_refused() {
    let chip = chip_with(&[]);
    for (addresses, slot_bytes) in [
        ([0, 0], 256),
        ([0, 256], 512),
        ([0, 512], 0),
        ([0, 512], 300),
        ([4, 512], 256),
        ([0, CHIP as u32], 256),
        ([0, u32::MAX - 255], 512),
    ] {
        let refusal = Slots::open(&chip, addresses, slot_bytes).err();
        assert_eq!(refusal, Some(Error::InvalidFlash), "{addresses:?}");
    }
    let refusal = start(&chip).unwrap().update(&mut [0; 3]).err();
    assert_eq!(refusal, Some(Error::BufferTooSmall));
}

#[test]
fn an_update_erases_the_sectors_that_it_writes_and_no_others() {
    fn erased<const WRITE: usize>(len: usize) -> Vec<usize> {
        let (chip, mut padded) = (chip::Chip::<WRITE, 256>::holding(vec![0x5a; CHIP]), file(1));
        padded.resize(len, 0);
        send(&start(&chip).unwrap(), &padded, false).unwrap();
        let bytes = chip.bytes.borrow();
        let sectors = bytes.chunks(256).enumerate();
        let changed = sectors.filter(|(_, sector)| *sector != [0x5a; 256]);
        let changed: Vec<_> = changed.map(|(index, _)| index).collect();
        assert_eq!(chip.erases.get() as usize, changed.len());
        changed
    }
    // The first slot is sectors 6 to 11.
    assert_eq!(erased::<4>(768), [6, 7, 8, 11]);
    assert_eq!(erased::<4>(769), [6, 7, 8, 9, 11]);
    assert_eq!(erased::<4>(1500), [6, 7, 8, 9, 10, 11]);
    assert_eq!(erased::<256>(768), [6, 7, 8, 10, 11]);
}

#[test]
fn any_range_is_read_from_a_chip_that_reads_whole_units() {
    let file = file(1);
    let chip = chip::Chip::<4, 256, 24>::holding(image(&[&file]));
    let slots = start(&chip).unwrap();
    for offset in 0..50 {
        let mut bytes = [0; 150];
        slots.newest().unwrap().read(offset, &mut bytes).unwrap();
        assert_eq!(bytes, file[offset as usize..][..150]);
    }
}

#[test]
fn a_slot_holds_more_than_a_header_and_may_end_with_the_address_space() {
    struct Blank;
    impl Flash for Blank {
        fn read(&mut self, _: u32, buffer: &mut [u8]) -> bool {
            buffer.fill(0xff);
            true
        }
        fn program(&mut self, _: u32, _: &[u8]) -> bool {
            false
        }
        fn erase(&mut self, _: u32) -> bool {
            false
        }
    }
    let capacity = |second: u32, slot_bytes: u32| {
        let layout = Layout {
            addresses: [0, second],
            slot_bytes,
            sector_bytes: 1,
            write_bytes: 1,
        };
        Store::open(&mut Blank, layout).map(|store| store.capacity())
    };
    assert_eq!(capacity(u32::MAX - 80, 81), Ok(65));
    assert_eq!(capacity(u32::MAX - 79, 81), Err(Error::InvalidFlash));
    assert_eq!(capacity(100, 80), Err(Error::InvalidFlash));
}
